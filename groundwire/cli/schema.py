"""--schema and --field: a JSON Schema file, a type in the user's own code, or simple fields."""

import json
import sys
from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from groundwire.errors import SchemaError


def _nullable(kind: str, **more: Any) -> dict[str, Any]:
    return {"anyOf": [{"type": kind, **more}, {"type": "null"}]}


# As the page's form defines them, so that a table is the same in both.
_TYPES = {
    name: definition
    for names, definition in {
        "text string str": _nullable("string"),
        "number float": _nullable("number"),
        "integer int": _nullable("integer"),
        "date": _nullable("string", format="date"),
        "boolean bool": _nullable("boolean"),
        "list": {"type": "array", "items": {"type": "string"}},
    }.items()
    for name in names.split()
}
_KINDS = "text, number, integer, date, boolean, list, or choices such as paid|open"

schema_option = click.option(
    "--schema", metavar="FILE.json|FILE.py|module:Class", help="The type of each answer."
)
field_option = click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME[:TYPE[:DESCRIPTION]]",
    help=f"In place of --schema, once for each field. TYPE is {_KINDS}.",
)


def load_schema(text: str | None, fields: Sequence[str] = ()) -> Any:
    if fields and text is not None:
        raise SchemaError("Give either --schema or --field, not both.")
    if text is None:
        return _of_fields(fields) if fields else None
    if text.endswith(".py"):
        return _only_type_in(_imported(text), text)
    module, _, name = text.rpartition(":")
    if module and all(part.isidentifier() for part in name.split(".")) and text[-5:] != ".json":
        return _from_code(module, name)
    return _from_file(Path(text))


def _of_fields(fields: Sequence[str]) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    for field in fields:
        name, kind, description = (part.strip() for part in [*field.split(":", 2), "", ""][:3])
        if not name or name in properties:
            raise SchemaError(f"--field {field!r} needs a name of its own, as in total:number.")
        choices = list(dict.fromkeys(filter(None, map(str.strip, kind.split("|")))))
        known = _nullable("string", enum=choices) if choices[1:] else None
        if not (definition := known or _TYPES.get(kind.lower() or "text")):
            raise SchemaError(f"--field {name} has the type {kind!r}. The types are {_KINDS}.")
        properties[name] = definition | ({"description": description} if description else {})
    frame = {"type": "object", "additionalProperties": False}
    return frame | {"properties": properties, "required": list(properties)}


def _from_file(path: Path) -> Any:
    from groundwire.documents.text import read_bytes

    try:
        schema = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise SchemaError(f"{path} is not JSON in UTF-8: {error}.") from error
    if not isinstance(schema, dict):
        raise SchemaError(f"{path} must hold a JSON Schema, which is an object.")
    return schema


def _imported(module: str) -> ModuleType:
    folder, name = Path.cwd(), module
    if module.endswith(".py"):
        folder, name = Path(module).resolve().parent, Path(module).stem
        if not Path(module).is_file():
            raise SchemaError(f"{module} does not exist. Give FILE.json, FILE.py or module:Class.")
    sys.path.insert(0, str(folder))
    try:
        return import_module(name)
    except Exception as error:
        raise SchemaError(
            f"Cannot load {module}: {error}. Give FILE.json, FILE.py or module:Class."
        ) from error


def _from_code(module: str, name: str) -> Any:
    loaded = _imported(module)
    try:
        return reduce(getattr, name.split("."), loaded)
    except AttributeError as error:
        known = ", ".join(_types_in(loaded)) or "none"
        raise SchemaError(f"{module} has no {name}. Its types: {known}.") from error


def _types_in(module: ModuleType) -> dict[str, type]:
    from pydantic import BaseModel
    from typing_extensions import is_typeddict

    return {
        name: each
        for name, each in vars(module).items()
        if isinstance(each, type) and each.__module__ == module.__name__ and name[0] != "_"
        if issubclass(each, BaseModel) or is_dataclass(each) or is_typeddict(each)
    }


def _only_type_in(module: ModuleType, file: str) -> type:
    """An invoice's file may have the type of its lines too, which is no rival."""
    from groundwire.generation.target import target_for

    types = _types_in(module)
    parts = {
        part
        for name, each in (types.items() if len(types) > 1 else ())
        for part in target_for(each).json_schema.get("$defs", ())
        if part != name
    }
    if len(outermost := types.keys() - parts) == 1:
        return types[outermost.pop()]
    if not types:
        raise SchemaError(f"{file} defines no Pydantic model, dataclass or TypedDict.")
    named = ", ".join(f"{file}:{name}" for name in types)
    raise SchemaError(f"{file} has several types. Name one: {named}.")
