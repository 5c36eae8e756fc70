"""The page, and the routes that only it calls. The server keeps nothing between them."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Form, HTTPException, UploadFile
from pydantic import BaseModel, Field, ValidationError
from starlette.responses import Response

from groundwire.errors import InputError
from groundwire.runtime.events import Listener
from groundwire.runtime.threads import in_thread
from groundwire.server.failures import invalid
from groundwire.server.page.documents import document_of, outline_of, picture_of
from groundwire.server.page.rows import Asked, Task, answer_row
from groundwire.server.page.tables import Download, encode_download, opened
from groundwire.server.page.values import read_value
from groundwire.server.page.wording import in_plain_words
from groundwire.server.replies import Framing, Working
from groundwire.server.service import Service
from groundwire.server.uploads import uploaded
from groundwire.tables.review import exact

B = TypeVar("B", bound=BaseModel)

# Not the mimetypes module, which on Windows takes a script's type from the registry.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class Parts(BaseModel):
    """`body` is JSON. It comes as a file, since a form's other parts have a small limit."""

    body: UploadFile
    files: list[UploadFile] = []
    book: UploadFile | None = None

    async def read(self, kind: type[B]) -> B:
        try:
            return await in_thread(kind.model_validate_json, await self.body.read())
        except ValidationError as error:
            raise invalid(error) from None


class Typed(Task):
    field: str
    way: list[str | int] = Field([], max_length=20)
    value: Any
    point: Literal[".", ","] = "."
    selected: bool = False


class Wanted(BaseModel):
    """With no file, `name` is that of one of the server's own documents."""

    name: str = ""
    page: int = Field(1, ge=1)


Sent = Annotated[Parts, Form(media_type="multipart/form-data")]


def page_routes(service: Service) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @asynccontextmanager
    async def uploads(sent: Parts) -> AsyncIterator[dict[str, Path]]:
        named = [(each.filename or "", each.file) for each in sent.files]
        async with uploaded(named, service.limits.files) as paths:
            yield paths

    def about_a_document(sent: Parts, tell: Callable[[Path, Wanted], Any]) -> Response:
        async def work(_: Listener) -> Any:
            wanted = await sent.read(Wanted)
            async with uploads(sent) as paths:
                path = next(iter(paths.values()), None)
                if not (path := path or (await in_thread(service.documents)).get(wanted.name)):
                    raise InputError(f"There is no document {wanted.name} here.")
                with in_plain_words():
                    return await service.aside(lambda: tell(path, wanted), [path])

        return Working(work, None)

    @routes.get("/")
    async def page() -> Response:
        return await asset("index.html")

    @routes.get("/page/{name}")
    async def asset(name: str) -> Response:
        if name not in _assets():
            raise HTTPException(404)
        return Response(_assets()[name], media_type=_TYPES[PurePath(name).suffix])

    @routes.post("/review/row")
    async def row(sent: Sent) -> Response:
        """As /extract or, with no file, as /ask. The stream ends in a row of the review."""

        async def work(listener: Listener) -> dict[str, Any]:
            async with uploads(sent) as paths:
                with in_plain_words():
                    return await answer_row(await sent.read(Asked), paths, service, listener)

        return Working(work, Framing())

    @routes.post("/review/outline")
    async def outline(sent: Sent) -> Response:
        return about_a_document(sent, lambda path, _: outline_of(path))

    @routes.post("/review/document")
    async def document(sent: Sent) -> Response:
        return about_a_document(sent, lambda path, _: document_of(path, service.settings.encoding))

    @routes.post("/review/picture")
    async def picture(sent: Sent) -> Response:
        return about_a_document(sent, lambda path, wanted: picture_of(path, wanted.page))

    @routes.post("/review/value")
    async def value(body: Typed) -> dict[str, Any]:
        def read() -> Any:
            field = body.begun(service.settings)[1].at((body.field, *body.way))
            return read_value(field, body.value, body.point, body.selected)

        return {"value": exact(await in_thread(read))}

    @routes.post("/review/download")
    async def download(sent: Sent) -> Response:
        body, book = await sent.read(Download), await sent.book.read() if sent.book else None
        async with uploads(sent) as paths:
            shown = paths or await in_thread(service.documents)
            encode = partial(encode_download, body, book, shown, service.settings)
            content, lost = await service.aside(encode, paths.values())
        return Response(content, 200, {"X-Lost": json.dumps(lost)}, "application/octet-stream")

    @routes.post("/review/open")
    async def open_workbook(sent: Sent) -> Response:
        book = await sent.book.read() if sent.book else b""
        return Working(lambda _: service.aside(partial(opened, book)), None)

    return routes


@cache
def _assets() -> dict[str, bytes]:
    folders = (files(package) / "static" for package in ("groundwire.review", __name__))
    found = (file for folder in folders for file in folder.iterdir())
    return {file.name: file.read_bytes() for file in found if PurePath(file.name).suffix in _TYPES}
