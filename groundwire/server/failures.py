"""Any failure as a status and a body. The body has OpenAI's shape on every route."""

import logging
import re
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from groundwire.errors import DeadlineError, GroundwireError, RefusalError, UsageError
from groundwire.text import encodable

_log = logging.getLogger("groundwire.server")

_MOST_PROBLEMS = 5
_STATUSES = ((UsageError, 422), (RefusalError, 422), (DeadlineError, 504), (GroundwireError, 502))
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class Refused(HTTPException):
    """An HTTPException, since FastAPI lets no other out while it reads a body."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(status, message, _HEADERS.get(status))
        self.code = code


class Problem(BaseModel):
    message: str
    type: str
    code: str
    param: str | None = None


class Failure(BaseModel):
    error: Problem


def failure_of(error: Exception) -> tuple[int, Failure]:
    status, code, message = _explained(error)
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return status, Failure(error=Problem(message=encodable(message), type=kind, code=code))


def failure_response(error: Exception) -> Response:
    status, failure = failure_of(error)
    headers = dict(getattr(error, "headers", None) or {})
    if status >= 500:  # It was tried again already, and OpenAI's clients would pay twice more.
        headers["X-Should-Retry"] = "false"
    return Response(failure.model_dump_json(), status, headers, "application/json")


def _explained(error: Exception) -> tuple[int, str, str]:
    match error:
        case Refused():
            return error.status_code, error.code, error.detail
        case HTTPException():
            cure = "/openapi.json describes the routes and what they take."
            return error.status_code, "bad_request", f"{error.detail.rstrip('.')}. {cure}"
        case RequestValidationError():
            problems = map(_worded, error.errors()[:_MOST_PROBLEMS])
            return 422, "invalid_request", " ".join(problems)
        case GroundwireError():
            status = next(status for kind, status in _STATUSES if isinstance(error, kind))
            if status >= 500:
                _log.warning("%s", error)
            return status, re.sub("(?<=.)(?=[A-Z])", "_", type(error).__name__).lower(), str(error)
    _log.error("A request failed.", exc_info=error)
    return 500, "internal_error", "The server failed. Its log has the cause, under X-Request-Id."


def invalid(error: ValidationError) -> RequestValidationError:
    """For a body that FastAPI did not read itself."""
    return RequestValidationError([{**e, "loc": ("body", *e["loc"])} for e in error.errors()])


def _worded(problem: Any) -> str:
    if problem["type"] == "json_invalid" and not isinstance(problem["loc"][-1], str):
        return f"The body is not JSON: {problem['ctx']['error']} at character {problem['loc'][-1]}."
    place = ".".join(map(str, problem["loc"][1:]))
    if not place and problem["type"] != "value_error":
        return "Send a JSON object, with Content-Type: application/json."
    subject = f"The field {place}" if place else "The body"
    if problem["type"] == "missing":
        return f"{subject} is missing."
    return f"{subject} is wrong: {problem['msg'].removeprefix('Value error, ')}."
