"""Answers a question about many documents from each of them, which is read whole and alone."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from groundwire.errors import BudgetError
from groundwire.extraction.tally import KEEP, VALUE, Tally, schema_for_each, value_question
from groundwire.generation.building import Rejected
from groundwire.generation.side_calls import BAD_REPLY
from groundwire.generation.target import target_for
from groundwire.models.chat import model_name
from groundwire.nodes.generate import generate
from groundwire.nodes.validate import validate
from groundwire.nodes.verify import verify
from groundwire.retrieval.coverage import coverage_of
from groundwire.retrieval.library import Holdings
from groundwire.retrieval.portions import CALLS_AT_ONCE, passages
from groundwire.retrieval.scoring import unscored
from groundwire.run import Run
from groundwire.runtime.events import emit, step, warn, withholding
from groundwire.runtime.pacing import side_by_side
from groundwire.runtime.threads import in_thread
from groundwire.schemas.state import Checked, State, Update, new_turn
from groundwire.schemas.surveys import Finding, Survey

_NEXT = {"written": validate, "faulty": generate}
_UNDECIDED = "It was read, but does not clearly say."


async def survey(state: State, run: Run) -> Update:
    plan, documents = state["survey"], run.finder.documents
    assert plan and documents
    holdings = documents.library.holdings
    each = replace(run, target=target_for(schema_for_each(plan, run.target)), resources={})
    step(f"Reading each of {len(holdings.records):,} documents")
    urls, at_once = list(holdings.records), 1 if run.backends.chat.embedded else CALLS_AT_ONCE
    found = await side_by_side(lambda url: _kept(url, holdings, state, each), urls, at_once)

    skipped = {url: why for url, why in zip(urls, found, strict=True) if isinstance(why, str)}
    coverage = coverage_of(list(dict.fromkeys([*urls, *holdings.unread])), holdings, skipped)
    if unread := coverage.unread:
        name = holdings.file_names.get(unread[0].url, unread[0].url)
        warn(f"{coverage} So the answer may lack some. {name}: {unread[0].reason}")
    tally = Tally(plan, [e for e in found if not isinstance(e, str)], holdings.file_names, coverage)
    # Nothing is left to search for.
    update = {"sources": tally.sources, "coverage": coverage.model_dump(), "hop": run.settings.hops}
    job = replace(run.job({**state, "sources": tally.sources}), announced=False)
    draft = await in_thread(tally.draft, job)
    if draft["fault"] is None:
        with suppress(Rejected):
            output = await job.build(draft)
            return update | {"drafts": [draft], "output": output, "outcome": "answered"}
    warn("What the documents say, taken together, does not fit the schema.")
    return update | {"drafts": [draft], "outcome": "unanswered"}


async def _kept(url: str, holdings: Holdings, state: State, run: Run) -> Finding | str:
    """A document's finding, from the cache while it is unchanged, or else why it has none."""
    plan, settings = state["survey"], run.settings
    assert plan and run.target
    # By the caller's words, since a model seldom plans twice in the same ones.
    asked = state["asked"], plan["total"], _without_descriptions(run.target.json_schema)
    who = model_name(settings), settings.base_url, settings.verifier, settings.min_confidence
    about = repr((*asked, *who, settings.instructions, settings.cache_scope))
    key = about, url, holdings.records[url].digest
    kept = (
        None
        if settings.refresh
        else await run.finder.with_cache(state["scope"], lambda cache, _: cache.recall(*key))
    )
    if kept:
        return cast(Finding, kept)
    try:
        with withholding() as events:
            finding = await _read(url, holdings, plan, state, run)
    except (BudgetError, *BAD_REPLY) as error:
        return str(error).splitlines()[0]
    for event in events if run.finder.budget.thorough else ():
        if event["type"] == "warning":
            emit(event)
    if finding:
        await run.finder.with_cache(state["scope"], lambda cache, _: cache.keep(finding, *key))
    return finding or _UNDECIDED


async def _read(
    url: str, holdings: Holdings, plan: Survey, outer: State, run: Run
) -> Finding | None:
    places = [(url, place) for place in range(holdings.records[url].snippets)]
    sources = await in_thread(lambda: passages(unscored(holdings.at(places))))
    asked = " ".join(filter(None, (plan["keep"], value_question(plan))))
    own = {"route": "search", "asked": asked, "sources": sources, "outcome": "faulty"}
    # Outside the graph, no reducer turns the new turn's `found` into a list.
    state = cast(State, new_turn() | own | {"messages": outer["messages"][-1:], "found": []})
    # A strong model that has read it all and found no yes is believed. A small one is not.
    trusts_silence = run.finder.budget.thorough
    nothing = Finding(url=url, counts=False, answer="{}", quotes=[], claims=[], sources=[])
    while state["outcome"] in _NEXT:
        state = cast(State, {**state, **await _NEXT[state["outcome"]](state, run)})
        if state["outcome"] in ("answered", "unanswered"):
            answer = json.loads(state["drafts"][-1]["text"])["answer"]
            if answer is None or (plan["keep"] and not answer[KEEP] and trusts_silence):
                return nothing if trusts_silence else None
            state = cast(State, {**state, **await verify(state, run)})
    return _finding(url, state["checked"], plan) if state["checked"] else None


def _finding(url: str, checked: Checked, plan: Survey) -> Finding | None:
    """None if what decides was withheld. Only the sources that it cites are kept."""
    draft, claims = checked["draft"], [each for each in checked["claims"] if not each["withheld"]]
    lost = {each["path"] for each in checked["claims"] if each["withheld"]}
    if draft is None or lost & {f"/{KEEP}", f"/{VALUE}"}:
        return None
    text = draft["text"].removeprefix('{"answer": ').removesuffix("}")
    answer = json.loads(text)
    if plan["keep"] and answer.get(KEEP) is None:
        return None
    counts = bool(answer.get(KEEP, True))
    if counts and VALUE in answer and answer[VALUE] is None:
        return None
    cited = [*draft["quotes"], *(each for claim in claims for each in claim["citations"])]
    numbers = {old: new for new, old in enumerate(sorted({each["source"] for each in cited}))}

    def moved(places: list[Any]) -> list[Any]:
        return [{**each, "source": numbers[each["source"]]} for each in places]

    return Finding(
        url=url,
        counts=counts,
        answer=text,
        quotes=moved(draft["quotes"]),
        claims=[{**claim, "citations": moved(claim["citations"])} for claim in claims],
        sources=[checked["sources"][number] for number in numbers],
    )


def _without_descriptions(schema: dict[str, Any]) -> object:
    fields = {key: each["anyOf"] for key, each in schema["properties"].items()}
    return schema | {"properties": fields}
