"""A schema, compiled once to validate many streams."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from groundwire.errors import SchemaError
from groundwire.validator.from_json_schema import Embeddable, JsonSchemaReader
from groundwire.validator.machine import Validator
from groundwire.validator.patterns import Pattern
from groundwire.validator.rules import ANYTHING, Rule, reachable
from groundwire.validator.run import Run
from groundwire.validator.shapes import Grammar, Shapes
from groundwire.validator.sources import prepared
from groundwire.validator.states import Graph
from groundwire.validator.structure import Demands, Root

if TYPE_CHECKING:
    from groundwire.validator.from_pydantic import Choices


def compile_schema(
    schema: Any, *, formats: bool = False, choices: Choices | None = None
) -> CompiledSchema:
    """Compiles a JSON Schema, or anything that Pydantic validates. Raises `SchemaError`.

    `formats` makes a JSON Schema's `format` an assertion. `choices` narrows fields of Pydantic
    models and dataclasses, named by class and field name, to the given values.
    """
    try:
        if isinstance(schema, bool | Mapping | CompiledSchema):
            if choices:
                raise SchemaError("choices narrow Pydantic fields. In a JSON Schema, use enum.")
            if isinstance(schema, CompiledSchema):
                return schema
            return CompiledSchema(_copied(schema, lambda part: part), formats=formats)
        from groundwire.validator.from_pydantic import read_type

        shown, rule, patterns = read_type(schema, choices or {})
        compiled = CompiledSchema(shown, lax=rule, patterns=patterns)
        if "'x-quote': True" in repr(shown):
            compiled._rule(strict=True)  # refuses a mark on anything but a string value
            if not compiled.has_quotes:
                raise SchemaError("x-quote cannot be enforced there. Put it on a str field.")
        return compiled
    except RecursionError:
        raise SchemaError("The schema is nested too deeply.") from None


class CompiledSchema(Embeddable):
    """Safe to share between threads, and usable as a subschema of a dict schema."""

    def __init__(
        self,
        schema: Any,
        *,
        formats: bool = False,
        lax: Rule | None = None,
        patterns: Mapping[str, Pattern] | None = None,
    ) -> None:
        self._schema, self._formats, self._patterns = schema, formats, patterns
        self._rules: dict[bool, Rule] = {False: lax} if lax else {}
        self._machines: dict[bool, tuple[Graph, Demands]] = {}
        self._machine(strict=False)

    @cached_property
    def json_schema(self) -> Any:
        """The schema to show a model."""
        numbers = count(1)

        def written_out(part: CompiledSchema) -> Any:
            if "'$ref'" not in repr(part.json_schema):
                return part.json_schema
            return {"$id": f"urn:groundwire:part:{next(numbers)}", **part.json_schema}

        return _copied(self._schema, written_out)

    @cached_property
    def has_quotes(self) -> bool:
        return any(rule.quote for rule in reachable(self._rule(strict=False)))

    def validator(self, sources: Iterable[str] = (), *, strict: bool = False) -> Validator:
        """`sources` are the texts that quotes come from. `strict` is for steering a model."""
        if isinstance(sources, str):
            raise TypeError("sources must be a list of texts, not one string.")
        graph, demands = self._machine(strict)
        return Validator(Run(graph.state(Root, demands), prepared(tuple(sources))))

    def shapes(self, *, strict: bool) -> Shapes:
        """What the document may be."""
        ((_, shapes),) = self._machine(strict)[1]
        return shapes

    def _machine(self, strict: bool) -> tuple[Graph, Demands]:
        if strict not in self._machines:
            grammar = Grammar(strict)
            # The document is treated as the one value of a container that asks nothing else.
            (document,) = grammar.options([ANYTHING])
            demands = ((document, grammar.options([self._rule(strict)])),)
            self._machines[strict] = Graph(strict), demands
        return self._machines[strict]

    def _rule(self, strict: bool) -> Rule:
        if strict not in self._rules:
            self._rules[strict] = JsonSchemaReader(
                self._schema, formats=self._formats, strict=strict, patterns=self._patterns
            ).read()
        return self._rules[strict]


def _copied(schema: Any, replace: Callable[[CompiledSchema], Any]) -> Any:
    if isinstance(schema, CompiledSchema):
        return replace(schema)
    if isinstance(schema, Mapping):
        if odd := [key for key in schema if not isinstance(key, str)]:
            raise SchemaError(f"The keys in a JSON Schema are strings, but one is {odd[0]!r}.")
        return {key: _copied(value, replace) for key, value in schema.items()}
    if isinstance(schema, list | tuple):
        return [_copied(item, replace) for item in schema]
    return schema
