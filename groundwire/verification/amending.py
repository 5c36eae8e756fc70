"""Whether a line changes what another says. Most contracts only speak of amendments."""

import regex

from groundwire.language.lexicon import pattern_of
from groundwire.verification.evidence import Line, Sources

_HEADINGS = regex.compile(r" > .*?(?=(?: \([^()]*\))?$)")
_LABEL = regex.compile(r"[^:]{1,40}(?=: )")


def amends(line: Line, other: Line, sources: Sources) -> bool:
    """By its own words, by its heading, or by standing in a document that is an amendment."""
    if enacts(line):
        return True
    is_apart = sources[line.source]["url"] != sources[other.source]["url"]
    if is_apart and pattern_of("amending").search(_HEADINGS.sub("", line.title)):
        return True
    headings = set(line.title.split(" > ")) - set(other.title.split(" > "))
    return any(map(pattern_of("appended").search, headings))


def enacts(line: Line) -> bool:
    if (label := _LABEL.match(line.text)) and pattern_of("appended").match(label[0]):
        return True
    found = pattern_of("enacting").search(line.text)
    return found is not None and not pattern_of("supposing").search(line.text[: found.start()])


def may_amend(line: Line) -> bool:
    return bool(pattern_of("amending").search(f"{line.title}\n{line.text}"))
