"""Lines drawn through text. A redline's "60" and "30" would otherwise read as "6030"."""

import ctypes
from bisect import bisect
from typing import Any

import pypdfium2.raw as pdfium

_THICKEST = 2.0  # In points.


class Strikes:
    def __init__(self, page: Any) -> None:
        self._rules: list[tuple[float, float, float]] = []
        left, bottom, right, top = bounds = [ctypes.c_float() for _ in range(4)]
        after_text = None
        for number in range(pdfium.FPDFPage_CountObjects(page)):
            drawn = pdfium.FPDFPage_GetObject(page, number)
            kind = pdfium.FPDFPageObj_GetType(drawn)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                after_text = drawn
            # A strike is drawn just after its text, and ends with it. A table's rule is neither.
            elif kind == pdfium.FPDF_PAGEOBJ_PATH and after_text is not None:
                pdfium.FPDFPageObj_GetBounds(drawn, *bounds)
                rule = -(top.value + bottom.value) / 2, left.value, right.value
                if not top.value - bottom.value < _THICKEST < right.value - left.value:
                    after_text = None
                    continue
                pdfium.FPDFPageObj_GetBounds(after_text, *bounds)
                through = 0.3 < (-rule[0] - bottom.value) / (top.value - bottom.value or 1) < 0.9
                if through and abs(right.value - rule[2]) < 6:
                    self._rules.append(rule)
        self._rules.sort()

    def __bool__(self) -> bool:
        return bool(self._rules)

    def across(
        self, left: float, right: float, base: float, size: float
    ) -> list[tuple[float, float]]:
        """Where those through a word start and end."""
        high, low = (bisect(self._rules, (base - share * size,)) for share in (0.4, 0.14))
        return [
            (start, end) for _, start, end in self._rules[high:low] if start < right and left < end
        ]
