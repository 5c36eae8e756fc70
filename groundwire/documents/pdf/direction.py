"""Arabic and Hebrew: from the order in which letters stand to that in which they were written."""

import re
from collections.abc import Iterator
from itertools import cycle, groupby
from operator import add
from typing import NamedTuple

import regex

RIGHT_TO_LEFT = re.compile(r"[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]")

_WORD_GAP, _CELL_GAP = 0.12, 0.6  # In heights of the text.
_LIGATURE = re.compile("ل[اأإآ]|ا?لله")
_MARK = regex.compile(r"\p{Mn}")
_OTHER_LETTER = r"[^\P{L}\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}\u0640]"
# Within such a line, a number or a phrase in another script keeps its own direction.
_FORWARD = regex.compile(
    rf"{_OTHER_LETTER}(?:[^\p{{Arabic}}\p{{Hebrew}}]*(?:{_OTHER_LETTER}|\d))?"
    r"|[$€£₪]?\d+(?:[.,:/٫٬-]\d+)*[%٪]?"
)
_QUOTES = regex.compile(rf"{_OTHER_LETTER}.*{_OTHER_LETTER}\W*")
_BACKWARD = regex.compile(
    rf"{RIGHT_TO_LEFT.pattern}(?:(?:(?!{_OTHER_LETTER}).)*{RIGHT_TO_LEFT.pattern})?"
)


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    place: int

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def shown_words(characters: list[Glyph], size: float) -> Iterator[list[Glyph]]:
    """Those of a line, each with its glyphs from left to right."""
    glyphs = _with_their_marks(characters)
    if not glyphs:
        return
    shown = sorted(glyphs, key=lambda e: (round((e.base - glyphs[0].base) / size), e.middle))
    # A glyph's box may be only that of its ink, so a small gap needs a space in the text too.
    places = {each.place for each in characters}
    word = shown[:1]
    for glyph in shown[1:]:
        first, last = sorted((word[-1].place, glyph.place))
        is_unspaced = places.issuperset(range(first, last)) and not {word[-1].text, glyph.text} & {
            *"()[]"
        }
        if (
            not -size
            < glyph.left - word[-1].right
            < size * (_CELL_GAP if is_unspaced else _WORD_GAP)
        ):
            yield word
            word = []
        word.append(glyph)
    yield word


def _with_their_marks(characters: list[Glyph]) -> list[Glyph]:
    """A ligature's letters share one place. A vowel mark is put where turning makes it follow."""
    spelled: dict[tuple[float, float], Glyph] = {}
    for each in (each for each in characters if not _MARK.match(each.text)):
        held = spelled.get(key := (each.left, each.base))
        spelled[key] = held._replace(text=held.text + each.text) if held else each
    # PDFium has turned a ligature's letters around, unless it spelled them out itself.
    glyphs = [
        e._replace(text=e.text[::-1]) if _LIGATURE.fullmatch(e.text) else e
        for e in spelled.values()
    ]
    for mark in (each for each in characters if glyphs and _MARK.match(each.text)):
        host = min(range(len(glyphs)), key=lambda number: abs(glyphs[number].middle - mark.middle))
        glyphs[host] = glyphs[host]._replace(text=mark.text + glyphs[host].text)
    return glyphs


def runs_backward(text: str) -> bool:
    backward = len(RIGHT_TO_LEFT.findall(text))
    return backward > 0 and backward >= len(regex.findall(_OTHER_LETTER, text))


def written_order(shown: str, on_such_a_page: bool) -> list[int]:
    """The places of a line's characters, which are given from left to right."""
    if runs_backward(shown) or (on_such_a_page and not _QUOTES.fullmatch(shown)):
        return _reversed(shown, 0, len(shown))
    order = list(range(len(shown)))
    for run in _BACKWARD.finditer(shown):
        order[run.start() : run.end()] = _reversed(shown, *run.span())
    return order


def as_written(shown: str, on_such_a_page: bool = False) -> str:
    """Programs disagree on which way a mirrored bracket faces, so the first of a pair opens."""
    text = "".join(shown[place] for place in written_order(shown, on_such_a_page))
    for opens, closes in ("()", "[]"):
        if text.count(opens) == text.count(closes):
            pieces = re.split(f"[{re.escape(opens + closes)}]", text)
            text = pieces[0] + "".join(map(add, cycle((opens, closes)), pieces[1:]))
    return text


def _reversed(shown: str, start: int, end: int) -> list[int]:
    owners = list(range(start, end))
    for run in _FORWARD.finditer(shown, start, end):
        owners[run.start() - start : run.end() - start] = [run.start()] * len(run[0])
    runs = [list(run) for _, run in groupby(range(start, end), lambda n: owners[n - start])]
    return [place for run in reversed(runs) for place in run]
