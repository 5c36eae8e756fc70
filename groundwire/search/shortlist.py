"""Which of the snippets found are worth the reranker's time, and a place in the cache."""

from itertools import zip_longest

from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Found, State
from groundwire.search.names import points_to

_PER_SUBQUESTION = 8
_PER_LEAD = 3


def shortlisted(state: State) -> list[Found]:
    """All of the question's results; of another query's, the first few and the pages named."""
    sources = state["sources"]
    shown = {source["text"] for source in sources}

    def trimmed(found: Found) -> Found:
        if found["query"] == state["asked"]:
            return found
        first = _PER_LEAD if found["query"] in state["leads"] else _PER_SUBQUESTION
        snippets = [
            each
            for place, each in enumerate(found["snippets"])
            if place < first or each["text"] in shown or any(points_to(s, each) for s in sources)
        ]
        return {**found, "snippets": snippets}

    # Once the web has been searched, the cached evidence that fell short is left behind.
    return [trimmed(found) for found in state["found"] if found["hop"] or not state["hop"]]


def interleaved(results: list[Found]) -> list[Snippet]:
    """Each query's best snippet, then each one's second, and so on, with no text twice."""
    distinct: dict[str, Snippet] = {}
    for rank in zip_longest(*(found["snippets"] for found in results)):
        for snippet in filter(None, rank):
            distinct.setdefault(snippet["text"], snippet)
    return list(distinct.values())
