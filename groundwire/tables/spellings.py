"""Whether a changed cell of a CSV file can be a spreadsheet's doing.

A spreadsheet reads each cell that looks like a number or a date as one, and saves it in the
spelling of its locale. Nothing in the file says which cells a person touched.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum, auto
from typing import Any, NamedTuple

from groundwire.spreadsheets import as_text
from groundwire.spreadsheets.table_writer import unescaped


class Change(Enum):
    NONE = auto()
    SPELLING = auto()
    """It means the same, as `10,5` does for the number 10.50."""
    MANGLED = auto()
    """Only a spreadsheet would write this, such as `4.00638E+12`."""
    SWAPPABLE = auto()
    """The same date, if day and month are in the order that makes it so."""
    EITHER = auto()
    """It means something else, and either may have done it: `42` for the text `0042`."""
    ALIKE = auto()
    """It resembles a respelling, but no spreadsheet makes it unasked: `1,250` for `1.25`."""
    TYPED = auto()


_TRUTHS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False),
}
# In English, German, French, Spanish, Italian, Dutch and Portuguese.
_MONTH_NAMES = (
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
}
_FIGURE = re.compile(
    r"(?P<open>\()?(?P<before>[$€£¥]?) ?(?P<sign>[+-]?)(?P<digits>[\d.,' ]{1,60}?)"
    r"(?P<power>e[+-]?\d{1,3})? ?(?P<after>[%$€£¥]?)(?(open)\))",
    re.IGNORECASE | re.ASCII,
)
_TIME = re.compile(r"(?:^|[T ])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?$", re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SHORT_DATE = re.compile(r"\d\d?(-|\. ?)[^\W\d]{3,5}\.?|[^\W\d]{3,5}\.?[- ]\d\d")
_LONGEST_DATE = 40
_DAY_ZERO = datetime(1899, 12, 30)


def change_of(was: str, now: str, is_number: bool = False) -> Change:
    """`is_number` says that the cell holds a number, whose spelling therefore means nothing."""
    was, now = _plain(was), _plain(now)
    if was == now:
        return Change.NONE
    if was.lower() in ("true", "false") and _TRUTHS.get(now.lower()) == _TRUTHS[was.lower()]:
        return Change.SPELLING
    if _lost_letters(was, now) or _is_serial_of(was, now):
        return Change.MANGLED
    change = _of_number(was, now, is_number) or _of_date(was, now)
    return change or (Change.ALIKE if likeness(was) == likeness(now) else Change.TYPED)


def likeness(cell: Any) -> Hashable:
    """What most spellings of a number or a date have in common. Unlike ones may share it."""
    text = _plain(as_text(cell))
    if figure := figure_in(text):
        return float(figure.readings[0])
    day, time = _day_and_time(text)
    parts = _parts(day)
    return (*sorted(abs(part) % 100 for part in parts), *time[:2]) if len(parts) == 3 else text


def day_comes_first(was: str, now: str) -> bool | None:
    """The order in which `now` spells the ISO date `was`, if it shows one."""
    old, new = (_day_and_time(_plain(text))[0] for text in (was, now))
    if not (_ISO_DATE.fullmatch(old) and re.fullmatch(r"\d\d?([/-])\d\d?\1\d+", new)):
        return None
    (_, month, day), (first, second, _) = _parts(old), _parts(new)
    return None if day == month else {(day, month): True, (month, day): False}.get((first, second))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", unescaped(text)).split())


def _lost_letters(was: str, now: str) -> bool:
    """Saved in a legacy encoding that lacks them, or opened as one."""
    if now == _plain(was.encode(errors="replace").decode("cp1252", errors="replace")):
        return True
    return len(was) == len(now) and all(
        ours == theirs or (theirs == "?" and not ours.isascii())
        for ours, theirs in zip(was, now, strict=True)
    )


def _is_serial_of(was: str, now: str) -> bool:
    """A date whose cell has lost its format is saved as a count of days."""
    with suppress(ValueError, TypeError):
        if _ISO_DATE.match(was):
            days = (datetime.fromisoformat(was) - _DAY_ZERO) / timedelta(days=1)
            return abs(days - float(now.replace(",", "."))) < 1e-4
    return False


class Figure(NamedTuple):
    """`readings` has the value with a decimal point first, and then with a decimal comma."""

    readings: list[Decimal]
    unit: str
    is_scientific: bool
    has_leading_zero: bool


def figure_in(text: str) -> Figure | None:
    if not (found := _FIGURE.fullmatch(text.replace("\N{MINUS SIGN}", "-"))):
        return None
    sign, power = "-" if found["open"] else found["sign"], found["power"] or ""
    readings = []
    for point, marks in ((".", ",' "), (",", ".' ")):
        whole, _, fraction = found["digits"].partition(point)
        grouped = re.fullmatch(rf"\d*|[1-9]\d{{0,2}}([{marks}]\d{{3}})+", whole)
        if grouped and (fraction.isdecimal() or (whole and not fraction)):
            readings.append(Decimal(f"{sign}0{re.sub(f'[{marks}]', '', whole)}.{fraction}{power}"))
    unit, zero = found["before"] + found["after"], re.match(r"0\d", found["digits"])
    return Figure(readings, unit, bool(power), bool(zero)) if readings else None


def _of_number(was: str, now: str, is_number: bool) -> Change | None:
    old, new = figure_in(was), figure_in(now)
    if not old or not new or old.unit != new.unit:
        return None
    pairs = [(before, after) for before in old.readings for after in new.readings]
    equal = [(before, after) for before, after in pairs if before == after]
    if not equal and re.fullmatch(r"-?\d+\.\d{3}", was) and now == was.replace(".", ""):
        return Change.EITHER  # Where the point marks thousands, even in the wrong place.
    if not equal:
        return next(filter(None, (_of_rounding(*pair, new.is_scientific) for pair in pairs)), None)
    if new.has_leading_zero and not old.has_leading_zero:
        return Change.ALIKE
    if new.is_scientific and not is_number:
        return Change.MANGLED
    if is_number and set(new.readings) == {old.readings[0]}:
        return Change.SPELLING
    if not old.unit and all(_places(after) > _places(before) for before, after in equal):
        return Change.ALIKE
    if is_number and new.readings[0] == old.readings[0]:
        return Change.MANGLED if "," in now else Change.SPELLING
    return Change.EITHER


def _of_rounding(before: Decimal, after: Decimal, is_scientific: bool) -> Change | None:
    """A spreadsheet holds 15 digits, and saves only those that a cell has room to show."""
    if not after:
        return None
    digits = len(after.normalize().as_tuple().digits)
    error = abs(before - after)
    if error < abs(before) / 10**14 and digits <= 15:
        return Change.MANGLED
    if error > Decimal(5).scaleb(-_places(after) - 1):
        return None
    if is_scientific:
        return Change.MANGLED
    return Change.EITHER if len(f"{after:f}") >= 10 else None


def _places(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def _of_date(was: str, now: str) -> Change | None:
    (old, old_time), (new, new_time) = _day_and_time(was), _day_and_time(now)
    if old_time[:2] != new_time[:2] and any(old_time + new_time):
        return None
    if new_time[2:] and new_time[2] != (*old_time, 0, 0, 0)[2]:
        return None
    if not old and not new:
        return Change.SPELLING if old_time and new_time else None
    if not any(_agree(before, after) for before in _dates(old) for after in _dates(new)):
        return None
    before, after = _parts(old), _parts(new)
    if _ISO_DATE.fullmatch(old):
        if len(after) < 3 or ("." in new and after[1] > 0 and after[1] != before[1]):
            return None  # With dots, the month is in the middle.
        swappable = before[2] <= 12 and day_comes_first(was, now) is not None
        return Change.SWAPPABLE if swappable else Change.SPELLING
    if len(before) == 2 and _SHORT_DATE.fullmatch(new):
        return Change.MANGLED
    if min(before + after) > 0 and not _ISO_DATE.fullmatch(new):
        padded = [part % 100 for part in before] == [part % 100 for part in after]
        return Change.EITHER if padded or len(before) < len(after) else None
    return Change.EITHER


def _day_and_time(text: str) -> tuple[str, tuple[int, ...]]:
    if len(text) > _LONGEST_DATE or not (found := _TIME.search(text)):
        return text, ()
    hour, half = int(found[1]), (found[4] or "").lower()
    hour = hour % 12 + 12 * (half == "pm") if half else hour
    seconds = [int(found[3])] if found[3] else []
    return text[: found.start()].rstrip(", "), (hour, int(found[2]), *seconds)


def _parts(day: str) -> list[int]:
    """Its numbers, with a month that is named as a negative one. Nothing, if it is no date."""
    if len(day) > _LONGEST_DATE or re.search(r"[^\w ,./-]|^-", day):
        return []
    parts = []
    for word in re.findall(r"\d+|[^\W\d]+", day.lower()):
        if not (word in _MONTHS or word.isdecimal()):
            return []
        parts.append(-_MONTHS[word] if word in _MONTHS else int(word))
    return parts if len(parts) in (2, 3) else []


_Date = tuple[int | None, int, int | None]


def _dates(day: str) -> Iterator[_Date]:
    """Each year, month and day that it can mean."""
    parts = _parts(day)
    for order in ("dmy", "mdy", "ymd") if len(parts) == 3 else ("dm", "md", "my", "ym"):
        named = dict(zip(order, parts, strict=False))
        year, month, number = named.get("y"), abs(named.get("m", 0)), named.get("d")
        leads_short = order[0] == "y" and (year or 0) < 100
        is_day = number is None or 1 <= number <= 31
        if 1 <= month <= 12 and is_day and (year or 0) >= 0 and not leads_short:
            yield year, month, number


def _agree(before: _Date, after: _Date) -> bool:
    """A spreadsheet fills in the current year, and the first of the month."""
    (year, month, day), (new_year, new_month, new_day) = before, after
    if year is None or new_year is None:
        same_year = year is None
    else:
        same_year = year == new_year or (min(year, new_year) < 100 and (year - new_year) % 100 == 0)
    return same_year and (month, day or 1) == (new_month, new_day or 1)
