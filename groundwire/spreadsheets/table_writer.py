"""Writing tables that a spreadsheet opens safely: whole or not at all, and with text as text."""

import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from groundwire.errors import InputError
from groundwire.runtime.events import warn
from groundwire.spreadsheets import Row, as_text
from groundwire.spreadsheets.workbook_writer import FORMULA, Sheet, encode_workbook

_NEGATIVE_NUMBER = re.compile(r"-[\d.,]+([eE][+-]?\d+)?%?")
_INNER_FORMULA = re.compile(
    r"""([;,\t\r\n])(?: *"*(?==)|"*(?=[+\-@＝＋－＠])(?!-[\d.]+(?:[]\s,;]|$)))"""
)
_ESCAPE = re.compile(r"""^'(?=\s|[=+\-@＝＋－＠])|(?<=[;,\s"])'(?=[=+\-@＝＋－＠])""")
_NEEDS_QUOTES = re.compile(r'[;,\t\r\n"]')


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _ENCODERS:
        raise InputError(f"The name {path} must end in one of {', '.join(_ENCODERS)}.")


def encode_table(path: Path, columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    """The content for a file of this name."""
    return _ENCODERS[path.suffix.lower()](columns, rows)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def replace_file(path: Path, content: bytes) -> None:
    """A kill leaves the old file or the new one, never a part of either."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.draft")
    with writing(path):
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def keep_earlier(why: str, first: Path, *others: Path) -> None:
    """Copy files that belong together: `a.csv` to `a.earlier-1.csv`, `a.csv.x` likewise."""
    for number in count(1):
        stem = f"{first.stem}.earlier-{number}"
        copies = {
            path: path.with_name(stem + path.name.removeprefix(first.stem))
            for path in (first, *others)
        }
        if not any(copy.exists() for copy in copies.values()):
            break
    with writing(first.parent):
        kept = [str(shutil.copy2(path, copy)) for path, copy in copies.items() if path.exists()]
    if kept:
        warn(f"{why} What was there is kept in {', '.join(kept)}.")


def _delimited(columns: Sequence[str], rows: Sequence[Row], separator: str) -> bytes:
    lines = ([row[name] for name in columns] for row in rows)
    text = "".join(
        (separator.join(_inert(cell, separator) for cell in line) or '""') + "\r\n"
        for line in chain([columns], lines)
    )
    # Without the byte order mark, Excel takes UTF-8 for a legacy encoding.
    return text.encode("utf-8-sig", errors="replace")


def _inert(cell: Any, separator: str) -> str:
    """CSV has no types, so an apostrophe is the one way to say that a cell is not a formula."""
    text = cell if isinstance(cell, str) else as_text(cell)
    if FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        text = f"'{text}"
    # A program that splits at another separator sees no quotes either, and so other cells.
    text = _INNER_FORMULA.sub(lambda cut: cut[0] if cut[1] == separator else f"{cut[0]}'", text)
    # Not the csv module, which would quote only for its own separator.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def unescaped(text: str) -> str:
    """Without the apostrophes that keep a cell of a CSV file from being a formula."""
    return _ESCAPE.sub("", text)


def _workbook(columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    return encode_workbook([Sheet("Table", columns, rows)])


def _json_lines(columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    return b"".join(json_line({name: row[name] for name in columns}) for row in rows)


def json_line(data: object) -> bytes:
    # A lone surrogate has no UTF-8 form, and its Python escape is also its JSON escape.
    text = json.dumps(data, ensure_ascii=False, default=as_text)
    return text.encode(errors="backslashreplace") + b"\n"


_ENCODERS: dict[str, Callable[[Sequence[str], Sequence[Row]], bytes]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
}
