"""Fields that the caller fills with live objects, and that the model never sees."""

import dataclasses
from collections import deque
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, NoReturn

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, PydanticOmit, core_schema

from groundwire.errors import ResourceError, SchemaError
from groundwire.schemas.cited import Cited, quote_finder

_MARK = "groundwire_resource"


class Resource(FieldInfo):  # type: ignore[misc]
    """`Annotated[T, Resource("db")]` is filled with `resources["db"]`.

    With `key`, the resource is a mapping or a function, sync or async, and the field gets
    what it gives for the value of the sibling field `key`.
    """

    def __init__(self, name: str, *, key: str | None = None) -> None:
        super().__init__(default=None, validate_default=True, exclude=True, repr=False)
        self.metadata.append(Slot(name, key))

    def __get_pydantic_core_schema__(self, *_: Any) -> NoReturn:
        raise SchemaError(
            "Resource must annotate a whole field, as in "
            "`db: Annotated[Connection | None, Resource('db')]`."
        )


@dataclass(frozen=True)
class Slot:
    """Describes a resource field, and stands in it from validation until it is filled."""

    name: str
    key: str | None

    def __get_pydantic_core_schema__(self, *_: Any) -> CoreSchema:
        return core_schema.no_info_after_validator_function(
            self._hold_place, core_schema.any_schema(), metadata={_MARK: self}
        )

    def __get_pydantic_json_schema__(self, *_: Any) -> NoReturn:
        raise PydanticOmit

    def _hold_place(self, value: Any) -> Any:
        """Whatever a model wrote here is dropped. What the user's own code passes is kept."""
        return self if quote_finder.get() else value


@dataclass(frozen=True)
class Declaration:
    slot: Slot
    owner: type
    key_is_cited: bool

    def check(self, resources: Mapping[str, Any]) -> None:
        name = self.slot.name
        if name not in resources:
            raise ResourceError(
                f"{self.owner.__name__} needs the resource {name!r}. "
                f"Pass resources={{{name!r}: ...}}."
            )
        source = resources[name]
        usable = len(source) > 0 if isinstance(source, Mapping) else callable(source)
        if self.slot.key and not usable:
            raise ResourceError(
                f"The resource {name!r} is looked up by {self.slot.key!r}, so it must be "
                "a function or a mapping that is not empty."
            )


def declarations(
    schema: Any, owner: type = object, siblings: Mapping[str, Any] | None = None
) -> Iterator[Declaration]:
    """Every resource field in a Pydantic core schema."""
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from declarations(part, owner, siblings)
    if not isinstance(schema, dict):
        return
    if slot := schema.get("metadata", {}).get(_MARK):
        if slot.key and slot.key not in (siblings or {}):
            raise SchemaError(f"{owner.__name__} has no field {slot.key!r} to use as a key.")
        yield Declaration(slot, owner, _holds_model((siblings or {}).get(slot.key)))
    if fields := schema.get("fields"):
        named = fields if isinstance(fields, dict) else None  # A dataclass has a list.
        siblings = named or {f["name"]: f for f in fields if isinstance(f, dict)}
        parts = list(siblings.values())
    else:
        parts = [part for name, part in schema.items() if name not in ("metadata", "default")]
    if isinstance(choices := schema.get("choices"), dict):  # Its keys are the user's tags.
        parts = list(choices.values())
    yield from declarations(parts, schema.get("cls", owner), siblings)


def _holds_model(schema: Any) -> bool:
    while schema and schema["type"] != "model" and "schema" in schema:
        schema = schema["schema"]
    return bool(schema) and schema["type"] in ("model", "definition-ref")


@dataclass(frozen=True)
class Vacancy:
    """A resource field of a built object, still to be filled."""

    owner: Any
    field: str
    slot: Slot

    @property
    def key(self) -> Any:
        key = _fields(self.owner).get(self.slot.key)
        return key.value if isinstance(key, Cited) else key

    def fill(self, value: Any) -> None:
        if isinstance(self.owner, MutableMapping):
            self.owner[self.field] = value
        else:
            object.__setattr__(self.owner, self.field, value)  # Frozen classes too.


def vacancies(value: Any) -> Iterator[Vacancy]:
    for name, part in _fields(value).items():
        if isinstance(part, Slot):
            yield Vacancy(value, name, part)
        else:
            yield from vacancies(part)


def _fields(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, BaseModel):
        return vars(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, list | tuple | set | frozenset | deque):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
