"""What a cell's figure counts in, as its headers and its table's notes say."""

from groundwire.documents.model import Cell
from groundwire.language.units import Measure, measure_under


def measure_of(cell: Cell, language: str | None = None) -> Measure:
    """For `numbers_in`, where a figure's own scale or unit goes before it."""
    headers = [label.text for label in (*cell.column_headers, *cell.row_headers)]
    return measure_under(headers, [note.text for note in cell.notes], language)
