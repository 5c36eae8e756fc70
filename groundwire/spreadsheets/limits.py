"""How large a table may be."""

from pathlib import Path

from groundwire.documents.text import MAX_FILE_BYTES
from groundwire.errors import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_UNPACKED_BYTES = 5 * MAX_FILE_BYTES


def check_size(path: Path | str, rows: int, columns: int) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(f"{path} has over {limit:,} {what}. Split it up.")
