"""A model that is named as PROVIDER:NAME, from LangChain's own package for that provider."""

import os
import re
from functools import cache
from typing import Any

from dotenv import dotenv_values

from groundwire.errors import SettingsError
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings

_KEYS = {
    "ANTHROPIC_API_KEY": "anthropic",
    "GEMINI_API_KEY": "google_genai",
    "GOOGLE_API_KEY": "google_genai",
}


def provider_of(name: str, settings: Settings) -> str | None:
    """On a server of the caller's choice, a colon is part of the name, as in `llama3.2:3b`."""
    named = re.match(r"(?!ft:|local:)([a-z_]+):.", name)  # `ft:` marks OpenAI's fine-tunes.
    return named[1] if named and not (settings.base_url or os.getenv("OPENAI_API_BASE")) else None


def integration(provider: str, name: str, settings: Settings) -> Any:
    from langchain.chat_models import init_chat_model

    key = _key_for(provider, settings)
    options: dict[str, Any] = {"api_key": key} if key else {}
    try:
        return init_chat_model(name, model_provider=provider, **options)
    except ImportError as error:
        package = re.search(r"langchain[-_][\w-]+", str(error))
        wanted = (package[0] if package else f"langchain-{provider}").replace("_", "-")
        raise SettingsError(
            f"The model {provider}:{name} needs a package. Install it: pip install {wanted}"
        ) from None
    except Exception as error:  # Each package has errors of its own, which may show the key.
        said = " ".join(str(error).partition("[type=")[0].split())
        said = said.replace(key, "[key]") if key else said
        raise SettingsError(
            f"The model {provider}:{name} cannot be set up: {said[:600]} "
            "For a model on an OpenAI-compatible server, set base_url."
        ) from None


def mention_unused_key() -> None:
    """For when no model is named, and so the small ones answer."""
    variables = _variables()
    if name := next((name for name in _KEYS if variables.get(name)), None):
        _mention(name)


@cache
def _mention(variable: str) -> None:
    provider = _KEYS[variable]
    warn(
        f"{variable} is set but not used, so small local models answer. To use it, set model to "
        f"{provider}:NAME and install langchain-{provider.replace('_', '-')}."
    )


def _key_for(provider: str, settings: Settings) -> str | None:
    """`api_key` is filled from OpenAI's variable too, and that key must go to nobody else."""
    variables = _variables()
    given = settings.api_key and settings.api_key.get_secret_value()
    if given and given != variables.get("OPENAI_API_KEY"):
        return given
    names = [f"{provider.upper()}_API_KEY", *(n for n, its in _KEYS.items() if its == provider)]
    return next(filter(None, map(variables.get, names)), None)


def _variables() -> dict[str, str | None]:
    set_here = {name: value for name, value in os.environ.items() if value}
    return {**dotenv_values(".env", encoding="utf-8-sig"), **set_here}
