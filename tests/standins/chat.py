"""A loopback server that speaks OpenAI's streaming chat protocol and follows a script."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.standins.server import Response, serving


@dataclass
class Say:
    """A streamed reply: a tool call if the request offers a tool, else text.

    `ending` is a finish reason, or `cut` (the body just ends), `drop` (so does the connection)
    or `stall`. `deltas` replace the ones that would be made from `content`. `at_once` sends
    all of it in one write, as a server that is ahead of its client has.
    """

    content: object = ""
    ending: str = "stop"
    as_text: bool = False
    deltas: list | None = None
    chunk_size: int = 4
    interval: float = 0.0
    delay: float = 0.0
    at_once: bool = False


@dataclass
class Call:
    """One request, and how much of the reply left the server before the client hung up."""

    body: dict
    headers: object
    chunks_sent: int = 0
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def prompt(self):
        return "\n".join(block.get("text", "") for block in self._blocks())

    @property
    def pictures(self):
        return [block["image_url"]["url"] for block in self._blocks() if "image_url" in block]

    def _blocks(self):
        for content in (message["content"] or "" for message in self.body["messages"]):
            yield from [{"text": content}] if isinstance(content, str) else content

    @property
    def strategy(self):
        native = "response_format" in self.body
        return "tool" if "tools" in self.body else "native" if native else "prompt"

    @property
    def last_message(self):
        return self.body["messages"][-1]["content"]


def failure(status, message="Something went wrong.", code=None):
    return Response({"error": {"message": message, "code": code}}, status, {"Retry-After-Ms": "1"})


class ChatServer:
    """`script` is a list of replies in turn, or a function from a `Call` to a reply.

    A reply is a `Say`, a `Response`, a string, or data to be sent as JSON.
    """

    def __init__(self, script):
        self.script = script
        self.calls = []
        self.models = []
        self.closing = threading.Event()
        self.url = None

    @property
    def settings(self):
        return {"model": "stand-in", "base_url": self.url}

    def respond(self, request):
        if request.method == "GET":
            return Response({"data": self.models})
        call = Call(request.json, request.headers)
        self.calls.append(call)
        if callable(self.script):
            reply = self.script(call)
        else:
            reply = self.script.pop(0) if self.script else failure(404, "The script has run out.")
        if isinstance(reply, Response):
            return reply
        say = reply if isinstance(reply, Say) else Say(reply)
        events = self._events(say, call)
        body = b"".join(events) if say.at_once else events
        return Response(body, headers={"Content-Type": "text/event-stream"})

    def _events(self, say, call):
        try:
            time.sleep(say.delay)
            for delta in say.deltas or _deltas(say, call.body.get("tools")):
                yield _event(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
                call.chunks_sent += 1
                time.sleep(say.interval)
            while say.ending == "stall" and not self.closing.wait(0.01):
                yield b": ping\n\n"
            if say.ending == "drop":
                raise ConnectionAbortedError
            if say.ending not in ("cut", "stall"):
                yield _event(choices=[{"index": 0, "delta": {}, "finish_reason": say.ending}])
                tokens = {"prompt_tokens": 100, "completion_tokens": call.chunks_sent}
                yield _event(choices=[], usage={**tokens, "total_tokens": sum(tokens.values())})
                yield b"data: [DONE]\n\n"
        finally:
            call.over.set()


def _deltas(say, tools):
    text = say.content
    if not isinstance(text, str):
        text = json.dumps(text, ensure_ascii=False)
    pieces = [text[at : at + say.chunk_size] for at in range(0, len(text), say.chunk_size)]
    if say.as_text or not tools:
        return [{"role": "assistant", "content": piece} for piece in pieces]
    deltas = [{"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in pieces]
    deltas[0]["role"] = "assistant"
    deltas[0]["tool_calls"][0] |= {"id": "call_1", "type": "function"}
    deltas[0]["tool_calls"][0]["function"]["name"] = tools[0]["function"]["name"]
    return deltas


def _event(**fields):
    chunk = {"id": "chat_1", "object": "chat.completion.chunk", "created": 0, "model": "stand-in"}
    return f"data: {json.dumps(chunk | fields)}\n\n".encode()


@contextmanager
def chat_server(script=()):
    server = ChatServer(script if callable(script) else list(script))
    with serving(server.respond) as address:
        server.url = f"{address}/v1"
        try:
            yield server
        finally:
            server.closing.set()
