"""The values that a line offers, each with the words that say what it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from typing import Literal

import regex

from groundwire.documents.model import Cell
from groundwire.language.dates import Date
from groundwire.language.figures import Figure
from groundwire.language.identify import may_be_english
from groundwire.language.labels import NUMBER, is_a_title, kind_of, terms_of
from groundwire.language.lexicon import ENGLISH, any_of, listed, pattern_of
from groundwire.language.periods import Period, periods_in
from groundwire.language.proper_names import has_legal_form
from groundwire.language.units import scale_in_words
from groundwire.schemas.places import Span
from groundwire.verification.evidence import Line
from groundwire.verification.mentions import Mention, Quantity, overlaps

Origin = Literal["cell", "line", "sentence", "english", "definition", "form", "letterhead"]
"""Where its label comes from. A `form` says by itself what it is, as a mail address does.
An `english` sentence is left to the reader, and its entries count only where that finds nothing."""

_LONGEST_LABEL, _LONGEST_VALUE = 60, 200
# "From 55 to 70" has no one value, but a field may ask for either end.
_ENDS = "start minimum", "end maximum"
_WORDY = regex.compile(r"\p{L}{2}|\p{Han}")
_HEADING = regex.compile(r"\D*\p{L}{3}\.|\d\d?\.(?:\d\.?)?")
_YEAR_LIKE = regex.compile(r"\d\d|年")
_PART = regex.compile(r"[^;]+")
_NAMED = regex.compile(r"(?P<label>\p{L}[\p{L} .]{1,30}?) ?[:：] ?(?=\w)")
_TITLED = regex.compile(
    r"(?i)(?P<title>\p{L}+(?: \p{L}{3,})?) (?:(?:n[or°º]\.?|#) ?)?"
    r"(?P<code>(?=[\p{L}/-]*\d{3})[\w/-]{5,})"
)
_SENTENCE = regex.compile(r"(?:\b\p{Ll}{2,} .*){3}| \p{Ll}{2,}\b.*(?<!\.\p{Lu})[.!?]$|\p{Han}.*。")
_IN_A_CODE = regex.compile(r"(?<=[\p{Latin}\d#][-/:_]?|\p{Latin}-)")
_CODE_GOES_ON = regex.compile(r"[-/:]\d|\p{Latin}+\d")
_CLAUSE = regex.compile(r"(?r)(?:[^,;，；。:：]|(?<=\d),)*[:： ]*")
_FORMS = {
    "email": regex.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "phone": regex.compile(r"\+\d[\d ().-]{7,}\d|\(?\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b"),
    "website": regex.compile(r"(?:https?://|www\.)[^\s|<>()]*[\w/]"),
    "IBAN": regex.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b"),
}


@dataclass(frozen=True, eq=False)
class Entry:
    mention: Mention
    label: str
    origin: Origin
    quantity: Quantity | None = None
    """None for words."""
    cell: Cell | None = None
    column: str = ""
    groups: str = ""
    """The outer headers of its row."""
    beside: str = ""
    """What else its row says."""
    is_whole: bool = True
    """False for a figure or a date that is only a part of its cell."""
    domains: frozenset[str] = frozenset()
    """For a letterhead: the names in its document's web and mail addresses."""
    meant: str = ""
    """What its words stand for, as "€" does for EUR."""

    @property
    def line(self) -> Line:
        return self.mention.line

    @cached_property
    def periods(self) -> list[Period]:
        """Those that its nearest header with any names."""
        notes = [note.text for note in self.cell.notes[:1]] if self.cell else []
        headers = self.column, f"{self.groups}; {self.label}", self.beside, *notes
        texts = (each for each in headers if _YEAR_LIKE.search(each))
        return next(filter(None, (periods_in(each, self.line.conventions) for each in texts)), [])

    @property
    def wording(self) -> str:
        """As text. A figure has the scale that its table gives it."""
        figure, text = self.quantity, self.meant or self.mention.text.removeprefix("#").strip()
        if isinstance(figure, Figure) and figure.scale > 1 and not figure.own.scale:
            return f"{text} {scale_in_words(figure.scale, self.line.conventions.language)}"
        return text

    @property
    def statement(self) -> str:
        """With its headers, so that it can be understood alone."""
        headers = filter(None, (self.groups, self.label, self.column))
        return f"{', '.join(each.strip(' :') for each in headers)}: {self.wording}"

    @cached_property
    def identity(self) -> object:
        """The same for entries that give the same value."""
        if isinstance(self.quantity, Figure):
            return self.quantity.values[0]
        if self.quantity:
            return self.quantity.readings
        return self.meant or regex.sub(r"\W", "", self.mention.text).casefold()


def entries_of(line: Line, before: Line | None) -> list[Entry]:
    found = list(_in_cells(line)) if line.cells else []
    if not line.cells:
        found += _in_a_sentence(line) if is_a_sentence(line.text) else _loose(line, before)
    is_a_sum = len(line.cells) == 1 and line.cells[0].row_headers
    if line.cells and (is_a_sum or not line.cells[0].column_headers):
        found += _in_its_label(line)
    for name, form in _FORMS.items():
        places = (each.span() for each in form.finditer(line.text))
        found += [Entry(Mention(line, *place), name, "form") for place in places]
    return found


def currencies_in(line: Line) -> Iterator[Entry]:
    """That of each amount. A dollar sign does not say which dollar, and stays a sign."""
    for figure in line.numbers:
        if (unit := figure.own.unit) and unit.currency:
            yield Entry(words_of(line, figure), "currency", "form", meant=unit.currency)


def is_a_sentence(text: str) -> bool:
    return bool(_SENTENCE.search(text[:300]))


def is_denied(words: Mention) -> bool:
    """Outside English, by the words that lead up to it."""
    clause = _CLAUSE.match(words.line.text, 0, words.start)
    return bool(clause and pattern_of("denying").search(clause[0]))


def quantities_in(line: Line, span: Span) -> list[Quantity]:
    """Its dates and the figures that are no part of a date or of a code."""
    dates = [each for each in line.dates if span.start <= each.start < span.end]
    figures = [
        each
        for each in line.numbers
        if span.start <= each.start < span.end
        and not overlaps(each, dates)
        and not _IN_A_CODE.match(line.text, min(each.whole[0], each.start))
        and not _CODE_GOES_ON.match(line.text, each.end)
        and each.role != "reference"
    ]
    return sorted(
        [*(each for each in dates if not each.is_a_time), *figures], key=lambda e: e.start
    )


def words_of(line: Line, quantity: Quantity) -> Mention:
    place = quantity.whole if isinstance(quantity, Figure) else (quantity.start, quantity.end)
    return Mention(line, *place)


def _in_cells(line: Line) -> Iterator[Entry]:
    left = ""
    for cell, place in zip(line.cells, line.places, strict=True):
        if cell.ticked is False:
            continue
        *groups, own = [header.text for header in cell.row_headers] or [""]
        # "Age group: 90" has its value, and labels no other.
        if left and (left.endswith((":", "：")) or not own or _NAMED.match(own)):
            groups, own = [*groups, own], left
        own = "" if _NAMED.match(own) and cell.table else own
        others = (each.text for each in line.cells if each is not cell and each.table)
        beside = "; ".join(each for each in others if each != own and _is_telling(each))
        column = " ".join(header.text for header in cell.column_headers)
        whole = Entry(
            Mention(line, *place), own, "cell", None, cell, column, " ".join(groups), beside
        )
        found = list(_in_a_part(whole))
        yield from found
        if cell.table and not any(each.quantity for each in found if each.is_whole):
            left = cell.text if _WORDY.search(cell.text) else left


def _in_its_label(line: Line) -> Iterator[Entry]:
    """A date that was taken for a label, or the rate in "VAT 19%: 7.60"."""
    for each in quantities_in(line, Span(0, line.places[0].start)):
        words = words_of(line, each)
        if isinstance(each, Date):
            yield Entry(words, "date", "form", each)
        elif each.kind == "percentage":
            yield Entry(words, f"{line.text[: words.start]} rate", "line", each)


def _is_telling(cell: str) -> bool:
    return bool(_WORDY.search(cell) or regex.fullmatch(r"(?:19|20)\d\d", cell))


def _loose(line: Line, before: Line | None) -> Iterator[Entry]:
    """A line that is no sentence has its label at its start, or else in the line above."""
    above = before.text if before and not before.cells else ""
    label = above if len(above) < _LONGEST_LABEL and not regex.search(r"\d|\.$", above) else ""
    # In a contract, what follows a heading is a clause's number or the next heading.
    if _HEADING.fullmatch(line.text) and not has_legal_form(line.text):
        return
    for number, part in enumerate(_PART.finditer(line.text)):
        place = Span(*part.span()).stripped(line.text)
        found = _in_a_part(Entry(Mention(line, *place), label, "line"))
        yield from (e for e in found if e.quantity or not number or e.label != label)
        label = part[0] if _WORDY.search(part[0]) else label


def _in_a_part(whole: Entry) -> Iterator[Entry]:
    """A cell's text is a value, unless it is just a figure. So is each figure that it has."""
    line, start, end = whole.mention
    found = [(each, words_of(line, each)) for each in quantities_in(line, Span(start, end))]
    label, done = whole.label, start
    between = line.text[found[0][1].end : found[1][1].start] if len(found) == 2 else ""
    ends = iter(_ENDS if pattern_of("until").fullmatch(between.strip()) else ())
    for quantity, words in found:
        lead, end_named = line.text[done : words.start], next(ends, "")
        if _is_a_label(lead) and end_named != _ENDS[1]:
            label = lead[-_LONGEST_LABEL:]
        rest = line.text[start : words.start] + line.text[words.end : end]
        is_whole = not regex.search(r"\w{2}", rest)
        part = replace(whole, mention=words, quantity=quantity, label=label, is_whole=is_whole)
        if label != whole.label and whole.cell:
            part = replace(part, groups=f"{whole.groups} {whole.label}")
        if label or whole.column:
            yield replace(part, label=f"{label} {end_named}") if end_named else part
        said = terms_of(f"{label}; {whole.column}")
        if isinstance(quantity, Date) and all(kind_of(term.concept) != "date" for term in said):
            yield replace(part, label="date", origin="form", column="", groups=label)
        if is_whole:
            return
        done = words.end
    if (whole.label or whole.column) and end - start <= _LONGEST_VALUE:
        yield whole
    if own := _with_its_own_label(whole):
        label, value = own
        yield replace(whole, mention=Mention(line, *value), label=label, origin="line", column="")


def _with_its_own_label(whole: Entry) -> tuple[str, Span] | None:
    """As "Age group: 90", "Invoice R-41" and "Order no 17" have."""
    line, start, end = whole.mention
    if named := _NAMED.match(line.text, start, end):
        return named["label"], Span(named.end(), end)
    if (titled := _TITLED.match(line.text, start, end)) and is_a_title(titled["title"]):
        return f"{titled['title']} no", Span(*titled.span("code"))
    # With no colon, only a known label shows where it ends.
    terms = terms_of(whole.mention.text[:_LONGEST_LABEL])
    concept = terms[0].concept if terms and terms[0].start == 0 else None
    lead = [*takewhile(lambda term: term.concept == concept, terms)]
    is_known = kind_of(concept) == "code" or (kind_of(concept) == "name" and len(lead) > 1)
    if not is_known or concept == NUMBER or whole.cell or "_" in whole.mention.text:
        return None
    value = Span(start + lead[-1].end, end).stripped(line.text, " .:：#°º")
    return (line.text[start : value.start], value) if value.of(line.text) else None


def _is_a_label(words: str) -> bool:
    """A unit or a stray letter is none."""
    return any(term.concept or term.is_a_word for term in terms_of(words))


def _in_a_sentence(line: Line) -> Iterator[Entry]:
    """The words that lead up to a figure are its label."""
    is_english = may_be_english(line.text) and line.conventions.language in (ENGLISH, None)
    found = quantities_in(line, Span(0, len(line.text)))
    done = 0
    for quantity in found:
        words = words_of(line, quantity)
        if isinstance(quantity, Figure) and quantity.role:
            continue
        clause = _CLAUSE.match(line.text, done, words.start)
        lead, rest = clause[0] if clause else "", line.text[: words.start] + line.text[words.end :]
        if not is_english and not is_denied(words):
            after = regex.match(r"(?: ?\p{L}+){0,2}", line.text[words.end : words.end + 24])
            label = f"{lead[-_LONGEST_LABEL:]} {after[0] if after else ''}"
            yield Entry(words, label, "sentence", quantity, beside=rest, is_whole=False)
        elif is_english and (stated := _stating().fullmatch(lead)):
            yield Entry(words, stated[1], "english", quantity, beside=rest, is_whole=False)
        done = words.end


@cache
def _stating() -> regex.Pattern[str]:
    return regex.compile(rf"(.*) {any_of(listed('stating'))} ")
