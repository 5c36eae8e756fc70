"""Which of the snippets found are worth the reranker's time, and a place in the cache."""

from itertools import zip_longest

from groundwire.retrieval.names import points_to
from groundwire.retrieval.protocol import QUERY, Brief, ranked_for, with_ranks
from groundwire.retrieval.snippets import fused
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, State

_PER_SUBQUESTION = 8
_PER_LEAD = 3


def shortlisted(state: State) -> list[Found]:
    """All of the question's results; of another query's, the first few and the pages named."""
    sources = state["sources"]
    shown = {source["text"] for source in sources}

    def trimmed(found: Found) -> Found:
        own = ranked_for(QUERY, found["snippets"])
        if found["query"] == state["asked"]:
            return {**found, "snippets": own}
        first = _PER_LEAD if found["query"] in state["leads"] else _PER_SUBQUESTION
        snippets = [
            each
            for place, each in enumerate(own)
            if place < first or each["text"] in shown or any(points_to(s, each) for s in sources)
        ]
        return {**found, "snippets": snippets}

    return [trimmed(found) for found in current(state)]


def current(state: State) -> list[Found]:
    """Once the web has been searched, the cached evidence that fell short is left behind, as are
    pages that have proved too old."""
    since = state["since"] or ""

    def recent(found: Found) -> Found:
        return {
            **found,
            "snippets": [e for e in found["snippets"] if e.get("published", since) >= since],
        }

    return [recent(found) for found in state["found"] if found["hop"] or not state["hop"]]


def worth_keeping(state: State, brief: Brief) -> list[Snippet]:
    """The question's entry in the cache: the evidence for it, and for each of its fields."""
    found = [each["snippets"] for each in current(state)]
    for_needs = {
        need.key: fused(ranked_for(need.key, snippets) for snippets in found)
        for need in brief.needs
    }
    return with_ranks({QUERY: interleaved(shortlisted(state))} | for_needs)


def interleaved(results: list[Found]) -> list[Snippet]:
    """Each query's best snippet, then each one's second, and so on, with no text twice."""
    distinct: dict[str, Snippet] = {}
    for rank in zip_longest(*(found["snippets"] for found in results)):
        for snippet in filter(None, rank):
            distinct.setdefault(snippet["text"], snippet)
    return list(distinct.values())
