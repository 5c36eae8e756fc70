"""Which of the snippets found are worth the reranker's time, and a place in the cache."""

from groundwire.nodes.names import points_to
from groundwire.nodes.run import Run
from groundwire.schemas.state import Found, State

_PER_SUBQUESTION = 8
_PER_LEAD = 3


def shortlisted(state: State, run: Run) -> list[Found]:
    """All of the question's results; of another query's, the first few and the pages named."""
    sources = state["sources"]
    shown = {source["text"] for source in sources}

    def trimmed(found: Found) -> Found:
        if found["query"] == state["asked"]:
            return found
        first = _PER_LEAD if is_lead(found, run) else _PER_SUBQUESTION
        snippets = [
            each
            for place, each in enumerate(found["snippets"])
            if place < first or each["text"] in shown or any(points_to(s, each) for s in sources)
        ]
        return {**found, "snippets": snippets}

    # Once the web has been searched, the cached evidence that fell short is left behind.
    return [trimmed(found) for found in state["found"] if found["hop"] or not state["hop"]]


def is_lead(found: Found, run: Run) -> bool:
    """Whether the query was a list of names to follow, and not a question with an answer."""
    return found["hop"] > 1 and run.backends.chat.embedded
