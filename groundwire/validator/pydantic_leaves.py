"""Rules for Pydantic's scalar types. Pydantic itself judges each value when it closes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from typing import Any

from pydantic_core import SchemaValidator, ValidationError

from groundwire.validator.dialects import PYTHON, RUST
from groundwire.validator.patterns import Pattern
from groundwire.validator.rules import ANYTHING, KINDS, Rule, Span, enumeration, only
from groundwire.validator.violation import Fault, one_of

CoreSchema = Mapping[str, Any]

_SCALARS = KINDS - {"array", "object"}
# More than Pydantic takes, but little enough that a word dies at its first letter.
_NUMERALS = {
    "int": r"^[\s0-9_.+-]*$",
    "float": r"(?i)^[\s_+-]*(?:[0-9.][0-9_.e+-]*|i[nfity_]*|n[an_]*)?[\s_]*$",
    "bool": r"(?i)^(?:[01tfyn]|on|off|no|yes|true|false)$",
}
_LABELS = {
    "int": "an integer",
    "float": "a number",
    "bool": "true or false",
    "decimal": "a decimal number",
    "date": "a date such as 2024-12-31",
    "time": "a time such as 23:59:00",
    "datetime": "a date and time such as 2024-12-31T23:59:00Z",
    "timedelta": "a duration such as P1DT12H",
    "uuid": "a UUID",
    "url": "a URL",
    "multi-host-url": "a URL",
    "bytes": "a string",
}
_FLAGS = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x", re.ASCII: "a"}
LEAVES = {*_LABELS, "str", "none", "literal", "enum", "complex", "fraction"}


def leaf(schema: CoreSchema, config: CoreSchema, patterns: dict[str, Pattern]) -> Rule:
    kind = schema["type"]
    if kind == "none":
        return Rule(only("null"))
    if kind == "str":
        return _string(schema, config, patterns)
    if kind in ("literal", "enum"):
        return _listed(schema, config)
    rule = judged(schema, config, _LABELS.get(kind))
    if kind in _LABELS and kind != "decimal":
        rule.kinds = _SCALARS
    if kind in ("bytes", "uuid", "url", "multi-host-url"):
        rule.kinds = only("string")
    if kind in _NUMERALS:
        rule.patterns = [_numeral(kind)]
        if schema.get("strict", config.get("strict")):
            rule.kinds -= {"string"}
    return rule


@cache
def _numeral(kind: str) -> Pattern:
    return Pattern(_NUMERALS[kind], RUST)


def judged(schema: CoreSchema, config: CoreSchema, label: str | None) -> Rule:
    return Rule(check=_check(schema, config, label), label=label)


def _check(
    schema: CoreSchema, config: CoreSchema, label: str | None
) -> Callable[[bytes], Fault | None]:
    validate = SchemaValidator(schema, config).validate_json  # type: ignore[arg-type]

    def check(written: bytes) -> Fault | None:
        try:
            validate(written)
        except ValidationError as error:
            first = error.errors(include_url=False)[0]
            return Fault(_kind(first["type"]), _wanted(first["msg"], label))
        return None

    return check


def _kind(error: str) -> str:
    if error.startswith(("greater_than", "less_than", "multiple_of", "finite", "decimal_max")):
        return "bound"
    if error.endswith(("too_short", "too_long")):
        return "length"
    if error.startswith(("date", "time", "uuid", "url")) and not error.endswith("_type"):
        return "format"
    return {"enum": "enum", "literal_error": "enum", "string_pattern_mismatch": "pattern"}.get(
        error, "type"
    )


def _wanted(message: str, label: str | None) -> str:
    wanted = message.removeprefix("Input should be ")
    if wanted == message or (label and wanted.startswith("a valid ") and "such as" in label):
        return f"{label or 'a valid value'} ({message})"
    is_a_noun = wanted.startswith(("a valid ", "a finite", "'")) or not label
    return wanted if is_a_noun else f"{label} that is {wanted}"


def _string(schema: CoreSchema, config: CoreSchema, patterns: dict[str, Pattern]) -> Rule:
    def setting(name: str, prefix: str = "", default: Any = None) -> Any:
        value = schema.get(name, config.get(prefix + name))
        return default if value is None else value

    rule = Rule(only("string"))
    rule.length = Span(setting("min_length", "str_", 0), setting("max_length", "str_", math.inf))
    if pattern := schema.get("pattern"):
        source: str = pattern if isinstance(pattern, str) else pattern.pattern
        if isinstance(pattern, str) and setting("regex_engine") != "python-re":
            patterns[source] = Pattern(source, RUST)
        else:
            flags = "".join(v for k, v in _FLAGS.items() if getattr(pattern, "flags", 0) & k)
            patterns[source] = Pattern(f"(?{flags}){source}" if flags else source, PYTHON)
        rule.patterns = [patterns[source]]
    coerces = setting("coerce_numbers_to_str")
    if coerces or (setting("strip_whitespace", "str_") and (pattern or rule.length != Span())):
        # Python's `re` is left out, since it cannot be given a time limit.
        unsafe = rule.patterns and rule.patterns[0].dialect is PYTHON
        rule = judged(
            {k: v for k, v in schema.items() if not unsafe or k != "pattern"}, config, None
        )
        rule.kinds = only("string", "number") if coerces else only("string")
    return rule


def _listed(schema: CoreSchema, config: CoreSchema) -> Rule:
    cls = schema.get("cls")
    if cls and getattr(cls._missing_, "__func__", None) is not vars(Enum)["_missing_"].__func__:
        return ANYTHING
    members = schema["members"] if cls else schema["expected"]
    values = [member.value if isinstance(member, Enum) else member for member in members]
    if all(value is None or type(value) is str for value in values):
        return enumeration(values)
    rule = judged(schema, config, None)
    rule.label = one_of(values)
    if all(value is None or type(value) in (str, int, float, bool) for value in values):
        rule.kinds = _SCALARS
        if schema.get("sub_type") not in ("int", "float"):
            rule.kinds -= {"string"}
            words = enumeration(value for value in values if isinstance(value, str))
            words.label = rule.label
            return Rule(any_of=[[rule, words]])
        rule.patterns = [_numeral(schema["sub_type"])]
    return rule
