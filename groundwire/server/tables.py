"""The page's table as a file, with a person's corrections. The server keeps none of it."""

from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, Json

from groundwire.errors import InputError
from groundwire.graph.requests import permitted_schema
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.server.bodies import Body
from groundwire.spreadsheets import MAX_COLUMNS, Table
from groundwire.spreadsheets.table_writer import encode_table
from groundwire.spreadsheets.workbook_writer import encode_workbook
from groundwire.tables.assembling import assemble
from groundwire.tables.fields import Fields
from groundwire.tables.filled import Filling
from groundwire.tables.sheets import evidence_sheet, sheets_of

MAX_ROWS = 1_000


class Line(BaseModel):
    """With neither a result nor an error, it was not asked. Corrections are text, by field.

    The result is JSON text, since JavaScript would round its long numbers.
    """

    name: str
    result: Json[Result[Any]] | None = None
    error: str | None = None
    corrections: dict[str, str] = {}


class Download(Body):
    format: Literal["xlsx", "csv", "evidence.csv"]
    shape: Json[dict[str, Any]] | None = Field(None, alias="schema")
    naming: Literal["file", "question"] = "file"
    rows: list[Line] = Field(max_length=MAX_ROWS)


def encode_download(body: Download, settings: Settings) -> bytes:
    filling = _filling(body, settings)
    if body.format == "xlsx":
        return encode_workbook(sheets_of(filling))
    table = filling if body.format == "csv" else evidence_sheet(filling)
    return encode_table(Path("table.csv"), table.columns, table.rows)


def _filling(body: Download, settings: Settings) -> Filling:
    results = [line.result for line in body.rows if line.result]
    keys = {key for each in results if isinstance(each.output, dict) for key in each.output}
    keys |= {claim.path.lstrip("/").partition("/")[0] for each in results for claim in each.claims}
    if len(keys) > MAX_COLUMNS:
        raise InputError(f"The table has over {MAX_COLUMNS:,} columns. Ask for fewer fields.")
    table = Table("", [body.naming], [{body.naming: line.name} for line in body.rows])
    ends = [line.result or line.error for line in body.rows]
    try:
        filling = assemble(table, ends, permitted_schema(body.shape), settings)
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError("These are not results for this schema. Run it again.") from error
    columns = filling.added.fields
    for place, line in enumerate(body.rows):
        typed = {key: text for key, text in line.corrections.items() if key in columns}
        filling.correct(place, {columns[k]: _read(filling.fields, k, t) for k, t in typed.items()})
    return filling


def _read(fields: Fields, key: str, text: str) -> Any:
    """The page has only text, where a workbook should get a number."""
    value = fields.read(key, text)
    return number if isinstance(number := fields.typed((key,), value), Decimal) else value
