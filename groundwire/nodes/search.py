"""Runs one query. The graph sends a round's queries here side by side."""

from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.state import SearchState, Update


async def search(state: SearchState, run: Run) -> Update:
    step(f"Searching: {state['query']}")
    found = await run.finder.find(state["query"], state, run.brief(state))
    if not found["cached"]:
        run.usage.searches += 1
    return {"found": [found]}
