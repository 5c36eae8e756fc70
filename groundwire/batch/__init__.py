"""One question for each row of a table."""

from groundwire.batch.fill import FilledTable, fill_table

__all__ = ["FilledTable", "fill_table"]
