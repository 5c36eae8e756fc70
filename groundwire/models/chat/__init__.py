"""Chat models: embedded, on an OpenAI-compatible server, or any that LangChain wraps."""

from functools import lru_cache

from groundwire.errors import SettingsError
from groundwire.models.protocols import Chat
from groundwire.schemas.settings import EMBEDDED_MODEL, HOSTED_MODEL, Settings


def open_chat(settings: Settings) -> Chat:
    model = settings.model or _default_model(settings)
    if not isinstance(model, str):
        from groundwire.models.chat.remote import RemoteChat

        return RemoteChat(model, settings)
    if model.startswith("local:"):
        return _embedded(model.removeprefix("local:"))
    if not (settings.base_url or settings.api_key):
        raise SettingsError(
            f"The model {model!r} needs a server. Set OPENAI_API_KEY or base_url, "
            "or name an embedded model as local:HUB_NAME."
        )
    from groundwire.models.chat.compatible import CompatibleChat

    return CompatibleChat(model, settings)


def _default_model(settings: Settings) -> str:
    if settings.base_url:
        raise SettingsError("base_url is set but model is not. Name a model on that server.")
    return HOSTED_MODEL if settings.api_key else EMBEDDED_MODEL


@lru_cache(maxsize=2)
def _embedded(name: str) -> Chat:
    """One copy of the weights, whatever the other settings are."""
    from groundwire.models.embedded import LocalChat

    return LocalChat(name)
