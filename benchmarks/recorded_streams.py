"""Replays providers' recorded responses through the real client, and checks what is read.

python -m benchmarks.recorded_streams RESPONSES.jsonl

Each row has `id`, `kind`, `status`, `format` and `body`. What a stream should give is worked out
here from its raw events, apart from LangChain.
"""

import asyncio
import json
import sys
from pathlib import Path

from langchain_core.messages import HumanMessage

from groundwire import ModelError, RefusalError, TruncationError
from groundwire.models.chat import open_chat
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.schemas.settings import load_settings
from groundwire.validator import compile_schema
from tests.standins.chat import chat_server
from tests.standins.server import Response


def expected(row: dict) -> str | type[ModelError]:
    if row["kind"] in ("error", "refusal"):
        return RefusalError if row["kind"] == "refusal" else ModelError
    events = [json.loads(line[5:]) for line in row["body"].split("\n") if line[:7] == "data: {"]
    choices = [choice for event in events for choice in event.get("choices", [])]
    if any(choice.get("finish_reason") == "length" for choice in choices):
        return TruncationError
    deltas = [choice["delta"] for choice in choices]
    calls = [call for delta in deltas for call in delta.get("tool_calls") or []]
    if calls:
        return "".join(each["function"].get("arguments", "") for each in calls if not each["index"])
    return "".join(delta["content"] for delta in deltas if isinstance(delta.get("content"), str))


async def replay(row: dict) -> str | ModelError:
    kind = "text/event-stream" if row["format"] == "sse" else "application/json"
    headers = {"Content-Type": kind, "Retry-After-Ms": "1"}
    with chat_server(lambda _: Response(row["body"].encode(), row["status"], headers)) as server:
        request = ChatRequest([HumanMessage("Go.")], {"type": "object"}, compile_schema({}), 100)
        stream = open_chat(load_settings(**server.settings)).stream(request, Meter())
        try:
            return b"".join([piece async for piece in stream]).decode()
        except ModelError as error:
            return error


def main(path: str) -> None:
    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    right = 0
    for row in rows:
        read, wanted = asyncio.run(replay(row)), expected(row)
        agrees = read == wanted if isinstance(wanted, str) else isinstance(read, wanted)
        right += agrees
        print(f"{'right' if agrees else 'WRONG'} {row['id']:28} {read!r:.150}")
    print(f"{right} of {len(rows)} read rightly")


if __name__ == "__main__":
    main(sys.argv[1])
