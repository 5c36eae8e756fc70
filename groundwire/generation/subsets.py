"""A schema with only some of its top-level fields."""

from collections.abc import Collection
from inspect import getattr_static
from typing import Any

from pydantic import AliasChoices, BaseModel, create_model, field_serializer, field_validator
from pydantic.fields import FieldInfo

from groundwire.generation.target import target_for

_DEFINITIONS = ("$defs", "definitions")


def only_fields(schema: Any, names: Collection[str]) -> Any:
    """The caller's own type, cut down, or None where a reference or a union holds its fields.

    A model keeps its fields' validators and serializers, but not its own.
    """
    if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        shown = target_for(schema).json_schema
        if not shown.get("properties", {}).keys() >= set(names):
            return None
        words = {key: shown[key] for key in ("title", "description") if key in shown}
        return words | _with_fields(shown, names)
    fields: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in schema.model_fields.items()
        if _written_as(name, field) in names
    }
    if len(fields) < len(names):
        return None
    own = schema.__pydantic_decorators__
    methods: dict[str, Any] = {
        name: field_validator(*each.info.fields, mode=each.info.mode, check_fields=False)(
            classmethod(each.func.__func__) if hasattr(each.func, "__func__") else each.func
        )
        for name, each in own.field_validators.items()
    }
    for name, writer in own.field_serializers.items():
        options = {key: getattr(writer.info, key) for key in ("mode", "return_type", "when_used")}
        serializing: Any = field_serializer(*writer.info.fields, check_fields=False, **options)
        methods[name] = serializing(getattr_static(schema, name))
    return create_model(
        schema.__name__,
        __doc__=schema.__doc__,
        __config__=schema.model_config,
        __validators__=methods,
        **fields,
    )


def _written_as(name: str, field: FieldInfo) -> str:
    """Of a choice of aliases, a model is shown the first that is no path."""
    alias = field.validation_alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return next((each for each in choices if isinstance(each, str)), name)


def _with_fields(schema: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    fields = {name: part for name, part in schema["properties"].items() if name in names}
    required = [name for name in schema.get("required", ()) if name in names]
    shared = {key: schema[key] for key in ("$schema", *_DEFINITIONS) if key in schema}
    return {"type": "object", "properties": fields, "required": required, **shared}
