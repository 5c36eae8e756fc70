"""What each row asks, and of which documents."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from groundwire.batch.progress import progress_of
from groundwire.batch.template import Template
from groundwire.errors import InputError
from groundwire.files.documents import Place, find_documents
from groundwire.files.tables import Row, Table, as_text, read_table, table_of
from groundwire.runtime.events import warn
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS
from groundwire.text import encodable
from groundwire.views.report import is_report

FILE_COLUMN = "file"


@dataclass(frozen=True)
class Request:
    """Rows with one `key` share an answer. It changes when a row's documents do."""

    key: str
    question: str | None
    docs: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Work:
    """Each row's request, or why it has none. The cells in `naming` tell one row from another."""

    table: Table
    naming: list[str]
    requests: list[Request | InputError]


def is_per_row(docs: object) -> bool:
    """A folder that exists may have braces in its name."""
    text = str(docs) if isinstance(docs, str | Path) else ""
    return bool(re.search(r"\{.+\}", text)) and not Path(text).exists()


def table_work(
    given: Any, question: str, docs: str | None, output: Path | None, encoding: str | None
) -> Work:
    asking = Template(question, needs_a_cell=not docs)
    finding = Template(os.path.expanduser(docs or ""), needs_a_cell=bool(docs))  # noqa: PTH111
    required = [*asking.required, *finding.required]
    if isinstance(given, str | os.PathLike):
        table = read_table(Path(given), required, encoding)
    else:
        table = table_of(given, required)
    asked, named = asking.columns(table), finding.columns(table)
    digest = cache(partial(_digest, output=output))

    def request(row: Row) -> Request | InputError:
        try:
            text = asking.fill(row, asked)
            if len(text) > MAX_QUESTION_CHARACTERS:
                raise InputError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters.")
            files = _own_files(finding, row, named, output) if docs else []
        except InputError as error:
            return error
        return Request("\n".join([text, *map(digest, files)]), text, tuple(files))

    naming = list(dict.fromkeys([*named.values(), *asked.values()]))
    return Work(table, naming, list(map(request, table.rows)))


def file_work(places: Sequence[Place], question: str | None, output: Path | None) -> Work:
    found, named = find_documents(places), {Path(place).resolve() for place in places}
    files = _without_ours(found.paths, output)
    if tables := [file for file in files if _was_filled(file) and file not in named]:
        files = sorted(set(files) - set(tables), key=str)
        warn(
            f"Tables that Groundwire filled are passed over: {len(tables)}, such as "
            f"{_name(tables[0], output)}. To read one, name it."
        )
    if not files:
        raise InputError(" ".join(["There is no document to read.", *found.warnings]))
    for warning in found.warnings:
        warn(warning)
    table = Table("The table", [FILE_COLUMN], [{FILE_COLUMN: _name(f, output)} for f in files])
    return Work(table, [FILE_COLUMN], [Request(_digest(f, output), question, (f,)) for f in files])


def _own_files(
    template: Template, row: Row, columns: dict[str, str], output: Path | None
) -> list[Path]:
    """A cell is only text: with neither `*` nor `..` can it reach the documents of other rows."""
    for cell in filter(None, (as_text(row[column]) for column in columns.values())):
        climbs = ".." in Path(cell).parts and not template.text.startswith("{")
        if climbs or Path(cell).name in ("", ".."):
            raise InputError(f"{cell!r} leads away from the row's own documents.")
    place = template.fill(row, columns)
    if not os.path.exists(place):  # noqa: PTH110 - Path raises for a name that is too long.
        if not re.search(r"[*?[]", re.sub(r"\{.*?\}", "", template.text)):
            raise InputError(f"{place} does not exist.")
        place = template.fill(row, columns, glob.escape)
    files = _without_ours(find_documents(place).paths, output)
    if not files:
        raise InputError(f"There is no document to read at {place}.")
    return files


def _without_ours(files: list[Path], output: Path | None) -> list[Path]:
    """The table may lie among the documents, with its evidence, earlier copies and reports."""
    files = [file for file in files if not is_report(file)]
    if output is None:
        return files
    stem, suffix = re.escape(str(output.resolve().with_suffix(""))), re.escape(output.suffix)
    ours = re.compile(rf"{stem}(\.earlier-\d+)?(\.evidence)?{suffix}")
    return [file for file in files if not ours.fullmatch(str(file))]


def _was_filled(file: Path) -> bool:
    table = file.with_stem(file.stem.removesuffix(".evidence") or file.stem)
    return os.path.exists(progress_of(table))  # noqa: PTH110


def _name(file: Path, output: Path | None) -> str:
    """As seen from the table, so that it is the same wherever the command is given."""
    folder = output.resolve().parent if output else Path.cwd()
    near = file.parts[:2] == folder.parts[:2]
    return encodable(Path(os.path.relpath(file, folder) if near else file).as_posix())


def _digest(file: Path, output: Path | None) -> str:
    """Of the content, so that a copy or a checkout costs nothing."""
    try:
        digest = _sha(file) if file.is_file() else ""
    except OSError:  # Its row fails with the cause, once it is read.
        digest = ""
    return f"{_name(file, output)} {digest}"


def _sha(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:24]
