"""The type that the caller asked for: a Pydantic type or a JSON Schema."""

import json
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

from pydantic import PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic_core import PydanticOmit, PydanticSerializationError, to_jsonable_python

from groundwire.errors import ResourceError, SchemaError
from groundwire.fields import Field, root_field
from groundwire.generation.fidelity import silent_changes
from groundwire.schemas.cited import QuoteFinder, quote_finder
from groundwire.schemas.resources import declarations, parts_of
from groundwire.validator import CompiledSchema, compile_schema


class Target:
    def __init__(self, schema: Any) -> None:
        self._adapter = None if isinstance(schema, dict | bool) else _adapter(schema)
        if isinstance(schema, dict):
            _refuse_example(schema)
        try:
            self._compiled = compile_schema(self._adapter or schema)
        except PydanticOmit:
            raise SchemaError("A Resource needs a model, a dataclass or a TypedDict.") from None
        self._declared = list(declarations(self._adapter.core_schema)) if self._adapter else []

    @property
    def json_schema(self) -> dict[str, Any]:
        shown = self._compiled.json_schema
        return shown if isinstance(shown, dict) else {}

    @cached_property
    def field(self) -> Field:
        return root_field(self.json_schema)

    @property
    def is_type(self) -> bool:
        return self._adapter is not None

    @property
    def has_quotes(self) -> bool:
        return self._compiled.has_quotes

    def check_resources(self, resources: Mapping[str, Any]) -> None:
        if not isinstance(resources, Mapping):
            raise ResourceError("resources must be a dict, from each name to its object.")
        for declared in self._declared:
            declared.check(resources)

    def compiled(self, resources: Mapping[str, Any]) -> CompiledSchema:
        """The machine, in which a field that is the key to a mapping takes only its keys."""
        choices: dict[tuple[type, str], list[Any]] = {}
        for declared in self._declared:
            source, key = resources[declared.slot.name], declared.slot.key
            if key and isinstance(source, Mapping) and not declared.key_is_cited:
                so_far = choices.get((declared.owner, key), source)
                choices[declared.owner, key] = [each for each in so_far if each in source]
        if not choices:
            return self._compiled
        try:
            plain = {field: to_jsonable_python(keys) for field, keys in choices.items()}
        except PydanticSerializationError as error:
            raise ResourceError(
                f"A model must be able to write a mapping's keys. {error}"
            ) from None
        return compile_schema(self._adapter, choices=plain)

    def build(self, document: str, find_quote: QuoteFinder) -> Any:
        """The object, with its resource fields still vacant. May raise `ValidationError`."""
        if self._adapter is None:
            return json.loads(document)
        token = quote_finder.set(find_quote)
        try:
            return self._adapter.validate_json(document)
        finally:
            quote_finder.reset(token)

    def silent_changes(self, document: str, output: Any) -> Iterator[tuple[str, str]]:
        return silent_changes(document, output, self._compiled)

    def plain(self, output: Any) -> Any:
        if self._adapter is None:
            return output
        try:
            return self._adapter.dump_python(output, mode="json", by_alias=True)
        except (AttributeError, PydanticSerializationError) as error:
            raise SchemaError(
                f"The answer cannot be written as JSON: {error}. A computed field cannot use a "
                "resource, since resources stay out of dumps: make it a plain property."
            ) from error


def _refuse_example(schema: dict[str, Any]) -> None:
    """JSON Schema ignores unknown keys, so `{"name": "string"}` would accept anything."""
    from jsonschema import Draft7Validator as older
    from jsonschema import Draft202012Validator as latest

    checks = {*latest.VALIDATORS, *older.VALIDATORS, "x-quote"}
    strangers = [key for key in schema if key not in ("title", "description") and key[:1] != "$"]
    if strangers and checks.isdisjoint(schema):
        raise SchemaError(
            f"This dict checks nothing, as {strangers[0]!r} is no JSON Schema keyword. "
            'Write it as {"type": "object", "properties": {...}}.'
        )


def _adapter(schema: Any) -> TypeAdapter[Any]:
    try:
        if isinstance(schema, str):
            raise SchemaError("A schema is a type or a JSON Schema dict, not a string.")
        adapter = schema if isinstance(schema, TypeAdapter) else TypeAdapter(schema)
        adapter.rebuild()
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        cause = error.message.partition("\n")[0]
        raise SchemaError(f"Pydantic cannot validate {schema!r}: {cause}") from error
    if any(part.get("type") == "generator" for part, *_ in parts_of(adapter.core_schema)):
        raise SchemaError("An Iterable can be read only once. Use a list.")
    return adapter


def target_for(schema: Any) -> Target:
    """Compiled once for each schema in use."""
    try:
        # The spelling tells apart types that are equal but not alike, as `int | str` reversed.
        return _remembered(
            json.dumps(schema) if isinstance(schema, dict) else (schema, str(schema))
        )
    except (TypeError, ValueError, RecursionError):
        return Target(schema)


@lru_cache(maxsize=64)
def _remembered(key: str | tuple[Hashable, str]) -> Target:
    return Target(json.loads(key) if isinstance(key, str) else key[0])
