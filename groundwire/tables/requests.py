"""What each row asks, and of which documents."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from groundwire.documents.reading import Place, files_in, find_documents
from groundwire.errors import InputError
from groundwire.review.report import is_report
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS
from groundwire.spreadsheets import Row, Table, as_text, read_table, table_of
from groundwire.tables.progress import progress_of
from groundwire.tables.template import Template
from groundwire.text import encodable

FILE_COLUMN = "file"


@dataclass(frozen=True)
class Request:
    """Rows with one `key` share an answer. It changes when the documents do.

    `content` stands for what the row's own documents hold, whatever their names.
    """

    key: str
    question: str | None
    docs: tuple[Path, ...] = ()
    content: str = ""


@dataclass(frozen=True)
class Work:
    """Each row's request, or why it has none. The cells in `naming` tell one row from another.

    Those in `finding`, which are among them, lead to a row's own documents.
    """

    table: Table
    naming: list[str]
    requests: list[Request | InputError]
    finding: Sequence[str] = ()


def is_per_row(docs: object) -> bool:
    """A folder that exists may have braces in its name."""
    text = str(docs) if isinstance(docs, str | Path) else ""
    return bool(re.search(r"\{.+\}", text)) and not Path(text).exists()


def table_work(
    given: Any, question: str, docs: str | None, output: Path | None, settings: Settings
) -> Work:
    """`docs` names each row's own documents. Those in the settings are shared by all."""
    asking = Template(question, needs_a_cell=not docs)
    finding = Template(os.path.expanduser(docs or ""), needs_a_cell=bool(docs))  # noqa: PTH111
    required = [*asking.required, *finding.required]
    if isinstance(given, str | os.PathLike):
        table = read_table(Path(given), required, settings.encoding)
    else:
        table = table_of(given, required)
    asked, named = asking.columns(table), finding.columns(table)
    digest = cache(digest_of)
    shared = [] if docs or settings.docs is None else [_fingerprint(settings.docs)]

    def request(row: Row) -> Request | InputError:
        try:
            text = asking.fill(row, asked)
            if len(text) > MAX_QUESTION_CHARACTERS:
                raise InputError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters.")
            files = _own_files(finding, row, named, output) if docs else []
        except InputError as error:
            return error
        return _request([text, *shared], text, {file: digest(file) for file in files}, output)

    naming = list(dict.fromkeys([*named.values(), *asked.values()]))
    return Work(table, naming, list(map(request, table.rows)), list(named.values()))


def file_work(places: Sequence[Place], question: str | None, output: Path | None) -> Work:
    unknown = {place: file for place in places if (file := _of_unknown_format(place))}
    found = find_documents(place for place in places if place not in unknown)
    named = {Path(place).resolve() for place in places}
    files = _without_ours(sorted({*found.paths, *unknown.values()}, key=str), output)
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
    requests = (_request([], question, {file: digest_of(file)}, output) for file in files)
    return Work(table, [FILE_COLUMN], list(requests), [FILE_COLUMN])


def _request(
    asked: list[str], question: str | None, digests: dict[Path, str], output: Path | None
) -> Request:
    key = "\n".join([*asked, *(f"{_name(file, output)} {sha}" for file, sha in digests.items())])
    return Request(key, question, tuple(digests), " ".join(sorted(digests.values())).strip())


def shared_documents(docs: Any, output: Path | None) -> Any:
    """The setting, less the table's own files, whose old answers would pass for evidence."""
    files = files_in(docs)
    others = _without_ours(files, output)
    return docs if others == files else (*others, *_in_memory(docs))


def _in_memory(docs: Any) -> list[Any]:
    return [each for each in docs if not isinstance(each, Path)] if isinstance(docs, tuple) else []


def _fingerprint(docs: Any) -> str:
    """Of the documents' names and contents, but not of the folder that they are in."""
    held = [(file.name, digest_of(file)) for file in files_in(docs)]
    held += [(repr(each.metadata), each.page_content) for each in _in_memory(docs)]
    return f"documents {hashlib.sha256(ascii(sorted(held)).encode()).hexdigest()[:16]}"


def _of_unknown_format(place: Place) -> Path | None:
    """A file that is named gets a row, which fails. A shell's * names progress files too."""
    path = Path(os.path.expanduser(place))  # noqa: PTH111 - Path raises for an unknown user.
    if not os.path.isfile(path) or path.suffix == ".progress":  # noqa: PTH113
        return None
    return None if find_documents(path).paths else path.parent.resolve() / path.name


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
    unknown = _of_unknown_format(place)
    files = [unknown] if unknown else _without_ours(find_documents(place).paths, output)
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


def digest_of(file: Path) -> str:
    """Of the content, so that a copy or a checkout costs nothing."""
    with suppress(OSError):  # Its row fails with the cause, once it is read.
        if file.is_file():
            with file.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()[:24]
    return ""
