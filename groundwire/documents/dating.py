"""When a source was written, as it says itself. A file's times and a PDF's are no such word."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from email.utils import parsedate_to_datetime

import regex

from groundwire.documents.model import Document
from groundwire.language.clauses import MADE, concepts_of_a_date, names_itself
from groundwire.language.conventions import Conventions, conventions_of
from groundwire.language.dates import dates_in
from groundwire.language.lexicon import pattern_of
from groundwire.language.sentences import sentences_of
from groundwire.runtime import clock
from groundwire.schemas.places import Span

_OPENING = 2500
_LETTERHEAD = 600
_SAMPLE = 20_000
_EARLIEST_YEAR = 1700
_PLACE = regex.compile(r"(?:\p{Lu}[\p{L} .-]{1,30}, (?:(?:den|le|a) )?)?")
_EDGES = " \t.,;:：()|*"


def moment(given: object) -> datetime | None:
    """Of a stamp in ISO 8601 or as in a mail's header. Without a zone, it is taken for UTC."""
    text = str(given or "").strip()
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            found = parse(text)
            found = found if found.tzinfo else found.replace(tzinfo=UTC)
            # Programs write the first day that they can count for one that they do not know.
            is_unset = found.year < _EARLIEST_YEAR or not found.timestamp()
            return None if is_unset or found > clock.now() + timedelta(days=1) else found
    return None


def stated_date(document: Document, is_a_page: bool = False) -> datetime | None:
    """From its opening. On a web page, a bare "Date" is as often that of an event."""
    opening = document.excerpt(Span(0, _OPENING))
    if not regex.search(r"\d", opening.text):
        return None
    conventions = conventions_of(document.text[:_SAMPLE])
    # A text names only earlier texts and versions, so the latest date is its own.
    days = set(_labelled(opening, "published", conventions))
    if not (days or is_a_page):
        days = set(_labelled(opening, "dated", conventions))
        days = days if len(days) == 1 else set(_in_its_words(opening, conventions))
    return moment(datetime.combine(max(days), time())) if days else None


def _labelled(opening: Document, key: str, conventions: Conventions) -> Iterator[date]:
    labels = pattern_of(key)
    for cell in opening.cells:
        is_of_a_list = cell.table and cell.table.rows > 1
        names = () if is_of_a_list else cell.column_headers or cell.row_headers
        if names and labels.fullmatch(names[-1].text.strip(_EDGES)):
            yield from _leading(cell.text, conventions)
    for line in opening.text.splitlines():
        if label := labels.match(line := line.strip(_EDGES)):
            yield from _leading(line[label.end() :].strip(_EDGES), conventions)


def _in_its_words(opening: Document, conventions: Conventions) -> Iterator[date]:
    """As a contract's first sentence gives it, or a line of its own at the head of a letter."""
    for sentence in filter(names_itself, sentences_of(opening.text)):
        for found in dates_in(sentence, conventions):
            if found.value and MADE in concepts_of_a_date(sentence, found.start):
                yield found.value
    for block in opening.blocks_in(Span(0, _LETTERHEAD)):
        lines = block.span.of(opening.text).splitlines() if not (block.cells or block.table) else []
        for line in lines:
            place = _PLACE.match(line)
            for rest in {line, line[place.end() :] if place else line}:
                whole = (e for e in dates_in(rest, conventions) if e.end - e.start == len(rest))
                yield from (each.value for each in whole if each.value)


def _leading(text: str, conventions: Conventions) -> Iterator[date]:
    """The date that it begins with, or has after a weekday or a word such as "on"."""
    for found in dates_in(text, conventions)[:1]:
        if found.value and regex.fullmatch(r"(?:\p{L}{1,9},? ){0,2}", text[: found.start]):
            yield found.value
