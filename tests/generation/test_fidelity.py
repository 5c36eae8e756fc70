"""A value never changes in silence, even where Pydantic would let it."""

import dataclasses
import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address
from typing import Annotated

import pytest
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    WithJsonSchema,
    model_validator,
)
from typing_extensions import TypedDict

from groundwire import ask, generate
from groundwire.generation.building import Rejected, build
from groundwire.generation.target import Target
from tests.standins.chat import chat_server
from tests.standins.world import QUESTION, answer


class Bridge(BaseModel):
    length_m: float | None = None
    opened: datetime | None = Field(None, validation_alias=AliasChoices("opened", "since"))


class Unwrapping(Bridge):
    @model_validator(mode="before")
    @classmethod
    def unwrap(cls, data):
        return data.get("Bridge", data)


class Roomy(Bridge, extra="allow"):
    pass


class Sparse(TypedDict, total=False):
    length_m: int


@dataclasses.dataclass
class Plain:
    length_m: int = 0


SCHEMA = {"type": "object", "properties": {"length_m": {"type": "number"}}}
WRAPPED = '{"Bridge": {"length_m": 412}}'
Year = Annotated[datetime, BeforeValidator(lambda year: datetime(int(year), 1, 1))]


def built(schema, document):
    return build(document, [], Target(schema), [], {})


@pytest.mark.parametrize(
    ("schema", "document", "path", "expected"),
    [
        (datetime, '"1987"', "", 'a date and time such as 2024-12-31T23:59:00Z, not "1987"'),
        (datetime, "1987", "", "a date and time"),
        (datetime, "-44", "", "a date and time"),
        (datetime, '"1987.05"', "", "a date and time"),
        (datetime, '"19870522"', "", "a date and time"),
        (datetime, "198705221030", "", "a date and time"),
        (datetime | int, '"1987"', "", "a date and time"),
        (set[datetime], '["2020-01-01", 1987]', "/1", "a date and time"),
        (dict[datetime, int], '{"1987": 1}', "/1987", "a date and time"),
        (Bridge, '{"since": 1987}', "/since", "a date and time"),
        (Unwrapping, '{"Bridge": {"opened": 1987}}', "/Bridge/opened", "a date and time"),
        (date, "0", "", "a date such as"),
        (time, "1030", "", "a time such as"),
        (timedelta, "90", "", "a duration with its unit"),
        (IPv4Address, "1", "", "an IP address"),
        (float, '"NaN"', "", 'a finite number, not "NaN"'),
        (list[float], '[1, "-inf"]', "/1", "a finite number"),
        (float, '"1e999"', "", "a finite number"),
        (float, "1" + "0" * 400, "", "a finite number"),
        (float, "1e-999", "", "a number that fits a float"),
        (Decimal, '"NaN"', "", "finite number"),
        (Decimal, "1234567890123456.789", "", "in double quotes"),
        (int, "9007199254740993.0", "", "in digits alone"),
        (Bridge, '{"length_m": null, "Bridge": {"length_m": 412}}', "", 'not inside "Bridge"'),
        (int, "true", "", "a number, not true"),
        (Bridge, '{"length_m": false}', "/length_m", "a number, not false"),
        (Bridge, WRAPPED, "", 'keys out of "length_m", "opened", "since", not "Bridge"'),
        (list[Bridge | None], f"[null, {WRAPPED}]", "/1", "keys out of"),
        (Sparse, WRAPPED, "", "keys out of"),
        (Plain, WRAPPED, "", "keys out of"),
        (SCHEMA, WRAPPED, "", "keys out of"),
        (Bridge, '{"opened": null, "lengthM": 412}', "", 'the key "length_m", not "lengthM"'),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_value_that_would_change_is_sent_back(schema, document, path, expected):
    with pytest.raises(Rejected) as rejection:
        built(schema, document)
    assert rejection.value.details["path"] == path
    assert expected in rejection.value.details["expected"]


@pytest.mark.parametrize(
    ("schema", "document", "output"),
    [
        (datetime, "1700000000", datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)),
        (datetime, '"1700000000000"', datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)),
        (date, "1704067200", date(2024, 1, 1)),
        (tuple[date, int], '["1970-01-01", 0]', (date(1970, 1, 1), 0)),
        (datetime | int, "1987", 1987),
        (Decimal, "19.90", Decimal("19.9")),
        (Year, '"1987"', datetime(1987, 1, 1)),
        (Annotated[timedelta, WithJsonSchema({"type": "number"})], "90", timedelta(seconds=90)),
        (tuple[int, float, bool, str], '["3", "0.0", 1, "NaN"]', (3, 0.0, True, "NaN")),
        (int | bool, "true", True),
        (int, "1e16", 10**16),
        (Bridge, '{"length_m": 412, "note": {"length_m": 400}}', Bridge(length_m=412)),
        (Bridge, "{}", Bridge()),
        (Bridge, '{"length_m": 412, "note": "long"}', Bridge(length_m=412)),
        (Bridge, '{"since": null}', Bridge()),
        (Unwrapping, WRAPPED, Unwrapping(length_m=412)),
        (Roomy, '{"note": 1}', Roomy(note=1)),
        (SCHEMA | {"additionalProperties": True}, WRAPPED, json.loads(WRAPPED)),
        (SCHEMA | {"patternProperties": {"^B": True}}, WRAPPED, json.loads(WRAPPED)),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_value_whose_meaning_is_plain_is_kept(schema, document, output):
    assert built(schema, document) == output


def test_generate_tries_again_and_says_why():
    replies = [{"opened": "1987"}, {"length_m": "NaN"}, {"opened": "1987-05-22"}]
    with chat_server(replies) as server:
        assert generate("Go.", Bridge, **server.settings).opened == datetime(1987, 5, 22)
    assert "a date and time such as" in server.calls[1].last_message
    assert "a finite number" in server.calls[2].last_message


def test_ask_does_not_answer_with_nothing(world):
    world.say(answer(json.loads(WRAPPED)), answer({"length_m": 412}))
    result = ask(QUESTION, Bridge, **world.settings())
    assert result.output.length_m == 412
    assert '"Bridge"' in result.attempts[0].violation.expected
