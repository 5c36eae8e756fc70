"""The date in a page's metadata. One that merely stands in its text may be that of anything."""

import re
from collections.abc import Iterator
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from groundwire.documents.dating import moment

_NAMES = re.compile(
    r"(?:article|og):(?:published|modified|updated)_time|date(?:published|modified)?"
    r"|pub(?:lish)?[_-]?date|citation_(?:publication_)?date"
    r"|dc(?:terms)?[.:](?:date(?:\.issued|\.modified)?|issued|modified)",
    re.IGNORECASE,
)
_LINKED = re.compile(r'"date(?:Published|Modified)"\s*:\s*"([^"]{8,40})"')
_IN_THE_TEXT = "time[pubdate], time[itemprop=datePublished], time[itemprop=dateModified]"
# One for its writing and one for its last change. With more, it lists other texts or comments.
_MOST_OF_ITS_OWN = 2


def published(page: LexborHTMLParser) -> datetime | None:
    """That of its last change, where it gives one."""
    for stamps in (_in_the_head(page), _in_linked_data(page), _marked(page)):
        if found := set(filter(None, (moment(each.replace("/", "-")) for each in stamps))):
            days = {each.date() for each in found}
            return max(found) if len(days) <= _MOST_OF_ITS_OWN else None
    return None


def _in_the_head(page: LexborHTMLParser) -> Iterator[str]:
    for meta in (node.attributes for node in page.css("head meta[content]")):
        if any(_NAMES.fullmatch(meta.get(key) or "") for key in ("property", "name", "itemprop")):
            yield meta["content"] or ""


def _in_linked_data(page: LexborHTMLParser) -> Iterator[str]:
    for script in page.css('script[type="application/ld+json"]'):
        yield from _LINKED.findall(script.text())


def _marked(page: LexborHTMLParser) -> Iterator[str]:
    return (node.attributes.get("datetime") or "" for node in page.css(_IN_THE_TEXT))
