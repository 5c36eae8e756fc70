"""What a chat client's exception means: try again, ask for less, or tell the user."""

import random
import re
from typing import Any

from langchain_core.exceptions import (
    ContextOverflowError,
    IncompleteStreamError,
    ModelConnectionError,
)
from pydantic import SecretStr
from tenacity import RetryCallState

from groundwire.errors import AccessError, ModelError, StreamCutError, StreamStalledError
from groundwire.schemas.settings import Settings

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60


def _status(error: BaseException) -> int | None:
    return getattr(error, "status_code", None)


def _is_spent_quota(error: BaseException) -> bool:
    codes = getattr(error, "code", None), getattr(error, "type", None)
    return _status(error) == 402 or "insufficient_quota" in codes


def is_rejection(error: BaseException) -> bool:
    """The request asked for something that this server or model does not do."""
    # llama.cpp answers 500 to tools when it was started without a chat template engine.
    no_tools = _status(error) == 500 and "--jinja" in str(error)
    # Groq checks a tool call itself, and may say so in a stream that began with 200.
    no_tools |= getattr(error, "code", None) == "tool_use_failed"
    return _status(error) in (400, 422) or no_tools or isinstance(error, NotImplementedError)


def is_passing(error: BaseException) -> bool:
    if _is_spent_quota(error) or is_rejection(error):
        return False
    status = _status(error) or 0
    return status in (408, 429) or status >= 500 or getattr(error, "is_retryable", False)


def back_off(state: RetryCallState) -> float:
    """As long as the server asks, or else twice as long each time."""
    error = state.outcome.exception() if state.outcome else None
    headers = getattr(getattr(error, "response", None), "headers", {})
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", asked := headers.get(name, "")):
            return min(float(asked) * unit, _LONGEST_WAIT)
    return float(_FIRST_WAIT * 2 ** (state.attempt_number - 1) * random.uniform(0.75, 1.25))


def explain(error: Exception, settings: Settings, began: bool) -> ModelError:
    status = _status(error)
    if isinstance(error, TimeoutError):
        return StreamStalledError("The model went silent. Try again, or raise stall_timeout.")
    lost = isinstance(error, ModelConnectionError)
    if isinstance(error, IncompleteStreamError) or (lost and began):
        return StreamCutError("The model's stream ended in mid-reply. Try again.")
    if lost:
        address = re.sub(r"(?<=//)[^/]*@|\?.*", "", _server(settings))  # Either may hold a key.
        return ModelError(f"Cannot reach {address}. Check that it is running, and base_url.")
    if status == 401:
        return AccessError("The model's server refused the key. Check OPENAI_API_KEY.")
    if isinstance(error, NotImplementedError):
        return ModelError("This model cannot call tools. Set strategy to auto or prompt.")
    if isinstance(error, ContextOverflowError):
        cure = "Lower context_tokens or top_n."
    elif _is_spent_quota(error):
        cure = "The quota is spent: add credit, or use another model."
    elif status in (403, 404):
        cure = "Check model and base_url, and that the key may use them."
    elif is_rejection(error):
        cure = "Check the model's name, or set strategy to prompt."
    else:
        cure = "Try again later."
    code = f" with status {status}" if status else ""
    kind = AccessError if status in (403, 404) or _is_spent_quota(error) else ModelError
    return kind(f"The model failed{code}: {_detail(error, settings)}. {cure}")


def _server(settings: Settings) -> str:
    own = settings.model is None or isinstance(settings.model, str)
    return (settings.base_url or "OpenAI") if own else "the model's server"


def _detail(error: Exception, settings: Settings) -> str:
    body: Any = getattr(error, "body", None)
    text = str(body.get("message", error) if isinstance(body, dict) else error)
    held = (settings.api_key, *getattr(settings.model, "__dict__", {}).values())
    for secret in held:
        if isinstance(secret, SecretStr) and len(key := secret.get_secret_value().strip()) >= 8:
            text = text.replace(key, "[key]")
    return " ".join(text.split())[:400].rstrip(".") or type(error).__name__
