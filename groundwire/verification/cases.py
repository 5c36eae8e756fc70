"""Claims as the chat model gets them: a row or a lone value, with the lines that decide it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile

from groundwire.generation.withholding import ancestry, kind_of
from groundwire.language.words import keys_of
from groundwire.runtime.threads import stoppably
from groundwire.verification.amending import may_amend
from groundwire.verification.chat_task import Row, is_listed
from groundwire.verification.cutting import Assertion, in_rows
from groundwire.verification.evidence import Evidence, Line, Sources
from groundwire.verification.formulas import DOUBTED
from groundwire.verification.index import Index
from groundwire.verification.placing import Place, Placer
from groundwire.verification.wording import keys_asked

_ECHO = "The sources have this row fewer times than the answer does."
_LINES_PER_OPERAND = 2
_LOOKED_AT_FOR_RIVALS, _MOST_OTHERS = 30, 6


@dataclass(frozen=True)
class Case:
    row: Row
    own: list[Line]
    """Where it stands."""
    lines: list[Line]
    """All that is to be shown, the most needed first."""
    equals: list[tuple[Row, list[Line]]] = field(default_factory=list)
    """Equal rows from other places. They get its verdict."""


class Docket:
    """Its cases are in the sources' order, so that a passage goes with all of its claims."""

    def __init__(self, assertions: Sequence[Assertion], sources: Sources) -> None:
        self.index = Index(Evidence(sources))
        self.dates = [str(each.get("published") or "")[:10] for each in sources]
        self._urls = [each["url"] for each in sources]
        self.placer = Placer(self.index.evidence)
        rows = in_rows(each for each in assertions if not each.formula)
        rows += [[each] for each in assertions if each.formula]
        listed = list(filter(is_listed, rows))
        places = self.placer.places(listed)
        self._places = {str(row[0].row): place for row, place in zip(listed, places, strict=True)}
        cases: dict[object, Case] = {}
        for row in stoppably(rows):
            place = self._places[str(row[0].row)] if is_listed(row) else Place([])
            said = [(kind_of(e.path) if is_listed(row) else e.path, e.value) for e in row]
            if place.is_echo:
                continue
            if first := cases.get(key := repr((said, row[0].enclosing))):
                first.equals.append((row, place.lines))
            else:
                cases[key] = self._case(row, place.lines)
        self.cases = sorted(cases.values(), key=lambda case: [e.index for e in case.lines[:1]])
        self.echoes = [
            each.judged(DOUBTED, [], _ECHO)
            for row, place in zip(listed, places, strict=True)
            if place.is_echo
            for each in row
        ]

    def operand_lines(self, assertion: Assertion, near: Sequence[Line]) -> list[list[Line]]:
        asked = keys_asked(assertion)
        return [self.placer.holding(each, near, asked) for each in assertion.operands]

    def _case(self, row: Row, own: list[Line]) -> Case:
        evidence, first = self.index.evidence, row[0]
        quoted = list(chain(*map(evidence.quoted, row)))
        if first.formula:
            near = evidence.under([*first.spans, *first.located])
            found = self.operand_lines(first, near)
            own = [line for lines in found for line in lines[:_LINES_PER_OPERAND]] or near
        elif not is_listed(row):
            asked = keys_asked(first)
            held = [*evidence.under(first.spans), *self.placer.holding(first.value, label=asked)]
            own = evidence.ranked(asked, dict.fromkeys([*quoted, *held]))[:2]
        lines = [*own, *self._enclosing(first), *quoted[:2]]
        if own and is_listed(row):
            lines += self._likelier(row, own[0])
        if not (own and is_listed(row)):
            asked, keys = keys_asked(first), keys_of(" ".join(str(each.value) for each in row))
            lines += [*evidence.covering(asked | keys, 3), *evidence.best(asked, 2)]
            lines += [] if is_listed(row) else self._of_others(asked | keys, lines)
        # A sentence may lean on the one before it for its subject. A table's row has its headers.
        leaning = (line for line in lines[: 1 if is_listed(row) else 3] if not line.cells)
        return Case(row, own, [*lines, *chain(*map(evidence.before, leaning))])

    def _likelier(self, row: Row, own: Line) -> list[Line]:
        """A short number stands everywhere, so its row may have been placed on the wrong line."""
        if not (numbers := _short_numbers(row)):
            return []
        first, evidence = row[0], self.index.evidence
        name = first.fields[: len(first.fields) - len(first.column)][-1:]
        texts = (each.value for each in row if isinstance(each.value, str) and not each.choices)
        holding = dict.fromkeys(line for n in numbers for line in self.index.with_digits(f"{n:g}"))
        ranked = evidence.ranked(keys_of(" ".join([*name, *texts])), holding)
        better = takewhile(lambda line: line is not own, ranked[:_LOOKED_AT_FOR_RIVALS])
        showing = (e for e in better if any(abs(n.readings[0]) in numbers for n in e.numbers))
        return list(islice(showing, 2))

    def _of_others(self, keys: frozenset[str], shown: Sequence[Line]) -> list[Line]:
        """The best line of each other page or document, and any amendment, which may differ."""
        near = self.index.evidence.best(keys, _LOOKED_AT_FOR_RIVALS)
        others = {self._urls[line.source]: line for line in reversed(near)}
        for line in shown:
            others.pop(self._urls[line.source], None)
        return [*filter(may_amend, near)][:2] + [e for e in near if e in others.values()][
            :_MOST_OTHERS
        ]

    def _enclosing(self, assertion: Assertion) -> list[Line]:
        """The first line of each row that holds it."""
        if not assertion.enclosing:
            return []
        outer = (self._places.get(path) for path in ancestry(str(assertion.row).rpartition("/")[0]))
        keys = keys_of(" ".join(str(value) for _, value in assertion.enclosing))
        placed = [line for place in outer if place for line in place.lines[:1]]
        return placed or self.index.evidence.best(keys, 1)


def _short_numbers(row: Row) -> list[float]:
    """Its numbers above one, if none has over two significant digits."""
    numbers = [
        abs(e.value) for e in row if type(e.value) in (int, float) and 1 < abs(e.value) < 1e15
    ]
    digits = (f"{each:g}".partition("e")[0].replace(".", "").strip("0") for each in numbers)
    return numbers if all(len(each) <= 2 for each in digits) else []
