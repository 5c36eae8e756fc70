"""From the turns of a chat to the tokens of a prompt, by the model's own chat template."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from groundwire.models.embedded.vocabulary import Vocabulary
from groundwire.runtime import clock

Turn = tuple[str, str]
"""A role and its text."""


class ChatTemplate:
    def __init__(self, folder: Path) -> None:
        settings = _json(folder / "tokenizer_config.json")
        self._template = _environment().from_string(_source(folder, settings))
        self._named_tokens = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in (_json(folder / "special_tokens_map.json") | settings).items()
            if name.endswith("_token") and token
        }
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self.vocabulary = Vocabulary(self._tokenizer)

    def tokens(self, turns: Sequence[Turn]) -> list[int]:
        """The turns, and the start of the model's own."""
        try:
            text = self._rendered(turns)
        except TemplateError:  # Some templates have no system role.
            if turns[0][0] != "system":
                raise
            (_, rules), (role, first), *rest = turns
            text = self._rendered([(role, f"{rules}\n\n{first}"), *rest])
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _rendered(self, turns: Sequence[Turn]) -> str:
        return self._template.render(
            self._named_tokens,
            messages=[
                {"role": role, "content": self.vocabulary.inert(text)} for role, text in turns
            ],
            tools=None,
            documents=None,
            add_generation_prompt=True,
            enable_thinking=False,
        )


class _GenerationMarks(Extension):
    """`{% generation %}` marks what a model is trained to write, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _environment() -> ImmutableSandboxedEnvironment:
    """The dialect that templates are written in. A template is a stranger's code."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _GenerationMarks]
    )
    environment.filters["tojson"] = lambda value, **how: json.dumps(
        value, **{"ensure_ascii": False, **how}
    )
    environment.globals["raise_exception"] = _refuse
    environment.globals["strftime_now"] = lambda layout: clock.now().strftime(layout)
    return environment


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _source(folder: Path, settings: dict[str, Any]) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    source = settings.get("chat_template")
    if isinstance(source, list):
        source = next((each["template"] for each in source if each["name"] == "default"), None)
    if not source:
        raise ValueError("it has no chat template")
    return str(source)


def _json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
