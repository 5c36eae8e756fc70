"""From the chunks of a chat stream to the bytes of one reply."""

import json
import re

from langchain_core.messages import AIMessage, AIMessageChunk

from groundwire.errors import RefusalError, TruncationError
from groundwire.models.protocols import Meter

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_HELD = 4096


class Deltas:
    """Follows either the text or the first tool call, whichever turns out to hold the reply."""

    def __init__(self, meter: Meter, as_tool: bool, prefix: bytes) -> None:
        self._meter = meter
        self._prefix = prefix
        self._following = None if as_tool else "text"
        self._call_index: int | None = None
        self._held = ""
        self._half_pair = ""
        self._endings: set[str] = set()
        self.counted = False

    @property
    def is_text(self) -> bool:
        return self._following == "text" or bool(self._held.strip())

    def read(self, chunk: AIMessage) -> bytes:
        calls = _calls(chunk)
        self._note(chunk, bool(calls))
        if calls and self._following is None:
            self._following, self._call_index, self._held = "call", calls[0][0], ""
        if self._following == "call":
            own = (text for index, text in calls if index in (self._call_index, None))
            return self._encode("".join(own))
        self._held += chunk.text
        if self._following is None:
            # Text may be a remark before the call, or the reply in place of it.
            _, thinking, outside = self._held.rpartition("</think>")
            if not thinking and "<think>" in outside:
                return b""
            if not _OBJECT_START.search(outside) and len(outside) <= _MOST_HELD:
                return b""
            self._following = "text"
        return self.flush()

    def flush(self) -> bytes:
        text, self._held = self._held, ""
        return self._encode(text)

    def check_ending(self) -> None:
        if self._endings & {"refusal", "content_filter", "safety"}:
            raise RefusalError("The model declined to answer. Reword it, or use another model.")
        if self._endings & {"length", "max_tokens"}:
            raise TruncationError("The token limit cut the reply short. Raise max_tokens.")

    def _note(self, chunk: AIMessage, calls: bool) -> None:
        for name in ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason"):
            if reason := chunk.response_metadata.get(name):
                self._endings.add(str(reason).lower())
        if chunk.additional_kwargs.get("refusal"):
            self._endings.add("refusal")
        usage = chunk.usage_metadata
        if usage and usage["input_tokens"]:
            self._meter.input_tokens = usage["input_tokens"]
        if usage and usage["output_tokens"]:
            self._meter.output_tokens, self.counted = usage["output_tokens"], True
        elif calls or chunk.content:
            self._meter.output_tokens += 1  # A chunk is about a token, until the count comes.

    def _encode(self, text: str) -> bytes:
        # A server that escapes its JSON may cut a surrogate pair in two.
        text, self._half_pair = self._half_pair + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half_pair = text[:-1], text[-1]
        whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
        if not self._prefix:
            return whole
        if not whole.strip():
            return b""
        # The prefix ends on a finished value. Anything else than what may follow one means
        # that the server has echoed the prefix, or has begun again.
        prefix, self._prefix = self._prefix, b""
        return prefix + whole if whole.lstrip()[0] in b",]}" else whole


def _calls(chunk: AIMessage) -> list[tuple[int | None, str]]:
    """Chunks are never summed: that parses them again each time, and repairs broken JSON."""
    if isinstance(chunk, AIMessageChunk):
        return [(call["index"], call["args"] or "") for call in chunk.tool_call_chunks]
    # A model that cannot stream gives one whole message.
    whole = [json.dumps(call["args"]) for call in chunk.tool_calls]
    broken = [call["args"] or "" for call in chunk.invalid_tool_calls]
    return list(enumerate(whole + broken))
