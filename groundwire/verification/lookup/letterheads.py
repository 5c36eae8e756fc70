"""Whose a document is. It says so at its head, with no label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from groundwire.documents.model import Document
from groundwire.language.labels import concept_of, is_a_title, kind_of, terms_of
from groundwire.language.proper_names import has_legal_form, leading_name
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.entries import Entry, is_a_sentence
from groundwire.verification.mentions import Mention

LABEL = "vendor"

_LINES = 8
_DOMAIN = regex.compile(r"(?:@|www\.|https?://(?:www\.)?)([\w-]{3,})\.\p{L}")
_ANYBODYS = {"gmail", "yahoo", "hotmail", "outlook", "facebook", "instagram"}
_LETTERS = regex.compile(r"\p{L}{3}|\p{Han}{2}")


def letterheads(lines: Sequence[Line], document: Document, opens: bool) -> Iterator[Entry]:
    """The names in a document's first lines, and those of firms further down, as in a footer."""
    addressed = False
    for number, line in enumerate(lines):
        is_high = opens and number < _LINES
        if not (is_high or has_legal_form(line.text)) or is_a_sentence(line.text):
            continue
        parts = line.places or [Span(*each.span()) for each in regex.finditer(r"[^;]+", line.text)]
        for part in parts:
            place = part.stripped(line.text)
            cell = line.cell_at(place.start)
            entry = as_a_name(
                Entry(Mention(line, *place), LABEL, "letterhead", cell=cell), document
            )
            name = entry.mention.text
            headers = [header.text for header in cell.headers] if cell else []
            is_labelled = addressed or any(map(_names_a_role, headers))
            addressed = _names_a_role(name) or (not cell and _names_a_role(line.text.rstrip(":")))
            if is_labelled or addressed or _is_no_name(name):
                continue
            if (is_high and ":" not in name) or has_legal_form(name):
                below = (each.text for each in lines[number + 1 : number + 2])
                yield replace(entry, beside=" ".join([line.text[entry.mention.end :], *below]))


def domains_in(texts: Iterable[str]) -> frozenset[str]:
    found = (each for text in texts for each in _DOMAIN.findall(text.lower()))
    return frozenset(each.replace("-", "") for each in found) - _ANYBODYS


def as_a_name(entry: Entry, document: Document) -> Entry:
    """Without the address that a cell has under it, or a line after it."""
    line, start, _ = entry.mention
    name = leading_name(entry.mention.text)
    if entry.cell and not has_legal_form(name) and (boxes := document.boxes(entry.cell.span))[1:]:
        words = (w for block in document.blocks_in(entry.cell.span) for w in block.words)
        inside = (w for w in words if entry.cell.span.start <= w.span.start < entry.cell.span.end)
        ends = (w.span.end for w in inside if (w.box.top + w.box.bottom) / 2 < boxes[0].bottom)
        first = Span(entry.cell.span.start, max(ends, default=entry.cell.span.end))
        own = " ".join(first.of(document.text).split())
        name = own if name.startswith(own) else name
    return replace(entry, mention=Mention(line, start, start + len(name))) if name else entry


def _is_no_name(text: str) -> bool:
    is_for_a_reader = any(term.concept == "customer" for term in terms_of(text)[:1])
    is_other = is_a_title(text) or (is_for_a_reader and not has_legal_form(text))
    return is_other or not _LETTERS.search(text)


def _names_a_role(label: str) -> bool:
    return kind_of(concept_of(label)) == "name"
