"""A filled table as the review shows it: each cell with its claims, and each quote in its place."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from groundwire.documents.reading import files_in
from groundwire.errors import InputError
from groundwire.review.report import is_report, render_report
from groundwire.runtime.events import warn
from groundwire.schemas.claims import Claim
from groundwire.schemas.results import Source
from groundwire.spreadsheets import as_text
from groundwire.spreadsheets.table_writer import replace_file, writing
from groundwire.tables.filled import Filling

MAX_PICTURE_BYTES = 12_000_000
"""So that a report can still be mailed."""

Data = dict[str, Any]


def check_report_name(path: Path) -> None:
    """Refuses, before anything is paid for, what could not be written in the end."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name, {path}, must end in .html.")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not is_report(path):
            raise InputError(f"{path} exists, and is not a report. Move it, or use another name.")


def write_report(path: Path, title: str, filling: Filling, docs: Any) -> None:
    """`docs` is the setting, to which each row's own documents are added."""
    own = [file for request in filling.work.requests for file in getattr(request, "docs", ())]
    files = {file.as_uri(): file for file in [*files_in(docs), *own]}
    replace_file(path, render_report(title, review_of(filling, files)).encode())


def review_of(filling: Filling, files: Mapping[str, Path]) -> Data:
    """JSON data. `files` are the documents by their sources' `url`: no other file is opened."""
    rows = [_row(filling, place) for place in range(len(filling.rows))]
    return {"naming": filling.work.naming, "rows": rows, "pictures": _pictures(rows, files)}


def _row(filling: Filling, place: int) -> Data:
    row, answer, marks = filling.rows[place], filling.answers[place], filling.marks[place]
    result, answered = answer.result, set(filling.added.fields.values())
    left_out = {*filling.added.about.values(), *filling.work.naming}
    cells = [
        {"column": column, "value": _exact(row[column]), "mark": marks.get(column)}
        | ({"claims": _claims(filling, place, column)} if column in answered else {})
        for column in filling.columns
        if column not in left_out
    ]
    return {
        "names": [as_text(row[column]) for column in filling.work.naming],
        "status": answer.status,
        "error": answer.error,
        **{name: row[filling.added.about[name]] for name in ("reason", "retrieved")},
        "searched": result.queries if result else [],
        "warnings": list(result.warnings) if result else [],
        "cells": cells,
        "sources": list(map(_source, result.sources if result else ())),
    }


def _claims(filling: Filling, place: int, column: str) -> list[Data]:
    def shown(claim: Claim) -> Data:
        return claim.model_dump(include={"verdict", "confidence", "withheld", "reason"}) | {
            "part": filling.part(claim),
            "value": _exact(claim.value),
            "mark": filling.mark(claim),
            "quotes": [
                {"source": c.source, "span": (c.start, c.end), "boxes": c.boxes}
                for c in claim.citations
            ],
        }

    return list(map(shown, filling.claims[place].get(column, ())))


def _exact(value: Any) -> Any:
    """With numbers as text, since JavaScript would round long ones."""
    if isinstance(value, dict):
        return {name: _exact(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return value if isinstance(value, str | bool | None) else as_text(value)


def _source(source: Source) -> Data:
    return source.model_dump(include={"url", "title", "text", "page"})


def _pictures(rows: list[Data], files: Mapping[str, Path]) -> list[Data]:
    """Gives each quote of a PDF its picture and boxes, and each local source its bare name."""
    pages = defaultdict[tuple[Path, int], list[tuple[Data, str]]](list)
    cells = [(row, cell) for row in rows for cell in row["cells"]]
    # Should there not be room for all, the doubtful ones are those that will be looked at.
    for row, cell in sorted(cells, key=lambda pair: not pair[1]["mark"]):
        for quote in (each for claim in cell.get("claims", ()) for each in claim["quotes"]):
            source = row["sources"][quote["source"]]
            file = files.get(source["url"])
            if file and file.suffix.lower() == ".pdf" and source["page"]:
                pages[file, source["page"]].append((quote, source["text"]))
    for source in (source for row in rows for source in row["sources"]):
        if source["url"].startswith("file:"):
            source["url"] = unquote(source["url"].rpartition("/")[2])
    return list(_drawn(pages)) if pages else []


def _drawn(pages: Mapping[tuple[Path, int], list[tuple[Data, str]]]) -> Iterable[Data]:
    from groundwire.documents.pdf.pictures import Picture

    room, drawn = MAX_PICTURE_BYTES, 0
    for done, (page, quotes) in enumerate(pages.items()):
        if room <= 0:
            warn(
                f"There is no room for the pictures of {len(pages) - done:,} of {len(pages):,} "
                "quoted pages. Their quotes are shown in the text."
            )
            return
        try:
            picture = Picture(*page)
        except InputError as error:
            warn(f"{error} Its quotes are shown in the text.")
            continue
        for quote, _ in quotes:
            boxes = picture.shown(quote["boxes"])
            quote |= {"picture": drawn, "boxes": [[round(n, 4) for n in box] for box in boxes]}
        room, drawn = room - len(picture.image), drawn + 1
        url = f"data:image/webp;base64,{b64encode(picture.image).decode()}"
        yield {"url": url, "width": picture.width, "height": picture.height}
