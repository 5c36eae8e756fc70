"""The page, and the two routes that only it calls."""

from functools import cache
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, UploadFile
from pydantic import Field, Json
from pydantic_core import to_json
from starlette.responses import Response

from groundwire.runtime.events import Listener, withholding
from groundwire.runtime.threads import in_thread
from groundwire.schemas.results import Result
from groundwire.server.bodies import Extraction, Question
from groundwire.server.replies import Framing, Working
from groundwire.server.service import Service
from groundwire.server.tables import Download, encode_download
from groundwire.server.uploads import uploaded
from groundwire.tables.assembling import alone
from groundwire.tables.review import review_of

# Not the mimetypes module, which on Windows takes a script's type from the registry.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class ReviewForm(Extraction):
    shape: Json[dict[str, Any]] | None = Field(None, alias="schema")
    files: list[UploadFile] = Field([])


def page_routes(service: Service) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def page() -> Response:
        return await asset("index.html")

    @routes.get("/page/{name}")
    async def asset(name: str) -> Response:
        if name not in _assets():
            raise HTTPException(404)
        return Response(_assets()[name], media_type=_TYPES[PurePath(name).suffix])

    @routes.post("/review")
    async def review(
        form: Annotated[ReviewForm, Form(media_type="multipart/form-data")],
    ) -> Response:
        """As /extract or, with no file, as /ask. The stream ends in a row of the review."""

        async def work(listener: Listener) -> dict[str, Any]:
            sent = [(each.filename or "", each.file) for each in form.files]
            async with uploaded(sent, service.limits.files) as paths:
                if paths or not form.question:
                    result = await service.extract(form, paths.values(), listener)
                else:
                    asked = Question(question=form.question, schema=form.shape, **form.settings)
                    result = await service.ask(asked, listener)
                return await in_thread(_row, result, form.shape, paths, service)

        return Working(work, Framing())

    @routes.post("/table")
    async def table(body: Download) -> Response:
        content = await in_thread(encode_download, body, service.settings)
        return Response(content, media_type="application/octet-stream")

    return routes


def _row(
    result: Result[Any], schema: Any, uploads: dict[str, Path], service: Service
) -> dict[str, Any]:
    """With its pictures, and with the result, which the page sends back for a download."""
    filling = alone(result, schema, service.settings)
    with withholding() as events:
        review = review_of(filling, uploads or service.documents())
    row: dict[str, Any] = review["rows"][0]
    row["warnings"] += [event["message"] for event in events]
    sent = to_json(filling.answers[0].result).decode()
    return row | {"pictures": review["pictures"], "result": sent}


@cache
def _assets() -> dict[str, bytes]:
    folders = (files(package) / "static" for package in ("groundwire.review", __name__))
    found = (file for folder in folders for file in folder.iterdir())
    return {file.name: file.read_bytes() for file in found if PurePath(file.name).suffix in _TYPES}
