"""What was filled in on a page, or typed over it."""

import ctypes
import logging
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from groundwire.documents.pdf.drawing import (
    Rectangle,
    annotations,
    core,
    is_shown,
    rectangle_of,
    thickness,
)
from groundwire.documents.pdf.ink import View
from groundwire.documents.pdf.spans import Word
from groundwire.documents.unseen import TINY_POINTS

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_PASSWORD = 1 << 13
_FIELD_SIZE = 11.0
_EMPTY_BOX = "☐"
_SIZE = re.compile(r"\s(\d*\.?\d+)\s+Tf")
_PALE = re.compile(r"(?<![\d.])(?:(?:1\.?0*|0?\.9\d*)\s+){1,3}r?g\b|(?:0\s+){4}k\b")


class Entries(NamedTuple):
    values: list[tuple[str, Word]]  # Each with its field's name.
    left_out: bool


# It advises rebuilding pypdfium2 with XFA, which would not help: our own message says what does.
logging.getLogger("pypdfium2._helpers.document").addFilter(
    lambda record: "XFA" not in str(record.msg)
)


def entries(page: Any, form: Any) -> Entries:
    values, left_out = [], False
    for note in annotations(page):
        name, text = _entry(note, form)
        if not text.strip():
            continue
        left, bottom, right, top = box = rectangle_of(note)
        if not _is_seen(page, note, box):
            left_out |= text != _EMPTY_BOX
            continue
        base = -top + min((top - bottom) * 0.72, 16)
        right = min(right, left + len(text) * _FIELD_SIZE / 2)
        values.append((name, Word(" ".join(text.split()), left, right, base, _FIELD_SIZE)))
    return Entries(values, left_out)


def _is_seen(page: Any, note: Any, box: Rectangle) -> bool:
    frame = page.get_bbox()
    on_page: Any = (*map(max, box[:2], frame[:2]), *map(min, box[2:], frame[2:]))
    if not is_shown(note) or thickness(on_page) <= TINY_POINTS:
        return False
    # The appearance is a few operators, such as "/Helv 12 Tf 0 g". A size of 0 is automatic.
    appearance = _string(pdfium.FPDFAnnot_GetStringValue, note, b"DA")
    if (size := _SIZE.search(appearance)) and 0 < float(size[1]) <= TINY_POINTS:
        return False
    if not _PALE.search(appearance) and not pdfium.FPDFAnnot_HasKey(note, b"OC"):
        return True
    view = View(page, [box])
    return view.has_print(view.drawn(), core(box))


def _entry(note: Any, form: Any) -> tuple[str, str]:
    kind = pdfium.FPDFAnnot_GetSubtype(note)
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        return "", _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
    if kind != pdfium.FPDF_ANNOT_WIDGET:
        return "", ""
    if not form or (field := pdfium.FPDFAnnot_GetFormFieldType(form, note)) < 0:
        name, text = (_string(pdfium.FPDFAnnot_GetStringValue, note, key) for key in (b"T", b"V"))
        return name, text  # Merging files often loses the form's list of its fields.
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, note)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, note)
    if field in _TICKED:
        return name, "☒" if pdfium.FPDFAnnot_IsChecked(form, note) else _EMPTY_BOX
    if pdfium.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return "", ""
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, note))
    chosen = (n for n in options if pdfium.FPDFAnnot_IsOptionSelected(form, note, n))
    labels = ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, note, n) for n in chosen)
    return name, labels or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, note)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw[:size].decode("utf-16-le", "replace").rstrip("\x00")
