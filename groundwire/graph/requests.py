"""What a request to a server may set: it can narrow what the operator has set, never widen it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from groundwire.errors import SettingsError
from groundwire.models.chat import model_name
from groundwire.schemas.settings import Settings, load_settings
from groundwire.search.readings import EMBEDDED_BUDGET, REMOTE_BUDGET

_LIMITS = (
    "retries",
    "timeout",
    "stall_timeout",
    "max_tokens",
    "context_tokens",
    "subquestions",
    "hops",
    "top_n",
)


@cache
def requestable() -> frozenset[str]:
    """The settings that name no file, address, key or code."""
    return frozenset(Settings.model_json_schema()["properties"])


def permitted(request: Mapping[str, Any], operator: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for a request, given the operator's own keywords and environment."""
    if refused := sorted(set(request) - requestable()):
        raise SettingsError(f"Only the server's operator can set {', '.join(refused)}.")
    given = {name: value for name, value in request.items() if value not in (None, "", (), [])}
    own, asked = load_settings(**operator), load_settings(**{**operator, **given})
    if asked.model != own.model and (
        not isinstance(asked.model, str) or asked.model.startswith("local:")
    ):
        raise SettingsError("Only the server's operator can choose an embedded model.")
    allowed = own.include_domains
    for domain in asked.include_domains:
        if allowed and not any(f".{domain}".endswith(f".{each}") for each in allowed):
            raise SettingsError(f"This server searches only {', '.join(allowed)}.")
    usual = EMBEDDED_BUDGET if model_name(own).startswith("local:") else REMOTE_BUDGET
    limits = {"context_tokens": usual.question_tokens, "top_n": usual.snippets}
    limits |= {name: value for name in _LIMITS if (value := getattr(own, name)) is not None}
    capped = {name: min(getattr(asked, name), limits[name]) for name in _LIMITS if name in given}
    domains = {
        "include_domains": asked.include_domains or allowed,
        "exclude_domains": own.exclude_domains + asked.exclude_domains,
    }
    return {**operator, **given, **capped, **domains}
