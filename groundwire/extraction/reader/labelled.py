"""Guesses from labels, headers and definitions, and from a sentence in another language."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import regex

from groundwire.extraction.reader.blanks import Blank
from groundwire.extraction.reader.guesses import LIKELY, Guess
from groundwire.extraction.reader.values import items, value_of
from groundwire.extraction.reader.windows import Window
from groundwire.language.words import keys_of
from groundwire.verification import wording
from groundwire.verification.evidence import Evidence
from groundwire.verification.local.clauses import is_unticked
from groundwire.verification.local.foreign import figures_for
from groundwire.verification.local.relevance import answering
from groundwire.verification.lookup import Options
from groundwire.verification.lookup.asks import asks_for
from groundwire.verification.lookup.entries import Entry, is_a_sentence
from groundwire.verification.mentions import Mention

_WORTH_A_READING, _BEYOND_DOUBT = 0.1, 0.9


def looked_up(blank: Blank, options: Options) -> list[Guess]:
    if not blank.many:
        return [
            replace(guess, is_labelled=guess.is_labelled or entry.origin == "definition")
            for entry, chance in options.ranked[:1]
            for guess in guessed(blank, entry, chance)
        ]
    likely = ((entry, options.alone(entry)) for entry in options.chances)
    return [
        guess
        for entry, chance in likely
        if chance >= LIKELY
        for part in _items(blank, entry)
        for guess in guessed(blank, part, chance)
    ]


def guessed(blank: Blank, entry: Entry, chance: float) -> Iterator[Guess]:
    if (value := value_of(blank, entry)) is not None:
        cell = entry.cell if entry.cell and entry.cell.column_headers else None
        yield Guess(value, entry.line, chance, entry.mention, cell, chance > _BEYOND_DOUBT)


def runner_up(blank: Blank, options: Options) -> Entry | None:
    """The one entry that the reader may confirm. Left to itself, it takes any cell nearby."""
    least = 0 if wording.answers_the_question(blank.about) else _WORTH_A_READING
    return next((entry for entry, chance in options.ranked[:1] if chance > least), None)


def confirmed(blank: Blank, found: list[Guess], entry: Entry | None) -> Iterator[Guess]:
    """The reader's guesses in running text, and the entry if it points at that."""
    for guess in found:
        line, start, end = guess.mention or (guess.line, 0, 0)
        if not line.cell_at(start) and line.cell_at(end - 1):
            start = end - 1  # The reader has taken the label along with its value.
        cell = line.cell_at(start)
        if guess.mention and is_unticked(guess.mention):
            continue
        if not cell or is_a_sentence(cell.text) or blank.kind in ("choice", "boolean"):
            yield guess
        elif entry and entry.line.index == line.index and line.cell_at(entry.mention.start) is cell:
            yield from guessed(blank, entry, min(guess.chance, _BEYOND_DOUBT))
        elif not (entry or cell.column_headers) and wording.answers_the_question(blank.about):
            yield guess


def through_terms(
    blank: Blank, readings: Sequence[Window], definitions: Mapping[str, Sequence[Entry]]
) -> Iterator[Guess]:
    """Where the reader's answer is "the Maturity Date", the value is what that stands for."""
    for words, chance in (each for window in readings for each in window.best()):
        term = regex.sub(r"(?i)^\W*(?:(?:on|by|at|to) )?(?:the )?|\W+$", "", words.text)
        own = [e for e in definitions.get(term, ()) if blank.kind != "string" or not e.quantity]
        found = [
            guess
            for entry in own or definitions.get(term, ())
            for guess in guessed(blank, entry, min(chance, _BEYOND_DOUBT))
        ]
        yield from found if len(found) == 1 else ()


def in_the_answering_sentence(blank: Blank, evidence: Evidence) -> Iterator[Guess]:
    """Its one figure of the right kind. For a question in words, the sentence itself."""
    chances = answering(wording.as_question(blank.about), evidence)
    line = max(chances, key=chances.__getitem__, default=None)
    if line is None or not is_a_sentence(line.text):
        return
    if blank.kind == "string":
        if wording.answers_the_question(blank.about):
            yield Guess(line.text, line, chances[line], Mention(line, 0, len(line.text)))
        return
    for ask in asks_for(blank.about, blank.looked_up_as)[:1]:
        if len(figures := figures_for(ask, line)) == 1:
            yield from guessed(blank, figures[0], chances[line])


def _items(blank: Blank, entry: Entry) -> list[Entry]:
    """A cell of a column is one item. What follows a label may be several."""
    if entry.quantity or entry.column or entry.origin not in ("cell", "line"):
        return [entry]
    parts = (
        each for each in items(blank, entry.mention) if keys_of(each.text) or each.text.strip()
    )
    return [replace(entry, mention=each) for each in parts]
