"""Seeded comparisons with Pydantic: what it would accept is never stopped."""

import dataclasses
import datetime
import json
import random
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import Enum, IntEnum, IntFlag, StrEnum
from fractions import Fraction
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NotRequired
from uuid import UUID

import pydantic as p
import pydantic_core
import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypeAliasType, TypedDict

from groundwire.validator import compile_schema
from tests.validator.support import mutated, parsed, random_chunks, seeds, spelled, violation_in

Colour = Enum("Colour", {"A": "a", "B": "abc"})
Mixed = Enum("Mixed", {"A": "a", "ONE": 1, "NONE": None, "PAIR": [1, 2]})
Level = IntEnum("Level", {"LOW": 1, "HIGH": 3})
Short = TypeAliasType("Short", Annotated[str, Field(max_length=3)])


class Forgiving(StrEnum):
    A = "a"

    @classmethod
    def _missing_(cls, value):
        return cls.A if value in ("A", 1) else None


class Point(NamedTuple):
    a: int
    b: int = 0


class Partial(TypedDict):
    a: int
    b: NotRequired[str]


@dataclasses.dataclass
class Plain:
    a: int
    b: str = ""


class Unwrapping(BaseModel):
    a: int

    @p.model_validator(mode="before")
    @classmethod
    def unwrap(cls, data):
        return data.get("x", data) if isinstance(data, dict) else data


class Initialised(BaseModel):
    a: int

    def __init__(self, **fields):
        super().__init__(**{"a": 1} | fields)


class Tree(BaseModel):
    a: int
    b: "list[Tree] | None" = None


class Cat(BaseModel):
    x: Literal["a"] = "a"
    a: int


class Dog(BaseModel):
    x: Literal["abc"]


def or_zero(value, handler):
    try:
        return handler(value)
    except p.ValidationError:
        return 0


def text(**constraints):
    return Annotated[str, p.StringConstraints(**constraints)]


# On these, the verdict is Pydantic's own.
EXACT = [
    *[int, float, bool, str, bytes, None, Any, Decimal, Fraction, complex, UUID, p.HttpUrl],
    *[datetime.date, datetime.time, datetime.datetime, datetime.timedelta, p.AwareDatetime],
    *[p.StrictInt, p.StrictFloat, p.StrictBool, p.FiniteFloat, p.PositiveInt, int | None],
    *[Colour, Level, Literal[1, 2], Literal[True], Literal["a", None], Literal["a", 3]],
    *[
        Literal[StrEnum("Letter", {"A": "a"}).A],
        Annotated[float, Field(multiple_of=0.1, le=3)],
        p.conbytes(max_length=1),
    ],
    *[p.condecimal(max_digits=3, decimal_places=1), text(min_length=1, max_length=3)],
    *[text(strip_whitespace=True, max_length=3), text(to_lower=True, pattern="^[a-z]+$")],
    *[text(pattern=r) for r in (r"^\w+$", "^a$", r"^\p{L}+$", "^[[:alpha:]]+$", r"(?i)^a\z")],
    *[text(pattern=r) for r in (r"^[\w&&[^a]]+$", r"\ba\b", "(?x) a b", r"^\d{1, 2}$")],
    *[list[int], tuple[int, str], tuple[int, ...], dict[str, int], int | list[str], Tree],
    *[p.conlist(int, min_length=1, max_length=2), Partial, Plain, p.RootModel[list[int]]],
]
LOOSE = [
    *[Mixed, Forgiving, IntFlag("Bits", ["A", "B"]), Short, Point, Unwrapping, Initialised],
    *[set[int], frozenset[str], p.conset(int, max_length=2), Sequence[int], Iterable[int]],
    *[deque[int], OrderedDict[str, int], defaultdict[str, int], Counter[str], dict[int, int]],
    *[dict[Colour, int], dict[Level, int], dict[bool, int], dict[text(pattern="^a"), int]],
    *[Path, IPv4Address, p.SecretStr, p.Json[int], p.JsonValue, p.Base64Str, p.ByteSize],
    *[re.Pattern, p.SkipValidation[int], p.conlist(p.OnErrorOmit[int], max_length=1)],
    *[int | SkipJsonSchema[None], Annotated[Cat | Dog, Field(discriminator="x")], Cat | Dog],
    *[text(pattern=re.compile("^a$", re.IGNORECASE)), text(pattern=re.compile(r"^\w+\b"))],
    Annotated[list[str], p.BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)],
    Annotated[int, p.WrapValidator(or_zero)],
    Annotated[int, p.PlainValidator(lambda value: 1)],
    Annotated[str, p.AfterValidator(lambda value: value[:3]), Field(max_length=3)],
    Annotated[str, p.WithJsonSchema({"const": "a"})],
]
SCALARS = [None, True, False, 0, 1, 2, 3, -1, 0.0, 0.3, 1.25, 3.0, 90, 1e30, 1704067200, 10**30]
SCALARS += ["", " ", "a", "A", "a\n", "ab", "abc", " abc ", "abcdef", "é", "e\u0301", "हिंदी", "a,b"]
SCALARS += ["1", "3", " 3 ", "\u20031", "+3", "1_000", "3.0", "1.5", "-1E2", ".5", "٣", "1/2", "2j"]
SCALARS += ["inf", "-Infinity", "NaN", "true", "YES", "off", "n", "many", "YWJj", "1KB", "P1D"]
SCALARS += ["2024-01-01", "2024-02-30", "2024-01-01T00:00:00", "2024-01-01 10:00Z", "10:30"]
SCALARS += ["https://example.com", "10.0.0.1", "12345678123456781234567812345678"]
CONTAINERS = [[], [1], [1, 1], [1, 1, 2], [1, 2], [1, "a"], ["a", "a"], [0, [1], 0], {}, {"1": 1}]
CONTAINERS += [{"a": 1}, {"a": "1", "b": "x"}, {"a": 1, "b": 2}, {"x": {"a": 1}}, {"true": 1}]
CONTAINERS += [{"x": "a", "a": 1}, {"x": "abc"}, {"a": 1, "b": [{"a": 2}, {"a": "z"}]}, {"b": 1}]
CONFIGS = [
    {},
    {"strict": True},
    {"extra": "forbid"},
    {"extra": "forbid", "populate_by_name": True},
    {"validate_by_alias": False, "validate_by_name": True},
    {"str_strip_whitespace": True, "str_max_length": 3, "str_to_lower": True},
    {"coerce_numbers_to_str": True, "allow_inf_nan": False, "val_json_bytes": "base64"},
    {"regex_engine": "python-re", "use_enum_values": True, "str_min_length": 2},
]
ALIASES = [None, None, "y", AliasChoices("y", "z"), AliasPath("y", 0), AliasPath("y", "a")]


def pydantic_accepts(adapter, data):
    try:
        parsed(data)
        adapter.validate_json(data)
    except (ValueError, TypeError, ZeroDivisionError):
        return False
    return True


@pytest.mark.parametrize("annotation", EXACT + LOOSE, ids=lambda a: str(a)[:40].split(" at ")[0])
def test_a_type_takes_all_that_pydantic_does(annotation):
    rng, adapter = random.Random(0), p.TypeAdapter(annotation)
    compiled, taken = compile_schema(adapter), 0
    for value in SCALARS + CONTAINERS:
        data = spelled(rng, value).encode()
        for document in (data, mutated(rng, data)):
            violation = violation_in(compiled.validator(), random_chunks(rng, document))
            if pydantic_accepts(adapter, document):
                assert violation is None, document
                taken += 1
            elif any(annotation is exact for exact in EXACT):
                assert violation is not None, document
    assert taken


@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
@pytest.mark.parametrize("config", CONFIGS[1:2] + CONFIGS[5:], ids=str)
@pytest.mark.parametrize("quarter", seeds(4))
def test_settings_reach_fields_and_shared_definitions(config, quarter):
    for annotation in (EXACT + LOOSE)[quarter::4]:
        try:
            inner = create_model("Inner", __config__=ConfigDict(**config), a=(annotation, None))
        except pydantic_core.SchemaError:  # a Rust pattern under the Python engine
            continue
        adapter = p.TypeAdapter(create_model("Outer", x=(inner, None), b=(annotation, None)))
        compiled = compile_schema(adapter)
        for value in SCALARS + CONTAINERS:
            for data in (json.dumps(d).encode() for d in ({"x": {"a": value}}, {"b": value})):
                if pydantic_accepts(adapter, data):
                    assert violation_in(compiled.validator(), [data]) is None, (annotation, data)


def random_model(rng, depth=1):
    def field():
        annotation = rng.choice(EXACT + LOOSE)
        if depth and rng.random() < 0.2:
            annotation = random_model(rng, depth - 1)
        default = rng.choice([..., None])
        return annotation, Field(default, validation_alias=rng.choice(ALIASES))

    config = ConfigDict(**rng.choice(CONFIGS))
    try:
        return create_model("Model", __config__=config, **{name: field() for name in "ab"})
    except pydantic_core.SchemaError:  # a Rust pattern under the Python engine
        return random_model(rng, depth)


@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
@pytest.mark.parametrize("seed", seeds(4))
def test_a_model_takes_all_that_pydantic_does(seed):
    rng, taken = random.Random(seed), 0
    for _ in range(30):
        adapter = p.TypeAdapter(random_model(rng))
        compiled = compile_schema(adapter)
        for _ in range(150):
            keys = rng.sample("abyz", rng.randrange(4))
            data = spelled(rng, {key: rng.choice(SCALARS + CONTAINERS) for key in keys}).encode()
            if pydantic_accepts(adapter, data):
                violation = violation_in(compiled.validator(), random_chunks(rng, data))
                assert violation is None, (adapter.core_schema, data)
                taken += 1
    assert taken > 100
