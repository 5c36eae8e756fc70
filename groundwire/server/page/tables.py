"""The page's table as a file, and a workbook as the page's table.

Both go through the files' own code, in a temporary folder, so a table is the same wherever it is
worked on.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

from pydantic import Field
from pydantic_core import to_json

from groundwire.errors import InputError
from groundwire.runtime.events import withholding
from groundwire.schemas.settings import Settings
from groundwire.server.page.rows import Stored, Task, page_row
from groundwire.server.page.values import read_value
from groundwire.server.uploads import PREFIX
from groundwire.spreadsheets import MAX_COLUMNS, Table
from groundwire.tables.fields import Fields
from groundwire.tables.formats import files_of
from groundwire.tables.ledger import Decision
from groundwire.tables.output import Output
from groundwire.tables.portable import Portable, read_portable
from groundwire.tables.progress import Outcome, Progress
from groundwire.tables.requests import FILE_COLUMN, Request, Work
from groundwire.tables.review import exact, report_of

MAX_ROWS = 1_000

_MOST_MB = 60
_BOOK = "table.xlsx"


class Line(Stored):
    """With neither an outcome nor an error, it was not asked. Decisions are by field.

    `origin` is its place in the workbook that the table was opened from.
    """

    error: str | None = None
    decisions: dict[str, Decision] = Field({})
    origin: int | None = Field(None, ge=0)


class Download(Task):
    format: Literal["xlsx", "csv", "evidence.csv", "html"]
    title: str = ""
    naming: Literal["file", "question"] = "file"
    rows: list[Line] = Field(max_length=MAX_ROWS)


def encode_download(
    body: Download, book: bytes | None, files: Mapping[str, Path], settings: Settings
) -> tuple[bytes, list[str]]:
    """And what it could not keep of `book`, the workbook that the table was opened from."""
    progress, fields = body.begun(settings)
    with _folder() as folder, withholding() as events:
        path, base = folder / _BOOK, None
        if book:
            base = _portable(path, book)
            base.put_into(progress)
        work = _work(body, base, progress, settings)
        decisions = [_decisions(line, fields, progress, r) for line, r in _each(body, work)]
        if book or body.format == "xlsx":
            filling = Output(path, work, fields, progress, False, False).write(decisions)
        if body.format != "xlsx":
            path = folder / "table.csv"
            filling = Output(path, work, fields, progress, False, False).write(decisions)
        lost = [each["message"] for each in events if "cannot keep" in each["message"]]
        if body.format == "html":
            return report_of(body.title, filling, files), []
        if body.format == "evidence.csv":
            path = files_of(path)[1]
        content = path.read_bytes() if path.exists() else b""
        return content, [each.replace(str(folder / _BOOK), "the workbook") for each in lost]


def opened(book: bytes) -> dict[str, Any]:
    """The table with all that was decided in it, whether in a page or in a spreadsheet."""
    with _folder() as folder, withholding():
        portable, progress = _portable(folder / _BOOK, book), Progress()
        portable.put_into(progress)
        head, work = portable.head, portable.work()
        if len(work.requests) > MAX_ROWS:
            raise InputError(f"This table has over {MAX_ROWS:,} rows, which the page cannot hold.")
        fields = Fields(head.shape, {})
        progress.fields = fields.digests
        filling = Output(folder / _BOOK, work, fields, progress, False, False).write()
    return {
        "question": head.question,
        "schema": to_json(head.shape, indent=2).decode() if head.shape else "",
        "naming": work.naming,
        "rows": [page_row(filling, place) for place in range(len(work.requests))],
    }


@contextmanager
def _folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder)
        except (LookupError, TypeError, AttributeError) as error:
            raise InputError("These are not results for these fields. Run it again.") from error
        except InputError as error:
            raise InputError(str(error).replace(str(Path(folder, _BOOK)), "The workbook")) from None


def _portable(path: Path, book: bytes) -> Portable:
    with suppress(BadZipFile):
        if sum(part.file_size for part in ZipFile(BytesIO(book)).infolist()) > _MOST_MB * 1e6:
            raise InputError(f"The page opens no workbook of over {_MOST_MB} MB, unpacked.")
    path.write_bytes(book)
    if portable := read_portable(path):
        return portable
    raise InputError(
        "This is not a table that Groundwire wrote, or its sheet “Groundwire” was deleted. If it "
        "is from an earlier version, run its command once more. To read it as a document, add it "
        "to the files."
    )


def _each(body: Download, work: Work) -> Iterator[tuple[Line, str]]:
    return zip(body.rows, (getattr(each, "key", "") for each in work.requests), strict=True)


def _work(body: Download, base: Portable | None, progress: Progress, settings: Settings) -> Work:
    """Puts the rows' outcomes into `progress` too."""
    finding = [FILE_COLUMN] if body.naming == "file" else []
    old = base.work() if base else Work(Table("", [body.naming], []), [body.naming], [], finding)
    rows, requests, names = [], list[Request | InputError](), set[str]()
    progress.outcomes = {}
    for place, line in enumerate(body.rows):
        outcome = line.restored(settings) or Outcome(key="", seconds=0)
        digest = re.search(r" ([0-9a-f]{24})\Z", outcome.key)
        content = digest[1] if digest else ""
        if line.origin is None:
            rows.append(dict.fromkeys(old.table.columns, "") | {old.naming[0]: line.name})
        else:
            rows.append(old.table.rows[line.origin])
            content = getattr(old.requests[line.origin], "content", "")
        # A turn of a conversation may be asked twice, and a row that failed has no key.
        key = outcome.key if outcome.key.strip() and old.naming != ["question"] else str(place)
        requests.append(Request(key, None, content=content))
        if outcome.result or line.error:
            progress.outcomes[key] = outcome.model_copy(update={"key": key, "error": line.error})
        if result := outcome.result:
            names.update(result.output if isinstance(result.output, dict) else ())
            names.update(claim.path.lstrip("/").partition("/")[0] for claim in result.claims)
    if progress.job["schema"] and len(names) > MAX_COLUMNS:
        raise InputError(f"The table has over {MAX_COLUMNS:,} columns. Ask for fewer fields.")
    return Work(Table("", old.table.columns, rows), old.naming, requests, old.finding)


def _decisions(line: Line, fields: Fields, progress: Progress, key: str) -> dict[str, Decision]:
    """The page has numbers as text. One that an answer gave keeps its spelling."""
    result = progress.result(key)
    claims = result.claims if result else []
    given = [claim.value for claim in claims] + [one.value for c in claims for one in c.rivals]
    made = {}
    for name, decision in line.decisions.items():
        value = next((each for each in given if exact(each) == decision.value), None)
        if decision.is_own or value is None:
            value = decision.value
            with suppress(InputError):  # A workbook takes any words.
                value = read_value(fields.at((name,)), value)
        made[name] = decision.model_copy(update={"value": value})
    return made
