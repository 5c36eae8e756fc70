"""What a request to a server may set: it can narrow what the operator has set, never widen it."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from groundwire.errors import SchemaError, SettingsError
from groundwire.models.chat import model_name
from groundwire.models.chat.integrations import provider_of
from groundwire.models.entailment import verifies_locally
from groundwire.retrieval.portions import EMBEDDED_BUDGET, REMOTE_BUDGET
from groundwire.schemas.settings import Settings, load_settings

MAX_SCHEMA_DEPTH = 64
MAX_SCHEMA_CHARACTERS = 100_000

_LIMITS = (
    "retries",
    "timeout",
    "stall_timeout",
    "max_tokens",
    "context_tokens",
    "budget_tokens",
    "subquestions",
    "hops",
    "top_n",
)


@cache
def requestable() -> dict[str, Any]:
    """The settings that name no file, address, key or code, each with its JSON Schema."""
    return dict(Settings.model_json_schema()["properties"])


def permitted(request: Mapping[str, Any], operator: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for a request, given the operator's own keywords and environment."""
    if unknown := sorted(request.keys() - Settings.model_fields.keys()):
        raise SettingsError(
            f"There is no setting {unknown[0]!r}. A request can set {', '.join(requestable())}."
        )
    if refused := sorted(request.keys() - requestable().keys()):
        raise SettingsError(f"Only the server's operator can set {', '.join(refused)}.")
    given = {name: value for name, value in request.items() if value not in (None, "", (), [])}
    if not given:
        return dict(operator)
    own = load_settings(**operator)
    # A form sends `auto` for what was left alone, which must not turn on what is off.
    if given.get("verifier") == "auto":
        del given["verifier"]
    if given.get("retrieve") == "auto" and own.retrieve == "never":
        del given["retrieve"]
    asked = load_settings(**{**operator, **given})
    _refuse_widening(asked, own)
    usual = EMBEDDED_BUDGET if _is_embedded(own) else REMOTE_BUDGET
    limits = {"context_tokens": usual.question_tokens, "top_n": usual.snippets}
    limits |= {name: value for name in _LIMITS if (value := getattr(own, name)) is not None}
    capped = {name: min(getattr(asked, name), limits[name]) for name in _LIMITS if name in given}
    instructions = dict.fromkeys(filter(None, (own.instructions, asked.instructions)))
    joined = {
        "include_domains": asked.include_domains or own.include_domains,
        "exclude_domains": own.exclude_domains + asked.exclude_domains,
        "instructions": "\n\n".join(instructions) or None,
    }
    return {**operator, **given, **capped, **joined}


def _refuse_widening(asked: Settings, own: Settings) -> None:
    if asked.model != own.model:
        if not isinstance(asked.model, str) or _is_embedded(asked):
            raise SettingsError("Only the server's operator can choose an embedded model.")
        if provider_of(asked.model, asked) != provider_of(model_name(own), own):
            raise SettingsError("Only the server's operator can choose the model's provider.")
        # A key may lie in the environment of an operator who means to keep documents at home.
        if _is_embedded(own) or not isinstance(own.model, str | None):
            raise SettingsError("Only the server's operator can change its model. Leave model out.")
    if own.verifier == "off" != asked.verifier or verifies_locally(asked) > verifies_locally(own):
        raise SettingsError(
            f"Only the server's operator can turn on the verifier {asked.verifier!r}."
        )
    if own.retrieve == "never" != asked.retrieve:
        raise SettingsError("Only the server's operator can turn on retrieval.")
    allowed = own.include_domains
    for domain in asked.include_domains:
        if allowed and not any(f".{domain}".endswith(f".{each}") for each in allowed):
            raise SettingsError(f"This server searches only {', '.join(allowed)}.")


def _is_embedded(settings: Settings) -> bool:
    return model_name(settings).startswith("local:")


def permitted_schema(schema: Any) -> Any:
    """A request's JSON Schema, unless it is past a limit. The validator fetches no reference."""
    if not isinstance(schema, dict | None):
        raise SchemaError('The schema must be a JSON object, such as {"type": "integer"}.')
    level: list[Any] = [schema]
    for _ in range(MAX_SCHEMA_DEPTH + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        level = [part for h in holders for part in (h.values() if isinstance(h, dict) else h)]
    if holders:
        raise SchemaError(
            f"The schema is nested over {MAX_SCHEMA_DEPTH} levels of JSON deep. Make it flatter."
        )
    if len(json.dumps(schema, ensure_ascii=False)) > MAX_SCHEMA_CHARACTERS:
        raise SchemaError(
            f"The schema has over {MAX_SCHEMA_CHARACTERS:,} characters. Ask for fewer fields."
        )
    return schema
