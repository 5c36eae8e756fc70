"""A model that says what a test tells it to, whatever Groundwire's prompts are."""

from collections.abc import AsyncGenerator
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from groundwire.errors import ModelError, SettingsError
from groundwire.language.sentences import sentences_of
from groundwire.models.protocols import ChatRequest, Meter


class ScriptedModel:
    """Pass it as `model`. It gives the answers in turn, and then the last one again.

    An answer is an object of the schema's type, JSON data, or prose. None means that the sources
    do not say, and an exception is raised. Answers go through all the usual checks, so a `Cited`
    value needs a quote that a source holds. `prompts` has the text that asked for each.
    It cannot judge values, so they are unchecked unless `verifier` is "local".
    """

    embedded = False
    model_name = "scripted"

    def __init__(self, *answers: Any) -> None:
        if not answers:
            raise SettingsError("A ScriptedModel needs at least one answer.")
        self._answers = answers
        self.prompts: list[str] = []

    async def stream(self, request: ChatRequest, meter: Meter) -> AsyncGenerator[bytes, None]:
        yield to_json(_side_reply(request) or self._answer(request))

    def _answer(self, request: ChatRequest) -> Any:
        answer = self._answers[min(len(self.prompts), len(self._answers) - 1)]
        self.prompts.append("\n\n".join(message.text for message in request.messages))
        if isinstance(answer, BaseException):
            raise answer
        plain = to_jsonable_python(answer, by_alias=True)
        if request.sources:
            return {"answer": plain, "evidence": [_quote_for(plain, request)]}
        return {"answer": plain} if _our_fields(request) == ["answer"] else plain


def _our_fields(request: ChatRequest) -> list[str]:
    """A caller's type has a title, and Groundwire's own schemas have none."""
    return [] if "title" in request.shown else list(request.shown.get("properties", ()))


def _side_reply(request: ChatRequest) -> dict[str, Any] | None:
    """Always search, never split, and leave a follow-up as it is."""
    match _our_fields(request):
        case ["retrieve", "freshness"]:
            return {"retrieve": True, "freshness": "months"}
        case ["queries"]:
            return {"queries": []}
        case ["question"]:
            return {"question": request.messages[-1].text.rpartition("Last question: ")[2]}
        case ["verdicts"]:
            raise ModelError("A ScriptedModel gives no verdicts.")
    return None


def _quote_for(answer: Any, request: ChatRequest) -> str:
    """The sentence that shares most words with the answer."""
    words = set(str(answer).casefold().split())
    sentences = (sentence for source in request.sources for sentence in sentences_of(source))
    return max(
        sentences, key=lambda each: sum(w.strip("'\",.{}[]") in each.casefold() for w in words)
    )
