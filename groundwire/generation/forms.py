"""What the model writes, and how that becomes the caller's object.

Without sources, it writes the schema itself, inside {"answer": ...} if its root is no object.
With sources, it writes {"answer": <schema> | null, "evidence": [quotes]}, and in "computed"
how it worked out any value that no source states.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from groundwire.generation.target import Target
from groundwire.validator import CompiledSchema, compile_schema

QUOTE = {"type": "string", "x-quote": True}
_NULL = {"type": "null"}
_TEXT = {"type": "string", "minLength": 1}
_NOTHING = {
    "type": ["null", "array", "object"],
    "maxItems": 0,
    "additionalProperties": {"$ref": "#"},
}
_EVIDENCE = {
    "type": "array",
    "items": QUOTE,
    "description": "Passages that support the answer, each copied word for word from one source.",
}


def _record(properties: dict[str, Any], required: Sequence[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


_EXPRESSION = (
    "Such as (4310 - 3980) / 3980 * 100, 2024-03-01 + 30 days or count('A', 'B'), with figures as "
    "the sources have them."
)
_COMPUTED = {
    "type": ["array", "null"],
    "items": _record({"path": {"type": "string"}, "expression": _TEXT}, ["path", "expression"]),
    "description": "For each value that you worked out: its JSON Pointer in the answer, and how. "
    f"{_EXPRESSION} Over the answer's own list: sum(/rows/*/amount) or count(/rows).",
}
_FIGURES = re.compile(r'"(?:number|integer|date)"')

_STATEMENTS = {
    "type": "array",
    "minItems": 1,
    "items": _record(
        {
            "statement": {**_TEXT, "description": "One sentence of the answer."},
            "quote": {
                "anyOf": [QUOTE, _NULL],
                "description": "Words that support it, copied from one source, or null.",
            },
            "expression": {
                "type": ["string", "null"],
                "description": f"How you worked out its figure, if you did. {_EXPRESSION}",
            },
        },
        required=["statement"],
    ),
}


@dataclass(frozen=True)
class Form:
    """`shown` is the schema for the model's eyes, and `compiled` checks its reply."""

    shown: dict[str, Any]
    compiled: CompiledSchema
    wrapped: bool

    def answer_in(self, document: str) -> str:
        """The answer's own JSON, not written anew, since a Decimal depends on its spelling."""
        if not self.wrapped:
            return document
        at, key = document.index("{") + 1, None
        while key != "answer":
            key, _, at = _next_value(document, at)
            _, start, at = _next_value(document, at)
        return document[start:at]


def formulas_in(reply: Any, is_prose: bool) -> dict[str, str]:
    """By pointer into the answer, which a model may spell with dots, or from the reply's root."""
    if is_prose:
        said = enumerate(reply["answer"] if isinstance(reply["answer"], list) else ())
        return {f"/{n}": each["expression"] for n, each in said if each.get("expression")}

    def pointer(path: str) -> str:
        steps = re.split("/" if "/" in path else r"[][.$]", path)
        return re.sub("^/answer(?=/|$)", "", "".join(f"/{step}" for step in steps if step))

    return {pointer(each["path"]): each["expression"] for each in reply.get("computed") or ()}


def _next_value(document: str, at: int) -> tuple[Any, int, int]:
    start = re.compile(r"[^\s,:]").search(document, at).start()  # type: ignore[union-attr]
    value, end = json.JSONDecoder(parse_int=str).raw_decode(document, start)
    return value, start, end


def form_for(
    target: Target | None, resources: Mapping[str, Any], *, sourced: bool, simple: bool = False
) -> Form:
    """With no target the answer is prose: statements with quotes or, if `simple`, one text."""
    if target is None:
        return _prose(sourced, simple)
    answer = target.compiled(resources)
    if not sourced:
        return _unsourced(answer)
    return _sourced(answer, simple and answer.has_quotes, computes=not simple)


@cache
def _prose(sourced: bool, simple: bool) -> Form:
    text = compile_schema(_TEXT)
    if not sourced:
        return _unsourced(text)
    forms = _sourced(compile_schema(_STATEMENTS)), _sourced(text)
    # Whichever form the model is shown, a reply in the other has answered too.
    either = compile_schema({"anyOf": [form.compiled for form in forms]})
    return Form(forms[simple].shown, either, wrapped=True)


@lru_cache(maxsize=64)
def _unsourced(answer: CompiledSchema) -> Form:
    schema, definitions = _embed(answer, "#/properties/answer")
    group, _, name = str(schema.get("$ref")).removeprefix("#/").partition("/")
    root = definitions.get(group, {}).get(name, schema)  # A recursive model is only a $ref.
    if isinstance(root, dict) and schema.get("type", root.get("type")) == "object":
        return Form({"type": "object", **answer.json_schema}, answer, wrapped=False)
    shown = _record({"answer": schema}, ["answer"]) | definitions
    return Form(shown, compile_schema(_record({"answer": answer}, ["answer"])), wrapped=True)


@lru_cache(maxsize=64)
def _sourced(answer: CompiledSchema, answer_only: bool = False, computes: bool = False) -> Form:
    """A small model that may add evidence without being asked for it fills the list with junk."""
    schema, definitions = _embed(answer, "#/properties/answer/anyOf/0")
    fields: dict[str, Any] = {
        "answer": {"anyOf": [schema, _NULL], "description": "null if the sources do not say."}
    }
    if not answer.has_quotes:
        fields["evidence"] = _EVIDENCE
    evidence = _EVIDENCE if answer.has_quotes else {**_EVIDENCE, "minItems": 1}
    rest = {"evidence": _EVIDENCE, "computed": _COMPUTED}
    answered = _record({"answer": answer, **rest, "evidence": evidence}, list(fields))
    unanswered = _record({"answer": _NULL, **rest}, ["answer"])
    branches = [answered, unanswered]
    if not answer.has_quotes:  # Otherwise the first takes it already.
        empty = {"allOf": [answer, _nothing()]}
        branches.append(_record({"answer": empty, **rest}, ["answer"]))
    if answer_only:
        branches = [_record({"answer": each}, ["answer"]) for each in (answer, _NULL)]
    compiled = compile_schema({"anyOf": branches})
    has_figures = computes and _FIGURES.search(json.dumps(answer.json_schema, default=str))
    shown = _record(fields | ({"computed": _COMPUTED} if has_figures else {}), list(fields))
    return Form(shown | definitions, compiled, wrapped=True)


@cache
def _nothing() -> CompiledSchema:
    return compile_schema(_NOTHING)


def says_nothing(answer: Any) -> bool:
    """An empty list, or an object of nulls and such lists: "there are none" needs no quote."""
    if isinstance(answer, dict):
        return all(map(says_nothing, answer.values()))
    return answer in (None, [])


def _embed(answer: CompiledSchema, place: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The schema as it reads at `place` in a larger one, and its definitions for that root."""

    def move(part: Any) -> Any:
        if isinstance(part, list):
            return [move(item) for item in part]
        if not isinstance(part, dict):
            return part
        moved = {key: move(value) for key, value in part.items()}
        if isinstance(reference := part.get("$ref"), str):
            local = reference.removeprefix(own_id) or "#"
            moved["$ref"] = re.sub(r"^#(?!/\$defs/|/definitions/)(?=/|$)", place, local)
        return moved

    given = answer.json_schema if isinstance(answer.json_schema, dict) else {}
    own_id = str(given.get("$id", "")).rstrip("#")
    schema = move({key: part for key, part in given.items() if key not in ("$schema", "$id")})
    return schema, {key: schema.pop(key) for key in ("$defs", "definitions") if key in schema}
