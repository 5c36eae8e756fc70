"""The one reader of numbers: every usual spelling, sign, grouping, scale and unit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import regex

from groundwire.language.conventions import UNKNOWN, Conventions
from groundwire.language.dates import dates_in
from groundwire.language.figures import MOST_DIGITS, Figure, exact
from groundwire.language.lexicon import (
    ENGLISH,
    any_of,
    languages,
    listed,
    plain,
    tried_for,
)
from groundwire.language.numerals import numbers_spelt
from groundwire.language.units import MONEY, UNSAID, Measure, Unit, vocabulary

_SPACES = " \u00a0\u2009\u202f"
_DIGITS = regex.compile(
    r"(?<!\d|\d[.,](?=\d{3}))(?P<digits>"
    rf"(?!0)\d{{1,3}}(?P<gap>[,.'’٬{_SPACES}])\d{{3}}(?:(?P=gap)\d{{3}})*(?!\d)"
    r"(?P<decimals>(?!(?P=gap))[.,٫]\d+)?"
    r"|\d{1,2}(?P<gap>,)\d\d(?:,\d\d)*,\d{3}(?P<decimals>\.\d+)?"  # As in India.
    r"|\d+(?P<decimals>[.٫．]\d+|,\d+(?!,?\d))?|(?<![\w.])(?P<decimals>\.\d+))"
    r"(?P<power>[eE][-+]?\d\d?\b)?"
)
_CELL_START = regex.compile(r"(?r)(?:^|[:|\t\n]|  |\)) *")
_CELL_END = regex.compile(r" *(?:$|[;|\t\n]|\.$)| +[(\d\p{Sc}—–-]")
_YEARS = range(1900, 2101)


class _Grammar:
    """What may stand before and after a number in one language."""

    def __init__(self, language: str | None) -> None:
        self.words = words = vocabulary(language)
        gap, case = f"[{_SPACES}]?", regex.IGNORECASE
        minus = r"(?P<minus>(?<![\w)%])[-−–]|(?<=\p{Sc}|\b[A-Z]{2,3})[-−]|−\s)"
        self.before = regex.compile(
            rf"(?r)(?:(?P<open>[(（]){gap})?{minus}?(?:(?<![\d.,]\d{gap}(?={words.currency}\s))"
            rf"(?:(?<!\w)(?P<short>[TkM])(?={words.glued}|€))?"
            rf"(?P<unit>{words.currency}|(?<=(?<!\p{{L}})[TkM]?){words.glued})\.?[{_SPACES}]{{0,3}})?"
            rf"(?:(?P<inner>\(){gap})?{minus}?",
            case,
        )
        self.after = regex.compile(
            rf"(?:[.,][-–]{{1,2}}(?!\d))?(?:{gap}(?P<close>[)）]))?"
            rf"(?:(?:[{_SPACES}-]?(?P<scale>{words.scale})(?!(?<=千)[米克]))+"
            rf"(?:\.(?= ?{words.currency}))?"
            rf"|{gap}(?P<short>{words.short_scale})(?:(?![\w/²³])|(?={words.glued})))?"
            rf"(?P<minus>[-−](?![\w(-]| ?\p{{Ll}}))?"
            # A contract repeats a number before its unit: "two (2) calendar years".
            rf"(?:(?: ?\(\d+\))?[{_SPACES}-]?(?:{words.link} ?)?"
            rf"(?P<unit>{words.unit}|{words.glued}))?"
            rf"(?:{gap}(?P<close>[)）]))?",
            case,
        )
        self.reference = regex.compile(rf"(?r){any_of(listed('references'))}\.? ?", case)
        self.in_a_sentence = regex.compile(rf"(?r)(?:{any_of(listed('function_words'))}|:) ", case)
        self.ordinal = regex.compile(any_of(listed("ordinal_endings")))
        self.phrases = {
            phrase.lower(): (meant[0], each.code)
            for each in tried_for(language)
            for phrase, meant in each.table("phrases").items()
        }
        self.phrase = regex.compile(any_of(self.phrases), case)


_grammar = cache(_Grammar)


def numbers_in(
    text: str, conventions: Conventions = UNKNOWN, given: Measure = UNSAID
) -> list[Figure]:
    """`given` is what a cell's headers and notes say that it is in."""
    reader = _Reader(text, conventions, given)
    found = list(_joined(text, reader.in_digits()))
    if regex.search(r"\p{L}", text):
        taken = bytearray(len(text))
        for figure in found:
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
        for figure in reader.in_words():
            if not any(taken[figure.start : figure.end]):
                taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
                found.append(figure)
    return sorted(found, key=lambda figure: figure.start)


class _Reader:
    def __init__(self, text: str, conventions: Conventions, given: Measure) -> None:
        self._text, self._conventions, self._given = text, conventions, given
        self._grammar = _grammar(conventions.language)
        self._dated = {
            n for each in dates_in(text, conventions) for n in range(each.start, each.end)
        }

    def in_digits(self) -> Iterator[Figure]:
        for match in _DIGITS.finditer(self._text):
            if match.start() in self._dated:
                yield from self._parts_of_a_date(match)
            elif len(match["digits"]) <= MOST_DIGITS * (1 if match["digits"].isdigit() else 3):
                yield self._from_digits(match)

    def in_words(self) -> Iterator[Figure]:
        for found in self._grammar.phrase.finditer(self._text):
            if known := self._grammar.phrases.get(found[0].lower()):
                (meant,) = _Reader(known[0], Conventions(known[1], "."), UNSAID).in_digits()
                yield replace(meant, start=found.start(), end=found.end(), whole=found.span())
        for start, end, value, is_ordinal in numbers_spelt(self._text, self._conventions.language):
            last = plain(self._text[start:end].split()[-1])
            scale = self._grammar.words.scales.get(last) if last[3:] else None
            figure = self._measured(Figure(start, end, (value / (scale or 1),)), scale)[0]
            is_a_part = is_ordinal or start in self._dated
            yield replace(figure, role="reference", own=UNSAID) if is_a_part else figure

    def _parts_of_a_date(self, match: regex.Match[str]) -> Iterator[Figure]:
        for part in regex.compile(r"\d+").finditer(self._text, *match.span()):
            role = "year" if int(part[0]) in _YEARS else "reference"
            yield Figure(*part.span(), (float(part[0]),), role=role, whole=part.span())  # type: ignore[arg-type]

    def _from_digits(self, match: regex.Match[str]) -> Figure:
        figure, before, after = self._measured(Figure(*match.span("digits"), ()), end=match.end())
        figure = self._signed(self._valued(figure, match), before, after)
        if figure.own == UNSAID or regex.match("[年년]", self._text[match.end() : match.end() + 1]):
            return self._with_its_role(figure, match)
        return figure

    def _measured(
        self, figure: Figure, scale: float | None = None, end: int | None = None
    ) -> tuple[Figure, regex.Match[str], regex.Match[str]]:
        """With the scale and the unit that stand beside it."""
        text, words = self._text, self._grammar.words
        before = self._grammar.before.match(text, max(figure.start - 24, 0), figure.start)
        after = self._grammar.after.match(text, end or figure.end)
        assert before and after
        named = before["unit"] or after["unit"]
        unit, end = words.unit_of(named) if named else None, end or figure.end
        for word in after.captures("scale"):
            scale, end = (scale or 1) * words.scales[plain(word)], after.end("scale")
        last = after.end("unit") if after["unit"] and not before["unit"] else end
        if short := after["short"] or before["short"]:
            # "$5m" is money and "5 m" a length, but a bare "5m" may be either.
            is_glued = after.start("short") == end
            if (unit and unit.kind == MONEY) or (is_glued and short in ("k", "K", "M", "B")):
                scale, end = words.scales[short.lower()], max(end, after.end("short"))
            elif unit := words.units.get(short.lower()):
                end = after.end("short") if is_glued else end
            last = max(last, after.end("short")) if unit or scale else end
        first = before.start("unit") if before["unit"] else figure.start
        first = before.start("short") if before["short"] else first
        own, whole = Measure(scale, unit), (first, max(last, end))
        return replace(figure, end=end, own=own, given=self._given, whole=whole), before, after

    def _valued(self, figure: Figure, match: regex.Match[str]) -> Figure:
        digits, gap, decimals = match["digits"], match["gap"], (match["decimals"] or "")[1:]
        whole = digits.removesuffix(match["decimals"] or "").replace(gap or "_", "")
        readings = [float(f"{whole or 0}.{decimals}0{match['power'] or ''}")]
        step, others = 10.0 ** -len(decimals), []
        if gap in (".", ",") and digits.count(gap) == 1 and not decimals:
            marks = self._may_be_decimal(gap, figure.unit)
            readings = [readings[0] / (1000 if is_decimal else 1) for is_decimal in marks]
            step = 0.001 if marks[0] else 1
        elif gap == " " and not (figure.whole[0] < figure.start or self._is_in_a_sentence(figure)):
            # Or they are the cells of a row, which nothing but spaces divides.
            parts = digits.replace(",", ".").split()
            others = [float(each) for each in parts] if not (figure.unit and decimals) else []
        if (
            regex.fullmatch(r"[\d.,]+mm?", self._text[figure.start : figure.end])
            and not figure.own.scale
        ):
            others.append(exact(readings[0] * 1e6))
        if not (figure.own.scale or self._given.scale):
            others += [exact(readings[0] * scale) for scale in self._conventions.scales]
        return replace(figure, readings=tuple(readings), step=step, others=tuple(others))

    def _may_be_decimal(self, mark: str, unit: Unit | None) -> tuple[bool, ...]:
        """Of the one mark in 2.400 or 2,400. Both answers, where nothing settles it."""
        language, shown = self._conventions[:2]
        if shown:
            return (mark == shown,)
        known = languages().get(language or "")
        usual = "." if language == ENGLISH else known and known.decimal_mark
        if mark == "." and unit and unit.currency in ("$", "USD", "GBP") and usual != ",":
            usual, unit = "." if language in (ENGLISH, None) else None, None
        if mark == usual:  # Money has no three decimals.
            return (True, False) if unit and unit.kind == MONEY else (True,)
        if usual or (mark, language) in ((",", None), (".", "es")):
            return (False,)
        return (mark == ".", mark != ".")

    def _signed(self, figure: Figure, before: regex.Match[str], after: regex.Match[str]) -> Figure:
        text, (first, last) = self._text, figure.whole
        opposite = replace(
            figure,
            readings=tuple(-each for each in figure.readings),
            others=tuple(-each for each in figure.others),
        )
        if minus := before["minus"]:
            start = before.start("minus")
            # A dash before a number may also be only a dash.
            others = opposite.others + figure.values * (minus == "–")
            return replace(opposite, start=start, others=others, whole=(min(first, start), last))
        if after["minus"] and (figure.step < 1 or _CELL_END.match(text, after.end())):
            return replace(opposite, whole=(first, max(last, after.end("minus"))))
        if not ((before["open"] or before["inner"]) and after["close"]):
            return figure
        # Brackets show a loss in accounts, but an aside in a sentence.
        opening = before.start("open") if before["open"] else before.start("inner")
        whole = min(first, opening), max(last, after.ends("close")[0])
        is_alone = _CELL_START.match(text, 0, opening) and _CELL_END.match(text, whole[1])
        is_marked = (before["unit"] and before["inner"]) or text[whole[1] - 2 : whole[1]] == ")%"
        if figure.own == UNSAID and regex.fullmatch(
            r"(?:19|20)\d\d", text[figure.start : figure.end]
        ):
            return figure
        if is_marked or is_alone:
            return replace(opposite, whole=whole)
        if self._grammar.in_a_sentence.match(text, 0, opening) and text[whole[1] :][:2] != " a":
            return replace(opposite, whole=whole, others=figure.values)
        return replace(figure, others=figure.others + opposite.values)

    def _is_in_a_sentence(self, figure: Figure) -> bool:
        return bool(self._grammar.in_a_sentence.match(self._text, 0, figure.start))

    def _with_its_role(self, figure: Figure, match: regex.Match[str]) -> Figure:
        text, digits = self._text, match["digits"]
        if self._grammar.reference.match(text, 0, figure.start) and not match["gap"]:
            return replace(figure, role="reference", own=UNSAID)
        if not digits.isdigit():
            return figure
        if self._grammar.ordinal.match(text, figure.end):
            return replace(figure, role="reference")
        if len(digits) == 4 and int(digits) in _YEARS and not self._given.scale:
            return replace(figure, role="year", own=UNSAID)
        earlier = regex.fullmatch(
            r"((?:19|20)\d\d)[/–-]", text[max(figure.start - 5, 0) : figure.start]
        )
        if earlier and len(digits) == 2 and digits > earlier[1][2:]:  # The end of 2020/24.
            return replace(figure, role="year", others=(float(earlier[1][:2] + digits),))
        return figure


def _joined(text: str, figures: Iterator[Figure]) -> Iterator[Figure]:
    """ "1亿2500万" and "2 crore 50 lakh" are one figure each."""
    last = None
    for figure in figures:
        if last and _goes_on(text, last, figure):
            scale = figure.own.scale
            total = exact((abs(last.value) + figure.value) / (scale or 1))
            own = Measure(scale, last.own.unit or figure.own.unit)
            whole = last.whole[0], figure.whole[1]
            signed = total if last.value > 0 else -total
            last = replace(figure, start=last.start, readings=(signed,), own=own, whole=whole)
            continue
        if last:
            yield last
        last = figure
    if last:
        yield last


def _goes_on(text: str, figure: Figure, following: Figure) -> bool:
    between = text[figure.end : following.start]
    is_joined = between == "" or (between == " " and bool(following.own.scale))
    return is_joined and 0 < following.value < (figure.own.scale or 0) and figure.step == 1
