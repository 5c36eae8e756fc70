"""The --schema flag: a JSON Schema file, or a type in the user's own code."""

import json
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from groundwire.errors import SchemaError


def load_schema(text: str | None) -> Any:
    if text is None:
        return None
    module, _, name = text.rpartition(":")
    if module and all(part.isidentifier() for part in name.split(".")) and text[-5:] != ".json":
        return _from_code(module, name)
    return _from_file(Path(text))


def _from_file(path: Path) -> Any:
    from groundwire.documents.text import read_bytes

    try:
        schema = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise SchemaError(f"{path} is not JSON in UTF-8: {error}.") from error
    if not isinstance(schema, dict):
        raise SchemaError(f"{path} must hold a JSON Schema, which is an object.")
    return schema


def _from_code(module: str, name: str) -> Any:
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        return reduce(getattr, name.split("."), import_module(module))
    except Exception as error:
        raise SchemaError(
            f"Cannot load {name} from {module}: {error}. Give FILE.json or module:Class."
        ) from error
