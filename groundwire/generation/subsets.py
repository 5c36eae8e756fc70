"""A schema with only some of its top-level fields."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, create_model, field_validator

from groundwire.generation.target import target_for

_DEFINITIONS = ("$defs", "definitions")


def nullable_fields(schema: dict[str, Any], names: Collection[str] | None) -> dict[str, Any]:
    """For one part of an answer, whose sources may lack any field. None names them all."""
    if "properties" not in schema:
        return {key: part for key, part in schema.items() if key != "minItems"}
    subset = _with_fields(schema, schema["properties"] if names is None else names)
    fields = {name: _or_null(field) for name, field in subset["properties"].items()}
    return subset | {"properties": fields, "required": list(fields), "additionalProperties": False}


def only_fields(schema: Any, names: Collection[str]) -> Any:
    """The caller's own type, cut down. A model keeps its fields' validators, but not its own."""
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        return _with_fields(target_for(schema).json_schema, names)
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in schema.model_fields.items()
        if {name, field.alias, field.serialization_alias} & set(names)
    }
    validators: dict[str, Any] = {
        name: field_validator(*each.info.fields, mode=each.info.mode, check_fields=False)(
            classmethod(each.func.__func__) if hasattr(each.func, "__func__") else each.func
        )
        for name, each in schema.__pydantic_decorators__.field_validators.items()
    }
    return create_model(
        schema.__name__, __config__=schema.model_config, __validators__=validators, **fields
    )


def _with_fields(schema: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    fields = {name: part for name, part in schema["properties"].items() if name in names}
    required = [name for name in schema.get("required", ()) if name in names]
    shared = {key: schema[key] for key in ("$schema", *_DEFINITIONS) if key in schema}
    return {"type": "object", "properties": fields, "required": required, **shared}


def _or_null(field: Any) -> Any:
    if not isinstance(field, dict) or {"type": "null"} in field.get("anyOf", ()):
        return field
    words = {key: field[key] for key in ("title", "description") if key in field}
    rest = {key: part for key, part in field.items() if key not in words}
    return {"anyOf": [rest, {"type": "null"}], **words}
