"""A loaded model, and the way from a request to its tokens."""

from collections.abc import Iterator

from groundwire.errors import InputError
from groundwire.models.embedded.network import Network, shared_length
from groundwire.models.embedded.steering import Steering
from groundwire.models.embedded.template import ChatTemplate, Turn
from groundwire.models.protocols import ChatRequest, Meter, is_example
from groundwire.models.reply_shape import with_shape

_ROLES = {"system": "system", "ai": "assistant"}
_LEAST_ROOM = 16


class Model:
    def __init__(self, template: ChatTemplate, network: Network) -> None:
        self._template, self._network = template, network

    def reply(self, request: ChatRequest, meter: Meter) -> Iterator[bytes]:
        """The reply, a token at a time."""
        prompt, vocabulary = self._template.tokens(turns_of(request)), self._template.vocabulary
        room = self._network.context - len(prompt)
        if room < _LEAST_ROOM:
            raise InputError(
                f"The prompt has {len(prompt)} tokens, and the model holds {self._network.context} "
                "with its reply. Shorten the question, or lower top_n or context_tokens."
            )
        validator = request.compiled.validator(request.sources, strict=True)
        quotable = request.sources if request.compiled.has_quotes else ()
        steering = Steering(validator, vocabulary, min(request.max_tokens, room), quotable)
        meter.input_tokens = len(prompt)
        if opening := self._opening(request, prompt):
            self._network.open_with(opening)
        for token in steering.write(prompt, self._network.logits):
            meter.output_tokens += 1
            yield vocabulary.pieces[token]

    def _opening(self, request: ChatRequest, prompt: list[int]) -> list[int]:
        """The prompt to the end of its last worked example, before any question or source."""
        ends = [end for end, message in enumerate(request.messages, 1) if is_example(message)]
        if not ends:
            return []
        unasked = self._template.tokens([*turns_of(request)[: ends[-1]], ("user", "")])
        return prompt[: shared_length(unasked, prompt)]


def turns_of(request: ChatRequest) -> list[Turn]:
    turns = [(_ROLES.get(each.type, "user"), str(each.text)) for each in request.messages]
    last = turns.pop()[1] if turns and turns[-1][0] == "user" else ""
    return [*turns, ("user", with_shape(last, request.shown, steered=True))]
