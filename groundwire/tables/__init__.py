"""One question for each row of a table, or one row for each file."""

from groundwire.tables.fill import extract_table, fill_table
from groundwire.tables.finished import FilledTable

__all__ = ["FilledTable", "extract_table", "fill_table"]
