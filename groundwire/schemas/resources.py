"""Fields that the caller fills with live objects, and that the model never sees."""

import dataclasses
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Any, NoReturn

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, PydanticOmit, core_schema, to_jsonable_python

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
        self.metadata.append(Placeholder(name, key))

    def __get_pydantic_core_schema__(self, *_: Any) -> NoReturn:
        raise SchemaError(
            "Resource must annotate a whole field, as in "
            "`db: Annotated[Connection | None, Resource('db')]`."
        )


@dataclass(frozen=True)
class Placeholder:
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
    slot: Placeholder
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


def declarations(schema: CoreSchema) -> Iterator[Declaration]:
    """Every resource field in a Pydantic core schema."""
    for part, owner, siblings in parts_of(schema):
        if slot := part.get("metadata", {}).get(_MARK):
            if slot.key and slot.key not in siblings:
                raise SchemaError(f"{owner.__name__} has no field {slot.key!r} to use as a key.")
            yield Declaration(slot, owner, _holds_model(siblings.get(slot.key)))


def parts_of(
    schema: Any, owner: type = object, siblings: Mapping[str, Any] | None = None
) -> Iterator[tuple[dict[str, Any], type, Mapping[str, Any]]]:
    """Each part of a core schema, with the class that it is in and that class's fields."""
    if isinstance(schema, list | tuple):
        for part in schema:
            yield from parts_of(part, owner, siblings)
    if not isinstance(schema, dict):
        return
    yield schema, owner, siblings or {}
    if fields := schema.get("fields"):
        named = fields if isinstance(fields, dict) else None  # A dataclass has a list.
        siblings = named or {f["name"]: f for f in fields if isinstance(f, dict)}
        parts = list(siblings.values())
    else:
        parts = [part for name, part in schema.items() if name not in ("metadata", "default")]
    if isinstance(choices := schema.get("choices"), dict):  # Its keys are the user's tags.
        parts = list(choices.values())
    yield from parts_of(parts, schema.get("cls", owner), siblings)


def _holds_model(schema: Any) -> bool:
    while schema and schema["type"] != "model" and "schema" in schema:
        schema = schema["schema"]
    return bool(schema) and schema["type"] in ("model", "definition-ref")


@dataclass(frozen=True)
class Vacancy:
    """A resource field of a built object, still to be filled."""

    owner: Any
    field: str
    slot: Placeholder

    @property
    def key(self) -> Any:
        key = fields_of(self.owner).get(self.slot.key)
        return key.value if isinstance(key, Cited) else key

    def keys_in(self, mapping: Mapping[Any, Any]) -> list[Any]:
        """The key itself or, as the model chose from the keys' JSON forms, one of the same form."""
        if isinstance(self.key, Hashable) and self.key in mapping:
            return [self.key]
        form = str(to_jsonable_python(self.key))
        return [key for key in mapping if str(to_jsonable_python(key)) == form]

    def fill(self, value: Any) -> None:
        if isinstance(self.owner, MutableMapping):
            self.owner[self.field] = value
        else:
            object.__setattr__(self.owner, self.field, value)  # Frozen classes too.


def vacancies(value: Any, within: tuple[int, ...] = ()) -> Iterator[Vacancy]:
    if id(value) in within:  # A validator may have linked a child to its parent.
        return
    for name, part in fields_of(value).items():
        if isinstance(part, Placeholder):
            yield Vacancy(value, name, part)
        else:
            yield from vacancies(part, (*within, id(value)))


def fields_of(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, BaseModel):
        return vars(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, list | tuple | set | frozenset | deque):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
