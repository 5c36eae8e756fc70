"""Chat models: embedded, on an OpenAI-compatible server, or any that LangChain wraps."""

from functools import lru_cache

from groundwire.errors import SettingsError
from groundwire.models.chat.scripted import ScriptedModel
from groundwire.models.protocols import Chat
from groundwire.schemas.settings import EMBEDDED_MODEL, HOSTED_MODEL, Settings


def open_chat(settings: Settings) -> Chat:
    name = model_name(settings)
    if isinstance(settings.model, ScriptedModel):
        return settings.model
    if not isinstance(settings.model, str | None):
        from groundwire.models.chat.wrapped import WrappedChat

        return WrappedChat(name, settings)
    if settings.base_url and not settings.model:
        raise SettingsError("base_url is set but model is not. Name a model on that server.")
    if name.startswith("local:"):
        return _embedded(name.removeprefix("local:"))
    if not (settings.base_url or settings.api_key):
        raise SettingsError(
            f"The model {name!r} needs a server. Set OPENAI_API_KEY or base_url, "
            "or name an embedded model as local:HUB_NAME."
        )
    from groundwire.models.chat.compatible import CompatibleChat

    return CompatibleChat(name, settings)


def model_name(settings: Settings) -> str:
    """The name of the model that these settings choose. A key alone changes the default."""
    model = settings.model or (HOSTED_MODEL if settings.api_key else EMBEDDED_MODEL)
    names = (model, getattr(model, "model_name", None), getattr(model, "model", None))
    return next((name for name in names if isinstance(name, str)), type(model).__name__)


@lru_cache(maxsize=2)
def _embedded(name: str) -> Chat:
    """One copy of the weights, whatever the other settings are."""
    from groundwire.models.embedded import LocalChat

    return LocalChat(name)
