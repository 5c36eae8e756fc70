"""A schema as the outline of a reply. Shown a JSON Schema, a small model copies the schema."""

import json
from typing import Any

from groundwire.fields import resolver

_MOST_CHOICES = 30
_MOST_PARTS = 300
_QUOTE = "<quote from a source>"
_WORDS = {"string": "text", "boolean": "true or false"}
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
    "pattern": "matching",
}


def with_shape(task: str, schema: dict[str, Any], *, steered: bool = False) -> str:
    return f"{task}\n\nReply in JSON: {shape_of(schema, steered=steered)}".lstrip()


def shape_of(schema: dict[str, Any], *, steered: bool = False) -> str:
    """Such as `{"name": <text>, "floors": [<integer: above ground>, ...]}`."""
    return _Shaper(schema, steered).outline(schema, ())


class _Shaper:
    def __init__(self, root: dict[str, Any], steered: bool) -> None:
        self._resolve, self._steered = resolver(root), steered
        self._parts = 0

    def outline(self, schema: Any, within: tuple[str, ...]) -> str:
        self._parts += 1  # References can make a short schema's outline exponentially long.
        if not isinstance(schema, dict) or self._parts > _MOST_PARTS:
            return "<value>"
        if reference := schema.get("$ref"):
            if reference in within:
                return f"<another {reference.rpartition('/')[2].strip('#') or 'such object'}>"
            rest = {key: value for key, value in schema.items() if key != "$ref"}
            return self.outline(self._resolve(reference) | rest, (*within, reference))
        shape, description = self._shape(schema, within), schema.get("description")
        # An object's description is its class's docstring, which says less than its fields do.
        if not description or "properties" in schema or shape in (_QUOTE, f"[{_QUOTE}, ...]"):
            return shape
        return f"{shape} ({' '.join(str(description).split()).rstrip('.')})"

    def _shape(self, schema: dict[str, Any], within: tuple[str, ...]) -> str:
        if choices := [schema["const"]] if "const" in schema else schema.get("enum"):
            shown = [_json(choice) for choice in choices[:_MOST_CHOICES]]
            return " or ".join(shown + ["..."] * (len(choices) > _MOST_CHOICES))
        kind = schema.get("type")
        if isinstance(kind, list):
            return " or ".join(self._shape(schema | {"type": each}, within) for each in kind)
        if kind in (None, "object") and (fields := schema.get("properties")):
            if self._steered and list(fields) == ["quote", "value"]:
                fields = dict(reversed(fields.items()))  # The value will steer its quote.
            pairs = (f"{_json(key)}: {self.outline(part, within)}" for key, part in fields.items())
            return f"{{{', '.join(pairs)}}}"
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            return " or ".join(dict.fromkeys(self.outline(each, within) for each in branches))
        if kind in (None, "object") and (parts := schema.get("allOf")):
            return " and ".join(self.outline(part, within) for part in parts)
        if kind == "object":
            return f"{{<key>: {self.outline(schema.get('additionalProperties'), within)}, ...}}"
        if kind == "array":
            if fixed := schema.get("prefixItems"):
                return f"[{', '.join(self.outline(item, within) for item in fixed)}]"
            return f"[{self.outline(schema.get('items'), within)}, ...]"
        return "null" if kind == "null" else _placeholder(schema)


def _placeholder(schema: dict[str, Any]) -> str:
    if schema.get("x-quote"):
        return _QUOTE
    kind = schema.get("format") or schema.get("type", "value")
    bounds = (f"{words} {schema[key]}" for key, words in _BOUNDS.items() if key in schema)
    return f"<{', '.join([_WORDS.get(kind, kind), *bounds])}>"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
