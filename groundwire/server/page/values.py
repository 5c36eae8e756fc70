"""What a person types or selects for a field, as the JSON data that the field holds."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

import regex
from babel.numbers import list_currencies

from groundwire.errors import InputError
from groundwire.fields import Field
from groundwire.language.dates import dates_in
from groundwire.language.numbers import numbers_in
from groundwire.spreadsheets import as_text
from groundwire.tables.fields import kind_of
from groundwire.tables.spellings import figure_in

_MOST_DEPTH = 3
_MOST_CHARACTERS = 500
_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_CURRENCY = regex.compile(
    r"\b\L<codes>(?!\p{L})|\b[A-Z]{1,2}\p{Sc}|\p{Sc}|(?i:\b(?:euros?|dollars?|pounds?)\b)",
    codes=list_currencies(),
)


def shape_of(field: Field, depth: int = 0) -> dict[str, Any]:
    """Which control the page gives it."""
    kind = kind_of(field)
    if kind == "choice":
        return {"kind": kind, "choices": list(map(as_text, field.choices))}
    if depth < _MOST_DEPTH and field.item:
        return {"kind": kind, "item": shape_of(field.item, depth + 1)}
    if depth < _MOST_DEPTH and kind == "record":
        parts = [[name, shape_of(part, depth + 1)] for name, part in field.members.items()]
        return {"kind": kind, "parts": parts}
    return {"kind": kind}


def read_value(field: Field, given: Any, point: str = ".", selected: bool = False) -> Any:
    """`point` is the person's decimal mark. Words that are `selected` may say more than a value."""
    if isinstance(given, list):
        items = (read_value(field.item_at(n), item, point) for n, item in enumerate(given))
        return [item for item in items if item is not None]
    if isinstance(given, dict):
        parts = {name: read_value(field.member(name), part, point) for name, part in given.items()}
        return parts if any(part is not None for part in parts.values()) else None
    if not isinstance(given, str):
        return given
    text, kind = " ".join(given.split()), kind_of(field)
    if not text:
        return None
    if kind == "list":
        return read_value(field, given.split(";"), point)
    if kind == "text":
        return given.strip()
    if len(text) > _MOST_CHARACTERS:
        raise InputError("That is too long for this field.")
    if kind in ("number", "integer"):
        return _number(text, point, selected, whole=kind == "integer")
    if kind == "date":
        return _date(text, selected)
    known = _TRUTHS if kind == "boolean" else {as_text(c).casefold(): c for c in field.choices}
    if text.casefold() not in known:
        choices = "yes or no" if kind == "boolean" else ", ".join(map(as_text, field.choices))
        raise InputError(f"“{text}” does not fit this field. Give {choices or 'each part'}.")
    return known[text.casefold()]


def _number(text: str, point: str, selected: bool, whole: bool) -> int | float:
    bare = _CURRENCY.sub("", text).strip()
    if figure := figure_in(bare):
        readings = figure.readings
    else:
        found = numbers_in(bare)
        rest = bare[: found[0].whole[0]] + bare[found[0].whole[1] :] if found else bare
        if len(found) != 1 or (rest.strip() and not selected):
            raise InputError(f"“{text}” is not one number. Give one such as 1250{point}50.")
        readings = [Decimal(repr(found[0].value))]
    if whole:
        readings = [each for each in readings if each == each.to_integral_value()]
    if not readings or abs(readings[0]) > 10**100:
        raise InputError(f"“{text}” is not a {'whole ' * whole}number that this field can hold.")
    number = readings[-1 if point == "," and figure else 0]
    return int(number) if number == number.to_integral_value() else float(number)


def _date(text: str, selected: bool) -> str:
    days = set()
    for found in dates_in(text):
        if not selected and any(map(str.isalpha, text[: found.start] + text[found.end :])):
            raise InputError(f"“{text}” is more than a date. Give one such as 14 March 2031.")
        for reading in map(dict, found.readings):
            with suppress(KeyError, ValueError):
                days.add(date(reading["year"], reading["month"], reading["day"]))
    if len(days) > 1:
        either = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days)[:2])
        raise InputError(f"“{text}” may be {either}. Type the one that you mean.")
    if not days:
        raise InputError(f"“{text}” is not a whole date. Give one such as 14 March 2031.")
    return days.pop().isoformat()
