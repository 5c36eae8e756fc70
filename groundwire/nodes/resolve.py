"""Closes a turn: fills the resource fields, and writes the result."""

import json
from typing import Any

from langchain_core.messages import AIMessage

from groundwire.generation.filling import fill
from groundwire.generation.job import attempts
from groundwire.generation.prose import numbered, plain_prose, sources_differ
from groundwire.retrieval.coverage import is_enough_for_a_lookup
from groundwire.run import Run
from groundwire.runtime.events import warn
from groundwire.schemas.claims import Citation, Claim, withheld_warning
from groundwire.schemas.drafts import Draft
from groundwire.schemas.results import Coverage, Reason, Result
from groundwire.schemas.state import Checked, State, Update, is_all_read
from groundwire.verification.disputes import OUTDATED, UNDATED
from groundwire.verification.revision import citation_of

_MOST_NAMED = 10


async def resolve(state: State, run: Run) -> Update:
    checked = state["checked"] or _unchecked(state)
    draft, sources = checked["draft"], checked["sources"]
    output, plain, text, citations = None, None, "", []
    if draft:
        citations = _distinct([citation_of(quote, sources) for quote in draft["quotes"]])
        output, plain, text = await _answer(draft, citations, {**state, "sources": sources}, run)
    if withheld := sum(claim["withheld"] for claim in checked["claims"]):
        warn(withheld_warning(withheld))
    claims = [Claim(**each) for each in checked["claims"]]
    timely = [claim for claim in claims if not (claim.reason or "").startswith(OUTDATED)]
    differences = sources_differ(timely) if run.target is None or not draft else ""
    text = " ".join(filter(None, (text, differences))) or _no_answer(state)
    if any(claim.reason == UNDATED and not claim.withheld for claim in claims):
        warn("An answer that changes rests on a source with no date, so it may be out of date.")
    if draft and not is_all_read(state) and _has_an_empty_list(plain):
        warn(
            f"{Coverage(**state['coverage'] or {})} An empty list may not mean that there are none."
        )
    if draft and state["missing"] and state["hop"] > 1 and run.finder.documents is None:
        outcome = "found or settled" if any(e.verdict == "disputed" for e in claims) else "found"
        warn(f"Searched for, but never {outcome}: {'; '.join(state['missing'][:_MOST_NAMED])}.")
    result = Result[Any].model_validate(
        {
            "question": state["asked"],
            "status": "answered" if draft else "no_evidence",
            "reason": None if draft else _reason(state),
            "output": plain,
            "text": text,
            "route": state["route"],
            "cache_match": state["cache_match"],
            "queries": _queries(state, run),
            "sources": sources,
            "citations": citations,
            "claims": claims,
            "coverage": _coverage(plain, claims, state),
            "attempts": attempts(state["drafts"]),
        }
    )
    links = sorted({(each.source + 1, each.url) for each in citations})
    message = "\n\n".join([text, *(f"[{number}] {url}" for number, url in links)])
    return {
        "result": result.model_dump(mode="json"),
        "output": output,
        "messages": [AIMessage(message)],
    }


async def _answer(
    draft: Draft, citations: list[Citation], state: State, run: Run
) -> tuple[Any, Any, str]:
    """As a live object, as JSON data, and as text."""
    # The live object is lost where a thread is resumed, and is never kept on a server.
    output = state.get("output")
    if output is None:
        output = await run.job(state).build(draft)
    if run.target is None:
        prose = plain_prose(output)
        return prose, prose, numbered(output, citations)
    plain = run.target.plain(output)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
    await fill(output, run.resources)
    return output, plain, text


def _coverage(answer: Any, claims: list[Claim], state: State) -> Coverage | None:
    """A list, a null, a tally or a briefing depends on all of the documents."""
    if state["coverage"] is None:
        return None
    coverage = Coverage(**state["coverage"])
    is_a_briefing = isinstance(answer, str) and len(claims) > 1
    is_sound = bool(claims) and all(claim.verdict == "supported" for claim in claims)
    if (
        is_sound
        and _is_all_there(answer)
        and not is_a_briefing
        and is_enough_for_a_lookup(coverage)
    ):
        return coverage.model_copy(update={"complete": True})
    return coverage


def _is_all_there(answer: Any) -> bool:
    if isinstance(answer, dict):
        return all(_is_all_there(part) for key, part in answer.items() if key != "page")
    return answer is not None and not isinstance(answer, list)


def _has_an_empty_list(answer: Any) -> bool:
    return (
        any(map(_has_an_empty_list, answer.values())) if isinstance(answer, dict) else answer == []
    )


def _no_answer(state: State) -> str:
    """What was looked at, and what to try. Nobody can say that the sources lack it."""
    if state["checked"] and (claims := [e for e in state["checked"]["claims"] if e["withheld"]]):
        return f"An answer was found, but is withheld. {claims[0]['reason']}"
    count, coverage = len(state["sources"]), state["coverage"]
    if coverage and coverage["complete"]:
        return f"No answer was found. {Coverage(**coverage)} Try the documents' own words for it."
    if not count:
        return "The search found nothing to read. Try other words."
    passages = "the best passage" if count == 1 else f"the {count} best passages"
    cure = (
        "Name a file to have it read whole, or try other words." if coverage else "Try other words."
    )
    return f"No answer was found in {passages}. {cure}"


def _queries(state: State, run: Run) -> list[str]:
    """With only a schema, the question was a stand-in and no search."""
    queries = dict.fromkeys(found["query"] for found in state["found"])
    return [query for query in queries if not (run.extracting and query == state["asked"])]


def _unchecked(state: State) -> Checked:
    """No answer, unless the turn was paused here by version 1, which had no `verify`."""
    draft = state["drafts"][-1] if state["outcome"] == "answered" else None
    return Checked(draft=draft, claims=[], sources=state["sources"])


def _distinct(citations: list[Citation]) -> list[Citation]:
    return list(
        {(each.path, each.source, each.start, each.end): each for each in citations}.values()
    )


def _reason(state: State) -> Reason:
    if state["checked"]:
        return "withheld"
    return "declined" if state["drafts"] else "nothing_found"
