"""What a server's complaint means, by its status, code and words together."""

import json
import re
from collections.abc import Container, Mapping
from enum import Enum, auto
from typing import Any

from langchain_core import exceptions

_LONGEST_MESSAGE = 2000


class Cause(Enum):
    QUOTA = auto()
    KEY = auto()
    FILTERED = auto()
    OVERFLOW = auto()
    PLAN = auto()
    """One request is more than the plan allows in a minute."""
    NO_MODEL = auto()
    FORBIDDEN = auto()
    REJECTED = auto()
    """The request asked for something that this server or model does not do."""
    PASSING = auto()
    UNREACHABLE = auto()
    UNKNOWN = auto()


# Status 0 is a complaint that has none, as within a stream.
_REFUSED = (0, 400, 403, 404, 410, 413, 422)
_ANY = range(600)
# The first row whose status and words both fit is taken.
_CAUSES: list[tuple[Container[int], str, Cause]] = [
    ((402,), "", Cause.QUOTA),
    (_ANY, "#token-limit", Cause.PASSING),  # DashScope's throttle, worded as a spent quota.
    (_ANY, r"insufficient_quota|credit balance|arrearage|quotaid\W+\w*perday", Cause.QUOTA),
    ((413, 429), r"request too large.*limit \d+, requested \d+", Cause.PLAN),
    ((401,), "", Cause.KEY),
    (_REFUSED, "(incorrect|valid).api.?key|api.?key.(invalid|not valid|expired)", Cause.KEY),
    (
        _REFUSED,
        "content_(filter|policy)|flagged|moderation|guardrail|data_?inspection_?failed",
        Cause.FILTERED,
    ),
    (
        (*_REFUSED, 500),
        "context[ _](length|window|size|limit)|max_model_len|prompt is too long|input token count"
        "|range of input length",
        Cause.OVERFLOW,
    ),
    # OpenRouter's, where no provider of the model takes what was sent.
    ((404,), "no endpoints found that", Cause.REJECTED),
    # llama.cpp's without a template engine or a grammar, and Groq's own check of a call.
    (_ANY, "--jinja|schema conversion|parse grammar|tool_use_failed|json_validate", Cause.REJECTED),
    (
        _REFUSED,
        r"model_not_found|(invalid|unknown|not a valid) model|no endpoints found for|\bmodels?\W+"
        r"\S+ (does not exist|(is )?not found|has been (deprecated|decommissioned|retired))",
        Cause.NO_MODEL,
    ),
    ((404, 410), r"\bmodel", Cause.NO_MODEL),
    ((403, 404, 405), "", Cause.FORBIDDEN),
    ((413,), "", Cause.OVERFLOW),
    ((400, 422, 501), "", Cause.REJECTED),
    ((408, 429, *range(500, 600)), "", Cause.PASSING),
    ((0,), "overloaded|server_error|api_error|rate_limit|time.?out|unavailable", Cause.PASSING),
]
_KNOWN_TO_LANGCHAIN = {
    ConnectionError: Cause.UNREACHABLE,
    exceptions.ModelConnectionError: Cause.UNREACHABLE,
    exceptions.ContextOverflowError: Cause.OVERFLOW,
    exceptions.ModelAuthenticationError: Cause.KEY,
    exceptions.ModelRefusalError: Cause.FILTERED,
    TimeoutError: Cause.PASSING,
    NotImplementedError: Cause.REJECTED,
}


class Failure(Exception):
    """A call that went wrong. It stays within this package, as its words may hold a key."""

    def __init__(
        self,
        body: Any,
        status: int = 0,
        headers: Mapping[str, str] | None = None,
        cause: Cause = Cause.UNKNOWN,
    ) -> None:
        """`cause` is what the client knows, for when the server's words do not tell."""
        super().__init__("The call failed.")
        error = _error_in(body)
        codes = [error.get(name) for name in ("code", "status_code", "type", "status", "param")]
        inner = next((code for code in codes if isinstance(code, int) and 400 <= code < 600), 0)
        self.status = status if status >= 300 else inner
        self.message = _message_in(error)
        details = json.dumps(error.get("details") or "", default=str)  # Gemini's quota and pause.
        self.words = " ".join([self.message, *map(str, filter(None, codes)), details]).lower()
        self.pause = _pause(headers or {}, self.words)
        fitting = (c for at, words, c in _CAUSES if self.status in at and self.says(words))
        self.cause = cause if cause is Cause.UNREACHABLE else next(fitting, cause)

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.words))


def failure_of(error: Exception) -> Failure:
    """From whatever a LangChain model has raised."""
    known = (cause for kind, cause in _KNOWN_TO_LANGCHAIN.items() if isinstance(error, kind))
    passing = Cause.PASSING if getattr(error, "is_retryable", False) else Cause.UNKNOWN
    status = getattr(error, "status_code", None)
    return Failure(
        getattr(error, "body", None) or str(error) or type(error).__name__,
        status if isinstance(status, int) else 0,
        getattr(getattr(error, "response", None), "headers", None),
        next(known, passing),
    )


def _error_in(body: Any) -> dict[str, Any]:
    """Gemini puts it in a list, and some servers give only its words."""
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {"message": body}
    error = body.get("error")
    return error if isinstance(error, dict) else {"message": error} | body


def _message_in(error: dict[str, Any]) -> str:
    """With the words of the provider behind OpenRouter."""
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    parts = (error.get("message") or error.get("detail"), upstream)
    return " ".join(": ".join(str(part) for part in parts if part).split())[:_LONGEST_MESSAGE]


def _pause(headers: Mapping[str, str], words: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", asked := headers.get(name, "")):
            return float(asked) * unit
    delay = re.search(r"retrydelay\W+(\d+(\.\d+)?)s", words)
    return float(delay[1]) if delay else None
