"""A row's result, whose output is JSON data: its cells and claims, and adding fields to it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from groundwire.batch.fields import WHOLE_ANSWER, Fields
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.results import Result, Source

UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)

_CITED_KEYS = {"quote", "value", "url"}


def without_quotes(result: Result[Any]) -> Any:
    """The output, with each `Cited` reduced to its value."""
    cited = ["", *(citation.url for citation in result.citations)]

    def reduced(part: Any) -> Any:
        if not isinstance(part, dict):
            return [reduced(inner) for inner in part] if isinstance(part, list) else part
        # A user's own object may have the same fields, but code gave it no URL.
        if part.keys() - {"page"} == _CITED_KEYS and part["url"] in cited:
            return reduced(part["value"])
        return {name: reduced(inner) for name, inner in part.items()}

    return reduced(result.output)


def cells_of(result: Result[Any], fields: Fields) -> dict[str, Any]:
    """A withheld field that is required leaves no output, but the other values still stand."""
    plain = without_quotes(result)
    if plain is not None:
        return plain if fields.names and isinstance(plain, dict) else {WHOLE_ANSWER: plain}
    cells: dict[Any, Any] = {}
    for claim in result.claims:
        if not claim.withheld:
            *way, last = fields.steps(claim.path)
            place = cells
            for step in way:
                place = place.setdefault(step, {})
            place[last] = claim.value
    return {key: _with_lists(value) for key, value in cells.items()}


def _with_lists(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    inner = {step: _with_lists(value) for step, value in part.items()}
    return list(inner.values()) if all(isinstance(step, int) for step in inner) else inner


def with_evidence(result: Result[Any], fields: Fields) -> Result[Any]:
    """Version 1 of the progress file kept only citations. They serve as claims and as sources."""
    if result.sources or not result.citations:
        return result
    cells, claims, sources = cells_of(result, fields), dict[str, Claim](), list[Source]()
    citations = [
        each.model_copy(update={"source": place, "start": 0, "end": len(each.quote)})
        for place, each in enumerate(result.citations)
    ]
    for each in citations:
        value: Any = cells
        with suppress(LookupError, TypeError):
            for step in fields.steps(each.path):
                value = value if isinstance(value, str) else value[step]  # Prose is one cell.
        claim = Claim(path=each.path, value=value, verdict="unchecked")
        claims.setdefault(each.path, claim).citations.append(each)
        sources.append(
            Source(url=each.url, title="", text=each.quote, score=None, retrieved_at=UNKNOWN_TIME)
        )
    changes = {"claims": list(claims.values()), "citations": citations, "sources": sources}
    return result.model_copy(update=changes)


def cited_only(result: Result[Any]) -> Result[Any]:
    """Without the sources that nothing rests on, which are most of its bulk."""
    return _joined(result, [result])


def limited_to(result: Result[Any], keys: Collection[str], fields: Fields) -> Result[Any]:
    """Without what it says of any other field."""

    def kept(path: str) -> bool:
        return not path or fields.steps(path)[0] in keys

    changes = {
        "claims": [claim for claim in result.claims if kept(claim.path)],
        "citations": [citation for citation in result.citations if kept(citation.path)],
        "output": {key: cell for key, cell in cells_of(result, fields).items() if key in keys},
    }
    return result.model_copy(update=changes)


def extended(earlier: Result[Any], later: Result[Any], fields: Fields) -> Result[Any]:
    """One result from two that answer different fields. Its usage is the later one's."""
    cells = cells_of(earlier, fields) | cells_of(later, fields)
    found = {key for key, cell in cells.items() if cell is not None}
    answered = bool(found) and found.issuperset(fields.needed())
    changes = {
        "output": cells,
        "status": "answered" if answered else "no_evidence",
        "reason": None if answered else earlier.reason or later.reason,
        "queries": list(dict.fromkeys([*earlier.queries, *later.queries])),
        "warnings": list(dict.fromkeys([*earlier.warnings, *later.warnings])),
    }
    return _joined(later.model_copy(update=changes), [earlier, later])


def _joined(base: Result[Any], results: Sequence[Result[Any]]) -> Result[Any]:
    """`base` with the claims and citations of `results`, and just the sources that those name."""
    places: dict[tuple[int, int], int] = {}

    def renumbered(citations: list[Citation], of: int) -> list[Citation]:
        return [
            each.model_copy(update={"source": places.setdefault((of, each.source), len(places))})
            for each in citations
        ]

    citations, claims = [], []
    for of, result in enumerate(results):
        citations += renumbered(result.citations, of)
        claims += [
            claim.model_copy(update={"citations": renumbered(claim.citations, of)})
            for claim in result.claims
        ]
    sources = [results[of].sources[index] for of, index in places]
    return base.model_copy(update={"citations": citations, "claims": claims, "sources": sources})
