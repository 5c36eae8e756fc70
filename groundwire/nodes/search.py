"""Runs one query. The graph sends a round's queries here side by side."""

from groundwire.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.state import SearchState, Update


async def search(state: SearchState, run: Run) -> Update:
    query = state["query"]
    is_stand_in = run.extracting and query == state["asked"]  # The caller gave only a schema.
    step("Searching for each field" if is_stand_in else f"Searching: {query}")
    found = await run.finder.find(query, state, run.brief(state))
    if not found["cached"]:
        run.usage.searches += 1
    return {"found": [found]}
