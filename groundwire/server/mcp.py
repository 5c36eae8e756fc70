"""Ask, extract and verify as MCP tools, over stdio or HTTP."""

import json
import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from io import BytesIO
from itertools import count
from typing import Any, Literal, Self

from langchain_core.utils.json_schema import dereference_refs
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from pydantic import Base64Bytes, BaseModel, Field, ValidationError, model_validator

from groundwire.graph.tool import for_the_agent, headline, without_withheld
from groundwire.runtime.events import Event, Listener
from groundwire.schemas.claims import Citation, Claim
from groundwire.schemas.results import Coverage, Reason, Result, Work
from groundwire.server.bodies import Extraction, Question, Verdicts, Verification
from groundwire.server.failures import failure_of, invalid
from groundwire.server.guard import request_id
from groundwire.server.replies import heard
from groundwire.server.service import Service
from groundwire.server.uploads import uploaded
from groundwire.tables.answers import citations_in

_log = logging.getLogger("groundwire.server")

_TEXT_ENDINGS = (".txt", ".md", ".html", ".htm", ".csv", ".tsv", ".json", ".jsonl", ".eml")


class Document(BaseModel):
    name: str = Field(description="A label whose ending tells the format, such as nda.pdf.")
    text: str | None = Field(None, description="A text file's content, or any document's text.")
    base64: Base64Bytes | None = Field(None, description="The content of any other file.")

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("give its content as either text or base64. No file is read by name")
        return self

    @property
    def file_name(self) -> str:
        """An agent may send the text of nda.pdf under that name, or under a mere title."""
        is_fitting = self.text is None or self.name.lower().endswith(_TEXT_ENDINGS)
        return self.name if is_fitting else f"{self.name}.txt"

    @property
    def content(self) -> BytesIO:
        return BytesIO(self.base64 or (self.text or "").encode())


class DocumentExtraction(Extraction):
    documents: list[Document] = Field([], description="With none, the server's own are read.")


class Answer(BaseModel):
    """A result without the sources' texts, which would fill an agent's context."""

    status: Literal["answered", "no_evidence"]
    reason: Reason | None
    output: Any
    citations: list[Citation]
    claims: list[Claim]
    coverage: Coverage | None
    papers: dict[str, Work] = Field({}, description="Those that are cited, by their `url`.")
    warnings: list[str]


@dataclass(frozen=True)
class _Tool:
    description: str
    takes: type[BaseModel]
    gives: type[BaseModel]
    call: Callable[[Any, Listener], Awaitable[Result[Any] | Verdicts]]

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        return _written_out(self.takes)

    def decoded(self, name: str, given: Any) -> Any:
        """Some clients send an object or a list as a string of JSON."""
        field = self.input_schema["properties"].get(name, {})
        is_text = any(each.get("type") == "string" for each in field.get("anyOf", [field]))
        if isinstance(given, str) and not is_text:
            with suppress(ValueError, RecursionError):
                meant = json.loads(given)
                # Where anything may stand, "634" may well be meant as text.
                if isinstance(meant, dict | list) or not {"type", "anyOf"}.isdisjoint(field):
                    return meant
        return given


def _written_out(model: type[BaseModel]) -> dict[str, Any]:
    """Its JSON Schema without `$ref`, which some clients do not follow."""
    schema = dereference_refs(model.model_json_schema())
    return {key: part for key, part in schema.items() if key != "$defs"}


def _tools(service: Service) -> dict[str, _Tool]:
    async def extract(body: DocumentExtraction, listener: Listener) -> Result[Any]:
        files = [(each.file_name, each.content) for each in body.documents]
        async with uploaded(files, service.limits.files) as paths:
            return await service.extract(body, paths.values(), listener)

    sources = "the server's documents" if service.settings.docs else "the web"
    checked = (
        "Each value is checked against a quoted source. "
        "If the status is no_evidence, the sources do not say."
    )
    return {
        "ask": _Tool(
            f"Answers one factual question from {sources}. {checked}", Question, Answer, service.ask
        ),
        "extract": _Tool(
            f"Fills a JSON Schema from the documents that are sent with it. {checked}",
            DocumentExtraction,
            Answer,
            extract,
        ),
        "verify": _Tool(
            "Says of each statement or value in an answer whether the given sources support it.",
            Verification,
            Verdicts,
            service.verify,
        ),
    }


def mcp_server(service: Service) -> Server[Any]:
    tools = _tools(service)
    described = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.input_schema,
            output_schema=_written_out(tool.gives),
            annotations=types.ToolAnnotations(read_only_hint=True),
        )
        for name, tool in tools.items()
    ]

    async def list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=described)

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"The tools are {', '.join(tools)}.")
        if context.request is None:  # Over HTTP, the guard has named it.
            request_id.set(secrets.token_hex(6))
        began, outcome = time.monotonic(), "cancelled"
        try:
            reply = await _call(tools[params.name], params.arguments or {}, context)
            outcome = "done"
        except Exception as error:
            problem = failure_of(error)[1].error
            outcome, told = problem.code, types.TextContent(text=problem.message)
            reply = types.CallToolResult(content=[told], is_error=True)
        finally:
            _log.info("MCP %s %s %.2f s", params.name, outcome, time.monotonic() - began)
        return reply

    return Server(
        "groundwire",
        version=version("groundwire"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _call(
    tool: _Tool, arguments: dict[str, Any], context: ServerRequestContext
) -> types.CallToolResult:
    try:
        body = tool.takes.model_validate({k: tool.decoded(k, v) for k, v in arguments.items()})
    except ValidationError as error:
        raise invalid(error) from None
    steps = count(1)

    async def report(event: Event | None) -> None:
        # A client may give up on a call that reports nothing for a while.
        if event is None or event["type"] not in ("partial", "dropped"):
            await context.session.report_progress(next(steps), message=_progress(event))

    result = await heard(lambda listener: tool.call(body, listener), report)
    if isinstance(result, Result):  # What `verify` is given, its caller has already.
        result = without_withheld(result)
    data = result.model_dump(mode="json", include=set(tool.gives.model_fields))
    if isinstance(result, Result):
        cited = (result.sources[each.source] for each in citations_in(result))
        data["papers"] = {each.url: each.work.model_dump() for each in cited if each.work}
    text = for_the_agent(result) if isinstance(result, Result) else result.model_dump_json()
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=data)


def _progress(event: Event | None) -> str:
    if event and event["type"] == "step":  # A later query may name a value that is withheld.
        return event["message"].partition(":")[0]
    return headline(event["message"]) if event else "Working"


def http_transport(service: Service) -> StreamableHTTPASGIApp:
    """It keeps no sessions, so a call ends with its request and shares nothing with another."""
    # The guard, which stands before it, words its refusal better.
    most = service.limits.body_bytes + 1
    manager = StreamableHTTPSessionManager(
        mcp_server(service), stateless=True, max_request_body_size=most
    )
    return StreamableHTTPASGIApp(manager)


async def serve_stdio(service: Service) -> None:
    """Until stdin closes. Meanwhile, whatever else is written to stdout goes to stderr."""
    server = mcp_server(service)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())
