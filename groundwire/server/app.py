"""The routes."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated, Any, Self

from fastapi import FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import Field, Json, field_validator, model_validator
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from groundwire.errors import InputError
from groundwire.runtime.events import Listener
from groundwire.schemas.results import Result
from groundwire.server.bodies import Extraction, Question, Streamable, Verdicts, Verification
from groundwire.server.chat import chat_routes
from groundwire.server.failures import Failure, failure_response
from groundwire.server.guard import Guard
from groundwire.server.mcp import http_transport
from groundwire.server.page import page_routes
from groundwire.server.replies import Framing, Work, Working, replying
from groundwire.server.service import Service
from groundwire.server.uploads import uploaded

_MOST_SCHEMA_BYTES = 1_000_000
_FAILURES = {
    400: "The body cannot be read.",
    401: "The server has a token, and it is missing or wrong.",
    403: "The Host or Origin is not the server's own.",
    408: "The body stopped arriving.",
    413: "The body is too large.",
    422: "The request has to be changed.",
    429: "The server has too many requests in hand.",
    502: "The model or the search failed.",
    503: "The server was stopped before it had answered.",
    504: "The question took longer than its timeout.",
}


class AskBody(Question, Streamable):
    pass


class ExtractForm(Extraction, Streamable):
    shape: Json[dict[str, Any]] | None = Field(
        None, alias="schema", description="A JSON Schema, as text. Its fields say what to look for."
    )
    files: list[UploadFile] = Field([], description="With none, the server's documents are read.")

    @field_validator("shape", mode="before")
    @classmethod
    def _may_be_a_file(cls, given: Any) -> Any:
        """As curl's -F schema=@FILE sends it."""
        if not hasattr(given, "filename"):
            return given
        if given.size > _MOST_SCHEMA_BYTES:
            raise ValueError("it is too large for a schema. Send documents as files")
        return given.file.read().decode("utf-8-sig")

    @model_validator(mode="after")
    def _has_no_stray_file(self) -> Self:
        if any(hasattr(value, "filename") for value in self.settings.values()):
            raise ValueError("send each file in a field named files")
        return self


class VerifyBody(Verification, Streamable):
    pass


def create_app(service: Service, token: str | None = None) -> FastAPI:
    """With no token, it answers only on loopback."""
    mcp = http_transport(service)
    app = FastAPI(
        title="Groundwire",
        summary="Typed answers, with each value checked against a quoted source.",
        version=version("groundwire"),
        # These pages would load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        responses={code: {"model": Failure, "description": why} for code, why in _FAILURES.items()},
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda app: mcp.session_manager.run(),
    )
    app.add_middleware(Guard, token=token, limits=service.limits)
    app.router.routes.append(Route("/mcp", mcp))
    app.include_router(chat_routes(service))
    app.include_router(page_routes(service))

    @app.post("/ask", **replying(Result[Any]))
    async def ask(body: AskBody) -> Response:
        """Answer a question from the web or the server's documents."""
        return _reply(lambda listener: service.ask(body, listener), body)

    @app.post("/extract", **replying(Result[Any]))
    async def extract(
        form: Annotated[ExtractForm, Form(media_type="multipart/form-data")],
        request: Request,
    ) -> Response:
        """Fill a schema, or answer a question, from uploaded files."""
        if "json" in request.headers.get("content-type", ""):
            raise InputError("This route takes a form. Send it as multipart/form-data.")

        async def work(listener: Listener) -> dict[str, Any]:
            files = [(each.filename or "", each.file) for each in form.files]
            async with uploaded(files, service.limits.files) as paths:
                result = await service.extract(form, paths.values(), listener)
                return result.model_dump(mode="json")

        return _reply(work, form)

    @app.post("/verify", **replying(Verdicts))
    async def verify(body: VerifyBody) -> Response:
        """Check an answer from anywhere against the sources that are sent with it."""
        return _reply(lambda listener: service.verify(body, listener), body)

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up. It calls no model."""
        return {"status": "ok"}

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """The models, whether the server has documents of its own, and its limits."""
        return {
            "version": app.version,
            "reader": service.reader,
            "model": service.model,
            "docs": service.settings.docs is not None,
            "limits": asdict(service.limits),
        }

    return app


def _reply(work: Work, body: Streamable) -> Response:
    return Working(work, Framing() if body.stream else None)


async def _refuse(request: Request, error: Exception) -> Response:
    return failure_response(error)
