"""The words around a table that say what it holds, and in what units."""

import re
from collections.abc import Iterator, Sequence

from groundwire.documents.grids import Shape
from groundwire.documents.headers import units_in
from groundwire.documents.model import Block, overlapping
from groundwire.language.sentences import sentence_spans
from groundwire.schemas.places import Label, Span, around

LINES_ABOVE = 4

_LONGEST_NOTE = 300
_CAPTION = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|表) ?[\dIVX]+\b.{0,200}$", re.IGNORECASE)
_OF_ALL_TABLES = re.compile(
    r"\b(?:tabular|tables|otherwise|nicht anders|sauf (?:indication|mention)|salvo)\b"
    r"|除(?:特别|另有)",
    re.IGNORECASE,
)


def notes_of(
    shape: Shape,
    above: Sequence[tuple[Block, str]],
    page: int | None,
    standing: Label | None = None,
) -> tuple[Label, ...]:
    """`above` has blocks with their texts. What is beyond another table is that table's."""
    notes = [cell.label(page) for cell in shape.notes] + [Label(shape.caption, page)]
    for block, text in reversed(above):
        if block.table or not text:
            break
        notes.append(_last_words(block, text))
    if standing and not any(units_in(note.text) for note in notes):
        notes.append(standing)
    return tuple(dict.fromkeys(note for note in notes if note.text))


def standing_units(block: Block, text: str) -> Label | None:
    """A line such as "Tabular dollars in millions", which holds for the tables from there on."""
    if len(text) > _LONGEST_NOTE or not _OF_ALL_TABLES.search(text) or not units_in(text):
        return None
    return Label(" ".join(text.split()), block.page, block.box)


def captions_of(shape: Shape, notes: Sequence[Label]) -> Iterator[str]:
    """A table's name and its units, under which its rows are found as under a heading."""
    texts = [note.text for note in notes]
    yield shape.caption or next(filter(_CAPTION.match, texts), "")
    yield next((units for units in map(units_in, texts) if units not in shape.caption), "")


def _last_words(block: Block, text: str) -> Label:
    """A short paragraph whole, and of a long one the sentence that leads to the table."""
    start = max(len(text) - _LONGEST_NOTE, 0)
    if start:
        *_, (last, _) = sentence_spans(text[start:])
        start += last or text[start:].find(" ") + 1
    words = overlapping(block.words, Span(block.span.start + start, block.span.end))
    return Label(" ".join(text[start:].split()), block.page, around(word.box for word in words))
