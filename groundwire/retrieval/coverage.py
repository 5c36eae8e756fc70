"""How much of the documents an answer has been read from."""

from collections.abc import Iterable, Mapping, Sequence

from groundwire.retrieval.library import Holdings
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.results import Coverage, Unread

SEARCHED = "It was only searched, and its best passages were read."

_MOST_NAMED = 200


def coverage_of(
    scope: Sequence[str], holdings: Holdings, skipped: Mapping[str, str] | None = None
) -> Coverage:
    """`skipped` has the reason for each document that could have been read whole, but was not."""
    reasons = dict(skipped or {}) | {e: holdings.unread[e] for e in scope if e in holdings.unread}
    # What is damaged comes first, since the list has a limit.
    urls = sorted(reasons, key=lambda url: url not in holdings.unread)
    return Coverage(
        documents=len(scope),
        read=len(scope) - len(reasons),
        unread=[Unread(url=url, reason=reasons[url]) for url in urls[:_MOST_NAMED]],
        complete=not reasons,
    )


def only_searched(
    scope: Sequence[str], holdings: Holdings, shown: Iterable[Snippet]
) -> dict[str, str]:
    """A short document may have been shown whole all the same."""
    places: dict[str, set[int]] = {}
    for each in shown:
        places.setdefault(each["url"], set()).add(each.get("place", -1))
    held = (holdings.records[url] for url in scope if url in holdings.records)
    return {e.url: SEARCHED for e in held if len(places.get(e.url, ())) < e.snippets}


def is_enough_for_a_lookup(coverage: Coverage) -> bool:
    """A value that was found and checked does not depend on the passages that were passed over."""
    return all(each.reason == SEARCHED for each in coverage.unread)
