"""A PDF, page by page, from where its words stand."""

import re
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from groundwire.documents.model import Gap
from groundwire.documents.parts import PICTURE_LINE, File, Page, Paragraph, Part, Title
from groundwire.documents.pdf.charts import has_pictures
from groundwire.documents.pdf.direction import runs_backward
from groundwire.documents.pdf.forms import entries
from groundwire.documents.pdf.frames import boxed, page_frame, picture_frame
from groundwire.documents.pdf.layout import Layout, paragraph_of, run_on
from groundwire.documents.pdf.looks import OUTLINES
from groundwire.documents.pdf.margins import Margins, Sheet
from groundwire.documents.pdf.ocr import recognised
from groundwire.documents.pdf.ruled import parted
from groundwire.documents.pdf.rules import lattices
from groundwire.documents.pdf.sight import Sight
from groundwire.documents.pdf.spans import Word, lines_of, mirrored, spans_of
from groundwire.documents.pdf.text_layer import words_by_direction
from groundwire.documents.pdf.ticks import with_ticks
from groundwire.documents.pdf.turns import PDFIUM
from groundwire.documents.unseen import warn_of_unseen
from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.runtime.threads import checkpoint

MAX_PAGES = 20_000
MAX_OCR_PAGES = 200

_FIRST_PAGES = 10  # These go before any file's later pages, so that a short file never waits long.
_PAGES_AT_ONCE = 32  # Enough to tell what repeats.
_FEW_CHARACTERS = 120  # A scan may carry a stamp or a number as text.
_OCR_PIXELS = 2000
_OTHER_OCR = "Run OCR on the file: Groundwire's own reads Latin letters, Chinese and Japanese"
_XFA = "is an XFA form, whose content only Adobe Reader shows. Print it to a PDF from there."
_UNREADABLE = re.compile(r"[\x01-\x1f\ue000-\uf8ff\ufffd]")


def read(file: File, ocr: bool = True) -> Iterator[Part]:
    with closing(_Pdf(file, ocr and bool(find_spec("rapidocr")))) as pdf:
        yield Title(pdf.title)
        held: list[Part] = []
        for number, parts in _pages(pdf):
            _move_broken_word(held, parts)
            yield from held
            held = [Page(number), *parts]
        yield from held
    if pdf.has_xfa and not pdf.has_entries:
        yield Gap(f"Any values in {file.place} are not read. It {_XFA}")
    if pdf.left_out:
        warn_of_unseen(file.place)
    if pdf.recognised:
        warn(f"OCR read {_named(pdf.recognised)} of {file.place}, and may have made mistakes.")
    if pdf.unread and not file.pictures:
        cure = _OTHER_OCR if find_spec("rapidocr") else "Install groundwire[ocr]"
        place = f"{_named(pdf.unread)} of {file.place}"
        yield Gap(f"A scan or a picture is not read, on {place}. {cure}.", tuple(pdf.unread))


def _pages(pdf: "_Pdf") -> Iterator[tuple[int, list[Part]]]:
    margins, layout = Margins(pdf.length), Layout()
    for start in range(0, pdf.length, _PAGES_AT_ONCE):
        batch = [pdf.page(n + 1) for n in range(start, min(start + _PAGES_AT_ONCE, pdf.length))]
        for sheet, _ in batch:
            margins.note(sheet)
            layout.note(sheet.lines)
        for sheet, asides in batch:
            checkpoint()
            if sheet.number in pdf.pictured:
                asides.append(Paragraph(PICTURE_LINE.format(sheet.number)))
            yield sheet.number, [*layout.parts(margins.body(sheet), sheet.lattices), *asides]


def _move_broken_word(page: list[Part], following: list[Part]) -> None:
    """A word that is cut at the foot of a page belongs to the page where it starts."""
    match page[-1:], following[:1]:
        case [Paragraph(cut) as last], [Paragraph(text, words)] if cut.endswith("-"):
            end, _, rest = text.partition(" ")
            if whole := run_on(last, Paragraph(end)):
                page[-1], following[0] = whole, Paragraph(rest, words[1:])


def _named(pages: list[int]) -> str:
    runs = (
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    )
    spelled = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return (
        f"page{'s' * (len(pages) > 1)} {', '.join(spelled[:30])}{' and more' * (len(spelled) > 30)}"
    )


class _Pdf:
    def __init__(self, file: File, ocr: bool) -> None:
        self._ocr, self._pictures = ocr, file.pictures
        self.pictured: set[int] = set()
        self.recognised: list[int] = []
        self.unread: list[int] = []
        self.left_out = self.has_entries = False
        with PDFIUM.turn():
            try:
                self._pdf = pypdfium2.PdfDocument(file.content)
            except pypdfium2.PdfiumError as error:
                if error.err_code == pdfium.FPDF_ERR_PASSWORD:
                    raise InputError(
                        f"{file.place} needs a password. Save a copy without one."
                    ) from None
                raise InputError(f"{file.place} cannot be read as a PDF: {error}") from None
            kind = self._pdf.get_formtype()
            self.has_xfa = kind == pdfium.FORMTYPE_XFA_FOREGROUND
            if kind == pdfium.FORMTYPE_XFA_FULL:  # Its pages hold only a note that says so.
                self.close()
                raise InputError(f"{file.place} {_XFA}")
            self._pdf.init_forms()
            self.length = len(self._pdf)
            self.title = _title(self._pdf)
        if self.length > MAX_PAGES:
            self.close()
            raise OverflowError(f"it has over {MAX_PAGES:,} pages")

    def close(self) -> None:
        with PDFIUM.turn(stoppable=False):
            self._pdf.close()

    def page(self, number: int) -> tuple[Sheet, list[Paragraph]]:
        """Its lines, and apart from them the text that runs in other directions."""
        checkpoint()
        picture = None
        with (
            PDFIUM.turn(long_job=number > _FIRST_PAGES),
            closing(self._pdf[number - 1]) as page,
            closing(Sight(page)) as sight,
        ):
            (degrees, words), *others = words_by_direction(sight.layers) or [(0, [])]
            ruled = lattices(sight.drawing.paths, degrees)
            words = with_ticks(parted(words, ruled), sight.drawing.paths, ruled, page, degrees)
            words = boxed(words, page_frame(page, degrees))
            others += ((way, _once(some)) for way, some in words_by_direction(sight.marks))
            turned = [boxed(some, page_frame(page, way)) for way, some in others]
            values, unseen_entries = entries(page, self._pdf.formenv)
            filled = boxed(_labelled(values, words), page_frame(page, 0))
            self.has_entries |= bool(filled)
            self.left_out |= sight.left_out or unseen_entries
            _, bottom, _, top = page.get_bbox()
            text = "".join(word.text for word in words)
            garbled = len(_UNREADABLE.findall(text)) > len(text) / 2
            needs_ocr = garbled or (len(text) < _FEW_CHARACTERS and is_scan(page, bool(text)))
            if self._pictures and (needs_ocr or has_pictures(sight.drawing, page.get_bbox())):
                self.pictured.add(number)
            if needs_ocr:
                words = [] if garbled else words
                if self._ocr and len(self.recognised) < MAX_OCR_PAGES:
                    scale = _OCR_PIXELS / max(page.get_size())
                    with closing(page.render(scale)) as bitmap:
                        picture = bitmap.to_numpy().copy()
                else:
                    self.unread.append(number)
        if picture is not None:
            seen, turns, whole, slope = recognised(picture, scale)
            self.unread += [] if whole and seen else [number]
            if seen:
                self.recognised.append(number)
                height, width = (picture.shape[(turns + n) % 2] / scale for n in range(2))
                words, turned, filled = boxed(seen, picture_frame(width, height, turns)), [], []
                words = [_levelled(word, slope) for word in words]
                top, bottom, ruled = 0, -height, []
        asides = [paragraph_of(spans_of(each), " ") for each in turned if each]
        spans = spans_of([*words, *filled], backward := runs_backward(text))
        if backward:  # Its first column is on the right.
            spans, ruled = [*map(mirrored, spans)], [lattice.mirrored() for lattice in ruled]
        return Sheet(number, lines_of(spans), -top, -bottom, ruled), asides


def _levelled(word: Word, slope: float) -> Word:
    """Where it would stand had the page not been tilted. Its box stays where it is shown."""
    base, shift = word.base - slope * (word.left + word.right) / 2, slope * word.base
    return word._replace(left=word.left + shift, right=word.right + shift, base=base)


def _once(mark: list[Word]) -> list[Word]:
    """A watermark's tiles are read once."""
    firsts = {word.text: word for word in reversed(mark)}
    return [e for e in mark if firsts[e.text] is e] if len(mark) > 3 * len(firsts) else mark


def _title(pdf: Any) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeError:
        return ""


def _labelled(filled: list[tuple[str, Word]], printed: list[Word]) -> Iterator[Word]:
    """A value joins the line that is printed beside it. With none, it needs its field's name."""
    for name, value in filled:
        beside = [word for word in printed if abs(word.base - value.base) < 0.8 * value.size]
        if beside:
            nearest = min(beside, key=lambda word: abs(word.right - value.left))
            yield value._replace(base=nearest.base, size=nearest.size)
        else:
            yield value._replace(text=f"{name}: {value.text}" if name else value.text)


def is_scan(page: Any, has_text: bool) -> bool:
    width, height = page.get_size()
    covered = drawings = 0
    for each in page.get_objects():
        if each.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = each.get_bounds()
            covered += (
                (right - left) * (top - bottom) if each.level == 0 or has_text else width * height
            )
        drawings += each.type == pdfium.FPDF_PAGEOBJ_PATH
    if has_text:
        return bool(covered > width * height / 2)
    return covered > 0 or drawings > OUTLINES
