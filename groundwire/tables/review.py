"""A filled table as the review shows it: each cell with its claims, and each quote in its place."""

import os
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from groundwire.documents.reading import files_in, is_drawn
from groundwire.errors import InputError
from groundwire.review.report import is_report, render_report
from groundwire.runtime.events import warn
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.places import Box, Label
from groundwire.schemas.results import Source
from groundwire.spreadsheets import as_text
from groundwire.spreadsheets.table_writer import replace_file, writing
from groundwire.tables.answers import cells_from
from groundwire.tables.filled import Filling
from groundwire.tables.ledger import Decision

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
    replace_file(path, report_of(title, filling, files))


def report_of(title: str, filling: Filling, files: Mapping[str, Path]) -> bytes:
    review = review_of(filling, files)
    # Warnings and errors name files too.
    folders = sorted({f"{file.parent}{os.sep}" for file in files.values()}, key=len, reverse=True)
    anywhere = re.compile("|".join(re.escape(each) for each in folders if len(each) > 1) or "$^")
    for row in review["rows"]:
        row["error"] = row["error"] and anywhere.sub("", row["error"])
        row["warnings"] = [anywhere.sub("", warning) for warning in row["warnings"]]
        for each in row["coverage"]["unread"] if row["coverage"] else ():
            each["reason"] = anywhere.sub("", each["reason"])
    return render_report(title, review).encode()


def review_of(filling: Filling, files: Mapping[str, Path]) -> Data:
    """JSON data. `files` are the documents by their sources' `url`: no other file is opened."""
    rows = [row_of(filling, place) for place in range(len(filling.rows))]
    pictures = _pictures(rows, files)
    return {"naming": filling.work.naming, "rows": _without_folders(rows), "pictures": pictures}


def row_of(filling: Filling, place: int) -> Data:
    row, answer = filling.rows[place], filling.answers[place]
    result, keys = answer.result, {column: key for key, column in filling.added.fields.items()}
    left_out = {*filling.added.about.values(), *filling.work.naming}
    marks = filling.own_marks(place)

    def own(column: str) -> Data:
        return _given(mark=filling.marks[place].get(column))

    cells = [
        _answered(filling, place, keys[column]) | {"mark": marks.get(column)}
        if column in keys
        else {"column": column, "value": exact(row[column])} | own(column)
        for column in filling.columns
        if column not in left_out
    ]
    coverage = result.coverage if result else None
    return {
        "names": [as_text(row[column]) for column in filling.work.naming],
        "status": answer.status,
        "error": answer.error,
        "reason": result.reason if result else None,
        "retrieved": row[filling.added.about["retrieved"]],
        "searched": result.queries if result else [],
        "warnings": list(result.warnings) if result else [],
        "coverage": coverage and coverage.model_dump() | {"words": str(coverage)},
        "cells": cells,
        "sources": list(map(_source, result.sources if result else ())),
    }


def _answered(filling: Filling, place: int, key: str) -> Data:
    """The value is the answer's, and `whole` has what was withheld too. A decision is beside it."""
    column, lack = filling.added.fields[key], filling.lack(place, key)
    decision, claims = filling.decisions[place].get(column), filling.claims[place].get(column, [])
    held = any(claim.withheld for claim in claims)

    def shown(claim: Claim) -> Data:
        told = {"verdict", "confidence", "withheld", "reason", "formula"}
        rivals = [{"value": exact(r.value), "quotes": _quotes(r.citations)} for r in claim.rivals]
        return _given(
            **claim.model_dump(include=told),
            part=filling.part(claim),
            way=filling.fields.steps(claim.path)[1:],
            value=exact(claim.value),
            mark=filling.mark(claim),
            quotes=_quotes(claim.citations),
            rivals=rivals or None,
        )

    return _given(
        column=column,
        field=key if key != column else None,
        value=exact(filling.answers[place].cells.get(key)),
        whole=exact(cells_from(claims, filling.fields, withheld=True).get(key)) if held else None,
        claims=list(map(shown, claims)),
        lack=lack and _given(**lack._asdict()),
        decision=decision and _decision(decision),
    )


def _decision(decision: Decision) -> Data:
    told = decision.model_dump(include=set(Decision.model_fields), exclude_none=True)
    return told | {"value": exact(decision.value)}


def _quotes(citations: Iterable[Citation]) -> list[Data]:
    def shown(label: Label) -> Data:
        return _given(text=label.text, page=label.page, box=label.box)

    return [
        _given(
            source=each.source,
            span=(each.start, each.end),
            boxes=each.boxes or None,
            headers=list(map(shown, [*each.headers, *each.notes[:1]])) or None,
        )
        for each in citations
    ]


def _given(**parts: Any) -> Data:
    return {name: part for name, part in parts.items() if part is not None}


def exact(value: Any) -> Any:
    """With numbers as text, since JavaScript would round long ones."""
    if isinstance(value, dict):
        return {name: exact(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(exact, value))
    return value if isinstance(value, str | bool | None) else as_text(value)


def _source(source: Source) -> Data:
    return _given(
        **source.model_dump(include={"url", "title", "text", "page"}),
        published=source.published and f"{source.published:%Y-%m-%d}",
        paper=source.work and str(source.work),
        retracted=(source.work and source.work.retracted) or None,
    )


def _without_folders(rows: list[Data]) -> list[Data]:
    """A report is passed on, so each local document has its bare name."""
    for row in rows:
        unread = row["coverage"]["unread"] if row["coverage"] else ()
        beside = (cell.get(name) for cell in row["cells"] for name in ("lack", "decision"))
        for place in (*row["sources"], *unread, *filter(None, beside)):
            if place.get("url", "").startswith("file:"):
                place["url"] = unquote(place["url"].rpartition("/")[2])
        row["names"] = [PurePath(n).name if PurePath(n).is_absolute() else n for n in row["names"]]
    return rows


def _pictures(rows: list[Data], files: Mapping[str, Path]) -> list[Data]:
    """Gives each quote that has boxes its picture."""
    pages = defaultdict[tuple[Path, int], list[Data]](list)
    cells = [(row, cell) for row in rows for cell in row["cells"]]
    # Should there not be room for all, the doubtful ones are those that will be looked at.
    for row, cell in sorted(cells, key=lambda pair: not pair[1].get("mark")):
        holders = (one for c in cell.get("claims", ()) for one in (c, *c.get("rivals", ())))
        for quote in (each for holder in holders for each in holder["quotes"]):
            source = row["sources"][quote["source"]]
            file = files.get(source["url"])
            if file and "boxes" in quote and is_drawn(file):
                pages[file, source.get("page", 1)].append(quote)
    return list(_drawn(pages)) if pages else []


def _drawn(pages: Mapping[tuple[Path, int], list[Data]]) -> Iterable[Data]:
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
        for quote in quotes:
            quote |= {"picture": drawn, "boxes": _rounded(picture.shown(quote["boxes"]))}
            for label in (each for each in quote.get("headers", ()) if "box" in each):
                label["box"] = _rounded(picture.shown([label["box"]]))[0]
        room, drawn = room - len(picture.image), drawn + 1
        url = f"data:image/webp;base64,{b64encode(picture.image).decode()}"
        yield {"url": url, "width": picture.width, "height": picture.height}


def _rounded(boxes: Iterable[Box]) -> list[list[float]]:
    return [[round(edge, 4) for edge in box] for box in boxes]
