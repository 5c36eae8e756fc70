"""A number as its format shows it: with its unit, as 15% or $1200, and no digit rounded away."""

import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from itertools import zip_longest
from typing import Any

_PIECE = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|.', re.DOTALL)
_LITERAL = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$% ]|[^\x00-\x7f])'
)
_CODE = re.compile(r"00+|\(?[0#]+(?:(?:\) ?|-)[0#]+)+")
_CONDITION = re.compile(r"\[([<>=]+) *(-?\d*\.?\d+(?:e[+-]?\d+)?)\]", re.IGNORECASE)
_DIGITS = re.compile("[0#?@]|General", re.IGNORECASE)
_THOUSANDS = re.compile(r"[0#](,+)(?![0#,])")
_PLAIN = re.compile(r"[#0?][#0?,]*(?<!,)(?:\.([0#?]{1,12}))?")
_SIGNS = re.compile(r"[-−()]")
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}


def section_for(value: Any, form: str) -> str | None:
    """A format may have one for positive, negative and zero values and for text, or conditions."""
    sections = _sections(form)
    if isinstance(value, str):
        return sections[3] if sections[3:] else None
    if type(value) not in (int, float):
        return None
    sections = sections[:3]
    usual = [[], [(">=", 0)], [(">", 0), ("<", 0)]][len(sections) - 1]
    for section, default in zip_longest(sections, usual):
        found = _CONDITION.search(section)
        sign, bound = (found[1], float(found[2])) if found else default or (None, 0)
        if sign is None or _COMPARISONS.get(sign, operator.eq)(value, bound):
            return str(section)
    return None


def shows_nothing(section: str) -> bool:
    return not _LITERAL.sub(_text, section).strip()


def formatted(value: float, form: str) -> str:
    if (section := section_for(value, form)) is None:
        return _figure(value)
    pattern = re.sub(r'[\\"]|\[.*?\]', "", section)
    if _CODE.fullmatch(pattern) and 0 <= value == int(value):
        return _coded(int(value), pattern)
    digits = _without_literals(section)
    if not (marks := [mark.start() for mark in _DIGITS.finditer(digits)]):
        words = _LITERAL.sub(_text, section).strip()
        return words if any(map(str.isalnum, words)) or (value and words) else _figure(value)
    before = after = ""
    for literal in _LITERAL.finditer(section):
        value *= 100 if literal[4] == "%" else 1
        before += _text(literal) * (literal.start() < marks[0])
        after += _text(literal) * (literal.start() > marks[-1])
    if scaled := _THOUSANDS.search(digits):
        if not any(map(str.isalpha, after)):
            return _figure(value)  # Its column says that it is in thousands, or nothing does.
        value /= 1000 ** len(scaled[1])
    sign = "-" * (value < 0 and not _says_the_sign(section, form))
    before, after = _SIGNS.sub("", before), after if _has_words(after) else _SIGNS.sub("", after)
    return f"{sign}{before.lstrip('+ ')}{_figure(abs(value))}{after}".strip()


def rounded(value: float, form: str) -> str:
    """As `formatted`, with only the decimals that the sheet shows."""
    text, digits = formatted(value, form), _without_literals(section_for(value, form) or "")
    if not (shape := _PLAIN.fullmatch(digits.strip(" -+()"))):
        return text
    step = Decimal(1).scaleb(-len(shape[1] or ""))

    def shorter(found: re.Match[str]) -> str:
        return str(min(found[0], str(Decimal(found[0]).quantize(step, ROUND_HALF_UP)), key=len))

    return re.sub(r"(?<![\d.])\d{1,15}\.\d+(?![\de])", shorter, text, count=1)


def _says_the_sign(section: str, form: str) -> bool:
    """In words of its own, as "Dr" or "down" do. Brackets and red are read as a minus."""
    if (found := _CONDITION.search(section)) and (found[1][0] != "<" or float(found[2]) > 0):
        return False
    if not found and (_CONDITION.search(form) or section not in _sections(form)[1:2]):
        return False
    own, first = (_words(each) for each in (section, _sections(form)[0]))
    unsigned = not _SIGNS.search(_LITERAL.sub(_text, section))
    return unsigned and bool(own) and (own != first or bool(found))


def _words(section: str) -> str:
    return re.sub(r"[-−+()%\s]", "", "".join(map(_text, _LITERAL.finditer(section))))


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text)) and text.count("(") == text.count(")")


@lru_cache(maxsize=1024)
def _sections(form: str) -> tuple[str, ...]:
    sections = [""]
    for piece in _PIECE.findall(form):
        if piece == ";":
            sections.append("")
        else:
            sections[-1] += piece
    return tuple(sections)


def _text(literal: re.Match[str]) -> str:
    return "".join(filter(None, literal.groups()))


def _without_literals(section: str) -> str:
    return _LITERAL.sub(lambda literal: " " * len(literal[0]), section)


def _figure(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _coded(value: int, pattern: str) -> str:
    """A postcode or a telephone number, with its zeros and dashes."""
    digits = str(value).zfill(pattern.count("0"))
    gaps = re.split("[0#]", pattern)
    if len(digits) != len(gaps) - 1:
        return digits
    return "".join(gap + digit for gap, digit in zip_longest(gaps, digits, fillvalue=""))
