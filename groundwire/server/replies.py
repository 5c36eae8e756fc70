"""A response that does its work while the client listens, and stops it when the client leaves."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic_core import to_json
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from groundwire.runtime.events import Event, Listener
from groundwire.server.failures import Failure, failure_of

T = TypeVar("T")

Work = Callable[[Listener], Awaitable[Any]]

KEEP_ALIVE = b": working\n\n"

_KEEP_ALIVE_SECONDS = 10
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"x-accel-buffering", b"no"),  # Or nginx holds the events back.
]


def frame(data: Any, name: str | None = None) -> bytes:
    """JSON has no bare line break, so no text can end an event or forge one."""
    return (f"event: {name}\n" if name else "").encode() + b"data: %b\n\n" % _json(data)


def _json(data: Any) -> bytes:
    return to_json(data, inf_nan_mode="null")


class Framing:
    """How progress, the result and a failure are written in a stream."""

    def event(self, event: Event) -> bytes:
        return frame(event, event["type"])

    def result(self, result: Any) -> bytes:
        return frame(result, "result")

    def failure(self, failure: Failure) -> bytes:
        return frame(failure, "error")


class Working(Response):
    """The work's result as JSON or, with a framing, as the last of a stream of events."""

    def __init__(self, work: Work, framing: Framing | None) -> None:
        super().__init__()
        self._work, self._framing = work, framing

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def respond() -> None:
            if self._framing:
                await self._stream(self._framing, send)
            else:
                body = _json(await self._work(lambda event: None))
                await Response(body, media_type="application/json")(scope, receive, send)

        async def hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        responding, leaving = asyncio.create_task(respond()), asyncio.create_task(hang_up())
        try:
            await asyncio.wait([responding, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            responding.cancel()
            leaving.cancel()
            await asyncio.wait([responding, leaving])
        if not responding.cancelled():
            responding.result()

    async def _stream(self, framing: Framing, send: Send) -> None:
        begun = False

        async def write(piece: bytes, more: bool = True) -> None:
            nonlocal begun
            if not begun:
                begun = True
                await send(
                    {"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS}
                )
            await send({"type": "http.response.body", "body": piece, "more_body": more})

        async def tell(event: Event | None) -> None:
            await write(framing.event(event) if event else KEEP_ALIVE)

        try:
            last = framing.result(await heard(self._work, tell))
        except Exception as error:
            if not begun:  # It can still have a status of its own.
                raise
            last = framing.failure(failure_of(error)[1])
        await write(last, more=False)


async def heard(
    work: Callable[[Listener], Awaitable[T]], tell: Callable[[Event | None], Awaitable[None]]
) -> T:
    """The work's result. `tell` gets each event in turn, and None after a long silence."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    working = asyncio.ensure_future(work(events.put_nowait))
    working.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while True:
            try:
                async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                    if not (event := await events.get()):
                        break
            except TimeoutError:
                event = None
            await tell(event)
        return working.result()
    finally:
        working.cancel()
        await asyncio.gather(working, return_exceptions=True)


def replying(model: Any) -> dict[str, Any]:
    """A route's keywords, which describe a `Working` response in OpenAPI."""
    fields = {"event": {"type": "string"}, "data": {"type": "string"}}
    events = {"text/event-stream": {"schema": {"type": "object", "properties": fields}}}
    description = "As JSON or, with `stream`, as server-sent events."
    return {
        "response_model": model,
        "responses": {200: {"description": description, "content": events}},
    }
