"""A table's evidence: a line for each claim, rival, miss and decision."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from groundwire.runtime.threads import stoppably
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.results import Result
from groundwire.spreadsheets import Row, as_text, names_beside
from groundwire.tables.filled import Filling, Mark
from groundwire.tables.ledger import Decision

_ALWAYS = ("field", "value", "verdict", "confidence", "quote", "link", "page", "withheld", "why")
_WHERE_USED = ("formula", "published", "paper")
_MOST_UNREAD = 20
_GONE = "A correction whose row or column has gone."
_REPLACED = "A person has put another value in its place."
_DECIDED = {
    "edited": None,
    "selected": "A person selected these words in the document.",
    "confirmed": "A person confirmed it.",
    "accepted": "It was withheld, and a person accepted it.",
    "chosen": "Sources disagree, and a person chose it.",
    "absent": "A person found that the sources do not give it.",
}


class Line(NamedTuple):
    """`cell` is the place and column of the table's cell that it speaks of."""

    cells: Row
    mark: Mark | None = None
    cell: tuple[int, str] | None = None


def evidence_of(filling: Filling) -> tuple[list[str], list[Line]]:
    """The columns, and lines that have them all."""
    naming = names_beside(filling.work.naming, ["row", *_ALWAYS, *_WHERE_USED])
    lines: list[Line] = []
    for place, row in stoppably(enumerate(filling.rows)):
        whose = {"row": filling.numbers[place]} | {name: row[at] for at, name in naming.items()}
        lines += [line._replace(cells=whose | line.cells) for line in _of_a_row(filling, place)]
    for name, column, value in filling.unplaced:
        whose = dict.fromkeys([*naming.values()][:1], name)
        told = {"field": column, "value": value, "verdict": "unplaced", "why": _GONE}
        lines.append(Line(whose | told))
    used = [name for name in _WHERE_USED if any(line.cells.get(name) for line in lines)]
    columns = ["row", *naming.values(), *_ALWAYS, *used]
    return columns, [
        line._replace(cells={name: line.cells.get(name) for name in columns}) for line in lines
    ]


def _of_a_row(filling: Filling, place: int) -> Iterator[Line]:
    result = filling.answers[place].result
    for key, column in filling.added.fields.items():
        for cells, mark in _of_a_cell(filling, place, key):
            yield Line({"field": column} | cells, mark, (place, column))
    if result is None:
        return
    for claim in result.claims:  # An excluded field has no column.
        if (key := str(filling.fields.steps(claim.path)[0])) not in filling.added.fields:
            yield Line(_of_a_claim(filling, result, claim, key), filling.mark(claim))
    if (coverage := result.coverage) and (coverage.documents > 1 or not coverage.complete):
        told: Row = {"verdict": "coverage", "why": str(coverage)}
        yield Line(told, None if coverage.complete else "doubtful")
        for unread in coverage.unread[:_MOST_UNREAD]:
            yield Line({"verdict": "unread", "why": unread.reason, "link": unread.url})


def _of_a_cell(filling: Filling, place: int, key: str) -> Iterator[tuple[Row, Mark | None]]:
    column, result = filling.added.fields[key], filling.answers[place].result
    decision, claims = filling.decisions[place].get(column), filling.claims[place].get(column, ())
    kept = set(_leaves(decision.value)) if decision else set()

    def stands(value: Any) -> bool:
        if filling.fields.is_prose:
            return any(as_text(value) in text for text in kept)
        return as_text(value) in kept

    lines: list[tuple[Row, Mark | None]] = []
    for claim in claims:
        assert result
        line, mark = _of_a_claim(filling, result, claim, column), filling.mark(claim)
        if decision and not decision.is_own and stands(claim.value):
            line, mark = line | _vouched(decision), "confirmed"
        elif decision and not claim.withheld and not stands(claim.value):
            line, mark = line | {"verdict": "replaced", "why": _REPLACED}, None
        lines.append((line, mark))
        for rival in claim.rivals:
            value = filling.fields.typed(filling.fields.steps(claim.path), rival.value)
            line = {"field": line["field"], "value": value, "verdict": "rival"}
            line |= _cited(result, rival.citations)
            if decision and not decision.is_own and stands(rival.value):
                lines.append((line | _vouched(decision), "confirmed"))
            else:
                lines.append((line, None))
    if decision and all(mark != "confirmed" for _, mark in lines):
        grounds = {"quote": decision.quote, "link": decision.url, "page": decision.page}
        value = filling.fields.typed((key,), filling.rows[place][column])
        own = {"value": value} | _vouched(decision) | grounds
        lines.append((own, filling.marks[place][column]))
    elif not decision and (lack := filling.lack(place, key)):
        told = {"verdict": "missing", "why": lack.reason, "link": lack.url, "page": lack.page}
        lines.append((told | {"quote": lack.quote}, "missing"))
    yield from lines


def _vouched(decision: Decision) -> Row:
    return {"verdict": decision.kind, "why": _DECIDED[decision.kind], "withheld": None}


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield as_text(value)


def _of_a_claim(filling: Filling, result: Result[Any], claim: Claim, column: str) -> Row:
    return _cited(result, claim.citations) | {
        "field": column + filling.part(claim),
        "value": filling.fields.typed(filling.fields.steps(claim.path), claim.value),
        "verdict": claim.verdict,
        "confidence": claim.confidence and round(claim.confidence, 3),
        "withheld": "yes" if claim.withheld else None,
        "why": claim.reason,
        "formula": claim.formula,
    }


def _cited(result: Result[Any], citations: Sequence[Citation]) -> Row:
    def each(parts: Iterator[Any]) -> Any:
        found = [one for one in dict.fromkeys(parts) if one]
        return found[0] if len(found) == 1 else "\n".join(map(str, found))

    works = (result.sources[one.source].work for one in citations)
    return {
        "quote": each(one.quote for one in citations),
        "link": each(one.url for one in citations),
        "page": each(one.page for one in citations),
        "published": each(one.published and one.published.date() for one in citations),
        "paper": each(work and str(work) for work in works),
    }
