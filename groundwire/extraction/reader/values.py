"""From the words that the reader points at to a value of the blank's type."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

import regex

from groundwire.extraction.reader.blanks import Blank
from groundwire.language.dates import Date
from groundwire.language.figures import Figure
from groundwire.language.labels import usual_description
from groundwire.verification.evidence import Line
from groundwire.verification.lookup.asks import asks_for
from groundwire.verification.lookup.entries import Entry
from groundwire.verification.mentions import Mention, Quantity, Sought
from groundwire.verification.wording import label_of, measure_wanted, truth_of

_AMOUNT = regex.compile(r"How (?:long|many|much|old|far|tall|high|wide|deep|large|heavy)\b")
_UNIT = regex.compile(r"(?: \(\d+\))?\)?[ -]?\p{L}*")
_JOINT = r"\b(?:and|or)\b(?! (?:Co|Company|Sons)\b)"
_ITEM = regex.compile(rf"(?:{_JOINT}(*SKIP)(*FAIL)|(?:(?!{_JOINT})[^;()“])+)(?![^()]*\))")
_ADDRESS = regex.compile(r"\b(?:Road|Street|Avenue|Boulevard|Drive|Lane|Suite)(?:$| \d)|\d{5}")
# What follows ", a" describes the item before it: "Orvane Ltd, a company of Harwick, Kent".
_APPOSITION = regex.compile(r"(?:^|,|(?<=\.) ) ?(?:an?|with|its|who|whose|which|having)\b.*")
# A comma before "Inc." or "Jr." is part of the name.
_SUFFIX = r"(?i:inc(?:orporated)?|ltd|limited|l\.?l?\.?[cp]|plc|[ns]\.?a|[js]r|esq|(?:m|ph)\.?d)\.?"
_COMMA_PART = regex.compile(rf"[^,]+(?:, ?{_SUFFIX}(?=,|\s*$))*")
_LEGAL_FORM = regex.compile(rf"{_SUFFIX}|Corporation|Company")
_EDGES = regex.compile(r"[\s,;:.\"“”]*(.*?)(?:(?<=\p{Ll}{4}|\d)\.|[\s,;:\"“”])*$", regex.DOTALL)
# The reader picks start and end apart, so it may join two places that give the same answer.
_GIVEN_TWICE = regex.compile(r"(\p{Lu}.*?)\)? .{20,} \1")
_BROKEN_OFF = regex.compile(r" (?:of|the|and|or)$")


def may_hold(blank: Blank, line: Line) -> bool:
    if blank.kind == "date":
        return bool(line.dates)
    if _is_amount(blank):
        return any(number.unit for number in line.numbers)
    return blank.kind not in ("integer", "number") or bool(line.numbers)


def items(blank: Blank, mention: Mention) -> Iterator[Mention]:
    """The things that an enumeration names, less what stands in brackets or describes them."""
    line, start, end = mention
    for piece in _ITEM.finditer(line.text[:end], start):
        described = _APPOSITION.search(piece[0])
        stop = piece.start() + described.start() if described else piece.end()
        found = _COMMA_PART.finditer(line.text[:stop], piece.start())
        parts = [Mention(line, *part.span()) for part in found]
        yield from _names(parts) if blank.asks_for_names else parts


def _names(parts: list[Mention]) -> list[Mention]:
    """An address has commas too, but only what comes before it is a name."""
    if any(_ADDRESS.search(part.text) for part in parts):
        parts = [part for part in parts[:1] if not _ADDRESS.search(part.text)]
    return [part for part in parts if not _LEGAL_FORM.fullmatch(part.text.strip())]


def value_of(blank: Blank, entry: Entry) -> Any:
    """None if the entry has two readings, or none of the blank's type."""
    quantity, text = entry.quantity, entry.wording.strip()
    if blank.kind == "choice":
        return next((e for e in blank.about.choices if _is_named(e, blank, entry.mention)), None)
    if blank.kind == "boolean":
        return truth_of(replace(blank.about, value=text))
    if blank.kind == "string":
        return text.rstrip(",;") or None
    if isinstance(quantity, Date):
        day = quantity.value
        return (day and day.isoformat()) if blank.kind == "date" else quantity.part("year")
    amount = _in_the_fields_unit(blank, quantity) if quantity and blank.kind != "date" else None
    if amount is None or amount.is_integer():
        return None if amount is None else int(amount)
    return amount if blank.kind == "number" else None


def _is_named(choice: Any, blank: Blank, words: Mention) -> bool:
    found = Sought.of(replace(blank.about, value=choice)).mentions([words.line])
    inside = (each for each in found if words.start <= each.start and each.end <= words.end)
    return any(2 * len(each.text) > len(words.text) for each in inside)


def value_at(blank: Blank, mention: Mention) -> tuple[Any, Mention] | None:
    """With the very words that give it."""
    line, (start, end) = mention.line, _EDGES.match(mention.text).span(1)  # type: ignore[union-attr]
    mention = Mention(line, mention.start + start, mention.start + end)

    def touched(figure: Quantity) -> bool:
        return figure.start < mention.end and mention.start < figure.end

    if blank.kind == "string" and not _is_amount(blank):
        if twice := _GIVEN_TWICE.fullmatch(mention.text):
            mention = mention._replace(start=mention.end - len(twice[1]))
        is_whole = any(map(str.isalnum, mention.text)) and not _BROKEN_OFF.search(mention.text)
        return (mention.text, mention) if is_whole else None
    for day in filter(touched, line.dates):
        year, month, number = (day.part(name) for name in ("year", "month", "day"))
        words = Mention(line, day.start, day.end)
        # 03/04/2021 has two readings, and is not guessed at.
        if blank.kind == "date" and year and month and number and len(day.readings) == 1:
            return date(year, month, number).isoformat(), words
        if blank.kind in ("integer", "number") and year and _admits(blank, words, day):
            return year, words
    for figure in () if blank.kind == "date" else filter(touched, line.numbers):
        words = Mention(line, figure.start, figure.end)
        if blank.kind == "string" and figure.unit:
            words = words._replace(end=_UNIT.match(line.text, figure.end).end())  # type: ignore[union-attr]
            return (words.text.replace(")", "", "(" not in words.text), words)
        amount = _in_the_fields_unit(blank, figure)
        if amount is not None and blank.kind != "string" and _admits(blank, words, figure):
            if amount.is_integer():
                return int(amount), words
            if blank.kind == "number":
                return amount, words
    return None


def _admits(blank: Blank, words: Mention, quantity: Quantity) -> bool:
    entry = Entry(words, "", "sentence", quantity, is_whole=False)
    return all(ask.admits(entry) for ask in asks_for(blank.about, "number")[:1])


def _is_amount(blank: Blank) -> bool:
    """A text field that is described as one, such as "How long the lease runs"."""
    described = blank.about.description or usual_description(label_of(blank.about))
    return blank.kind == "string" and bool(_AMOUNT.match(described))


def _in_the_fields_unit(blank: Blank, number: Figure) -> float | None:
    """Two years are 24 for `term_months`, and 3 million is 3 for `revenue_millions`."""
    return number.converted(measure_wanted(blank.about))
