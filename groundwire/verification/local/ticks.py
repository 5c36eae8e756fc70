"""What a form's tick boxes say. A model reads an option's words, and overlooks its box."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from groundwire.documents.labelled import has_box
from groundwire.language.words import keys_of
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.local.clauses import has_a_denial


class Ticked(NamedTuple):
    line: Line
    truth: bool | None
    """None where the boxes leave it open."""


def truth_by_boxes(assertion: Assertion, lines: Iterable[Line]) -> Ticked | None:
    """None unless a box or its label names what is asked."""
    found = [each for line in lines for each in _answers(assertion, line)]
    settled = [each for each in found if each.truth is not None]
    if len({each.truth for each in settled}) == 1:
        return settled[0]
    return found[0]._replace(truth=None) if found else None


def _answers(assertion: Assertion, line: Line) -> Iterator[Ticked]:
    boxes = [cell for cell in line.cells if cell.ticked is not None]
    for cell in boxes:
        label = " ".join(header.text for header in cell.row_headers[-1:])
        if _names(assertion, label if has_box(cell.text) else cell.text):
            is_denial = has_a_denial(cell.text)
            # To leave "I want no newsletter" unticked is not to want one.
            yield Ticked(line, (False if cell.ticked else None) if is_denial else cell.ticked)
        elif _names(assertion, label):
            said = wording.truth_of(replace(assertion, value=cell.text))
            if said is not None and cell.ticked:
                yield Ticked(line, said)
            elif not any(each.ticked for each in boxes):
                yield Ticked(line, None)


def _names(assertion: Assertion, words: str) -> bool:
    own, label = keys_of(words), keys_of(wording.label_of(assertion))
    if wording.answers_the_question(assertion):
        question = assertion.question or ""
        return bool(own) and own <= keys_of(question) and not has_a_denial(question)
    return bool(label) and label <= own and not has_a_denial(wording.label_of(assertion))
