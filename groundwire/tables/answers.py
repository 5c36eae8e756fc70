"""A row's result, whose output is JSON data: its cells and claims, and adding fields to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from groundwire.schemas.claims import Citation, Claim, withheld_warning
from groundwire.schemas.results import Result, Source
from groundwire.tables.fields import WHOLE_ANSWER, Fields
from groundwire.tables.leads import is_lead, leads_in
from groundwire.validator.violation import pointer

UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)

_CITED_KEYS = {"quote", "value", "url"}


def without_quotes(result: Result[Any], fields: Fields | None = None) -> Any:
    """The output, with each `Cited` reduced to its value.

    Only `fields` can tell one that a JSON Schema describes, since that has no URL.
    """
    cited = ["", *(citation.url for citation in result.citations)]

    def is_cited(part: dict[str, Any], path: tuple[str | int, ...]) -> bool:
        if fields and part.keys() == {"quote", "value"}:
            return fields.steps(pointer((*path, "value"))) == fields.steps(pointer(path))
        # A user's own object may have the same fields, but code gave it no URL.
        return part.keys() - {"page"} == _CITED_KEYS and part["url"] in cited

    def reduced(part: Any, *path: str | int) -> Any:
        if isinstance(part, list):
            return [reduced(inner, *path, place) for place, inner in enumerate(part)]
        if not isinstance(part, dict):
            return part
        if is_cited(part, path):
            return reduced(part["value"], *path, "value")
        return {name: reduced(inner, *path, name) for name, inner in part.items()}

    return reduced(result.output)


def cells_of(result: Result[Any], fields: Fields) -> dict[str, Any]:
    """A withheld field that is required leaves no output, but the other values still stand."""
    plain = without_quotes(result, fields)
    if plain is not None:
        return plain if fields.names and isinstance(plain, dict) else {WHOLE_ANSWER: plain}
    return cells_from(result.claims, fields)


def cells_from(claims: Sequence[Claim], fields: Fields, withheld: bool = False) -> dict[str, Any]:
    """The cells that the claims' values make. A list's withheld items come last."""
    cells: dict[Any, Any] = {}
    for claim in claims:
        if claim.withheld and (not withheld or claim.value is None):
            continue
        *way, last = fields.steps(claim.path)
        place = cells
        for step in way:
            if not isinstance(place.get(step), dict):
                place[step] = {}
            place = place[step]
        place[last] = claim.value
    made = {key: _with_lists(value) for key, value in cells.items()}
    if fields.is_prose and isinstance(statements := made.get(WHOLE_ANSWER), list):
        return {WHOLE_ANSWER: " ".join(map(str, statements))}
    return made


def is_empty(cell: Any) -> bool:
    return cell in (None, "", [], {})


def _with_lists(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    inner = {step: _with_lists(value) for step, value in part.items()}
    return [inner[n] for n in sorted(inner)] if all(isinstance(n, int) for n in inner) else inner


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


def for_a_row(result: Result[Any], fields: Fields) -> Result[Any]:
    """As JSON data, without the sources that nothing rests on, which are most of its bulk.

    `fields` are those that were asked for. Each that has no value keeps its likeliest place.
    """
    plain = Result[Any](**result.model_dump(mode="json"))
    # The cells say more than this warning, and it would outlast their correction.
    needless = withheld_warning(sum(claim.withheld for claim in plain.claims))
    plain.warnings = [warning for warning in plain.warnings if warning != needless]
    cells, claimed = cells_of(plain, fields), {fields.steps(c.path)[0] for c in plain.claims}
    lacking = [key for key in fields.names if key not in claimed and is_empty(cells.get(key))]
    plain.sources += leads_in(plain.sources, {key: fields.at((key,)) for key in lacking})
    return _joined(plain, [plain])


def still_valid(result: Result[Any], digests: Mapping[str, str], fields: Fields) -> Result[Any]:
    """Less the fields that have changed or gone since it answered those in `digests`.

    What was computed from them goes too.
    """
    keys = [key for key, digest in digests.items() if fields.digests.get(key) == digest]
    if len(keys) == len(digests):
        return result

    def kept(path: str) -> bool:
        return not path or fields.steps(path)[0] in keys

    changes = {
        "claims": [claim for claim in result.claims if kept(claim.path)],
        "citations": [citation for citation in result.citations if kept(citation.path)],
        "output": {key: cell for key, cell in cells_of(result, fields).items() if key in keys},
    }
    return result.model_copy(update=changes)


def is_an_answer(cells: Mapping[str, Any], fields: Fields) -> bool:
    found = {key for key, cell in cells.items() if cell is not None}
    return bool(found) and found.issuperset(fields.needed())


def extended(earlier: Result[Any], later: Result[Any], fields: Fields) -> Result[Any]:
    """One result from two that answer different fields. Its usage is the later one's."""
    cells = cells_of(earlier, fields) | cells_of(later, fields)
    answered = is_an_answer(cells, fields)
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
        claims += [with_citations(claim, partial(renumbered, of=of)) for claim in result.claims]
    sources = [results[of].sources[index] for of, index in places]
    sources += [source for result in results for source in result.sources if is_lead(source)]
    return base.model_copy(update={"citations": citations, "claims": claims, "sources": sources})


def with_citations(claim: Claim, change: Callable[[list[Citation]], list[Citation]]) -> Claim:
    """With its own citations changed, and those of its rivals."""
    rivals = [one.model_copy(update={"citations": change(one.citations)}) for one in claim.rivals]
    return claim.model_copy(update={"citations": change(claim.citations), "rivals": rivals})


def citations_in(result: Result[Any]) -> Iterator[Citation]:
    yield from result.citations
    for claim in result.claims:
        yield from claim.citations
        for rival in claim.rivals:
            yield from rival.citations


def relocated(result: Result[Any], url_for: Callable[[str], str]) -> Result[Any]:
    """With its documents at other addresses."""
    urls = {source.url for source in result.sources}
    urls |= {each.url for each in result.coverage.unread} if result.coverage else set()

    def moved(part: Any, name: str = "") -> Any:
        if isinstance(part, dict):
            return {key: moved(inner, key) for key, inner in part.items()}
        if isinstance(part, list):
            return [moved(inner) for inner in part]
        is_address = name == "url" and isinstance(part, str)
        return url_for(part) if is_address and (part in urls or part.startswith("file:")) else part

    return Result[Any](**moved(result.model_dump(mode="json")))
