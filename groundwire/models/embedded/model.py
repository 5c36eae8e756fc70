"""A loaded model, and the way from a request to its tokens."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer

from groundwire.errors import InputError
from groundwire.models.embedded.network import Network
from groundwire.models.embedded.steering import Steering
from groundwire.models.embedded.vocabulary import Vocabulary
from groundwire.models.export import quiet_transformers
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.models.reply_shape import with_shape

_ROLES = {"system": "system", "ai": "assistant"}
_LEAST_ROOM = 16


class Model:
    def __init__(self, folder: Path) -> None:
        with quiet_transformers():
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template")
            self._vocabulary = Vocabulary(self._tokenizer.backend_tokenizer)
            self._network = Network(_weights(folder))

    def reply(
        self, request: ChatRequest, meter: Meter, checkpoint: Callable[[], None]
    ) -> Iterator[bytes]:
        """The reply, a token at a time. `checkpoint` is called before each pass, and may raise."""
        prompt = self._prompt(request)
        room = self._network.context - len(prompt)
        if room < _LEAST_ROOM:
            raise InputError(
                f"The prompt has {len(prompt)} tokens, and the model holds {self._network.context} "
                "with its reply. Shorten the question, or lower top_n or context_tokens."
            )
        validator = request.compiled.validator(request.sources, strict=True)
        quotable = request.sources if request.compiled.has_quotes else ()
        steering = Steering(validator, self._vocabulary, min(request.max_tokens, room), quotable)
        self._network.speed_up_if_busy()
        meter.input_tokens = len(prompt)
        predict = self._network.logits
        for token in steering.write(prompt, lambda *ask: predict(*ask, checkpoint).numpy()):
            meter.output_tokens += 1
            yield self._vocabulary.pieces[token]

    def _prompt(self, request: ChatRequest) -> list[int]:
        turns = [(_ROLES.get(each.type, "user"), str(each.text)) for each in request.messages]
        last = turns.pop()[1] if turns and turns[-1][0] == "user" else ""
        turns.append(("user", with_shape(last, request.shown, steered=True)))
        try:
            return self._templated(turns)
        except TemplateError:  # Some templates have no system role.
            (_, rules), (role, first), *rest = turns
            return self._templated([(role, f"{rules}\n\n{first}"), *rest])

    def _templated(self, turns: list[tuple[str, str]]) -> list[int]:
        text = self._tokenizer.apply_chat_template(
            [{"role": role, "content": self._vocabulary.inert(text)} for role, text in turns],
            add_generation_prompt=True,
            enable_thinking=False,
            tokenize=False,
        )
        return list(self._tokenizer.encode(str(text), add_special_tokens=False, verbose=False))


def _weights(folder: Path) -> Any:
    device = torch.accelerator.current_accelerator(check_available=True)
    if device is None:
        features = torch.cpu.get_capabilities()
        # Where bfloat16 is emulated, it is several times slower than float32.
        halved = any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    else:
        halved = device.type != "cuda" or torch.cuda.is_bf16_supported(including_emulation=False)
    model: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.bfloat16 if halved else torch.float32, trust_remote_code=False
    )
    return model.to(device) if device else model
