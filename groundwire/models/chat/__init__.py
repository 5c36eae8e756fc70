"""Chat models: embedded, on an OpenAI-compatible server, or any that LangChain wraps."""

from functools import lru_cache

from groundwire.errors import SettingsError
from groundwire.models.chat.integrations import integration, provider_of
from groundwire.models.chat.scripted import ScriptedModel
from groundwire.models.embedded.chat import IfAtHand, LocalChat
from groundwire.models.protocols import Chat
from groundwire.schemas.settings import EMBEDDED_MODEL, HOSTED_MODEL, Settings


def open_chat(settings: Settings) -> Chat:
    """A remote model's packages take seconds to import, so only its own branch imports them."""
    name = model_name(settings)
    if isinstance(settings.model, ScriptedModel):
        return settings.model
    if not isinstance(settings.model, str | None):
        from groundwire.models.chat.remote import RemoteChat

        return RemoteChat(name, settings.model, settings)
    if settings.base_url and not settings.model:
        raise SettingsError("base_url is set but model is not. Name a model on that server.")
    if name.startswith("local:"):
        chat = _embedded(name.removeprefix("local:"))
        return chat if settings.model else IfAtHand(chat)
    if provider := provider_of(name, settings):
        name = name.partition(":")[2]
    if provider and provider != "openai":
        from groundwire.models.chat.remote import RemoteChat

        return RemoteChat(name, integration(provider, name, settings), settings, limited=True)
    if not (settings.base_url or settings.api_key):
        raise SettingsError(
            f"The model {name!r} needs a server. Set OPENAI_API_KEY or base_url, "
            "name its provider as in anthropic:NAME, or name an embedded model as local:HUB_NAME."
        )
    from groundwire.models.chat.compatible import CompatibleChat

    return CompatibleChat(name, settings)


def model_name(settings: Settings) -> str:
    """The name of the model that these settings choose. A key alone changes the default."""
    model = settings.model or (HOSTED_MODEL if settings.api_key else EMBEDDED_MODEL)
    names = (model, getattr(model, "model_name", None), getattr(model, "model", None))
    return next((name for name in names if isinstance(name, str)), type(model).__name__)


def context_of(chat: Chat) -> int | None:
    """The most tokens in a prompt, where the server is known to cut a longer one. Blocks."""
    context = getattr(chat, "context", None)
    return context.tokens() if context else None


@lru_cache(maxsize=2)
def _embedded(name: str) -> LocalChat:
    """One copy of the weights, whatever the other settings are."""
    return LocalChat(name)
