"""A number or a truth that a model writes as a string."""

import pytest
from pydantic import BaseModel

from groundwire import RetriesExhaustedError, ask, generate
from groundwire.validator import Violation, compile_schema
from tests.standins.chat import Say, chat_server
from tests.standins.world import QUESTION, QUOTE, answer


class Shop(BaseModel):
    staff: int
    rating: float | None
    open: bool
    closed: bool
    code: str


WRITTEN = {"staff": "412", "rating": "3.5", "open": "true", "closed": "False", "code": "007"}
MEANT = {"staff": 412, "rating": 3.5, "open": True, "closed": False, "code": "007"}


@pytest.mark.parametrize("chunk_size", [1, 3, 500])
def test_a_json_schema_gives_the_values_that_its_type_gives(chunk_size):
    with chat_server(lambda _: Say(WRITTEN, chunk_size=chunk_size)) as server:
        typed = generate("Go.", Shop, retries=0, **server.settings)
        plain = generate("Go.", Shop.model_json_schema(), retries=0, **server.settings)
    assert repr(plain) == repr(typed.model_dump()) == repr(MEANT)


def test_a_long_list_of_them_keeps_its_quotes(world):
    world.say(Say(answer([str(n) for n in range(1500)]), chunk_size=50))
    result = ask(QUESTION, {"type": "array", "items": {"type": "integer"}}, **world.settings())
    assert (result.output, result.citations[0].quote) == (list(range(1500)), QUOTE)


@pytest.mark.parametrize("written", ["3.5", "500", "12 m", "1,2", "true", "", '1, "b": 2'])
def test_what_does_not_fit_is_still_a_fault(written):
    schema = {"type": "array", "items": {"type": "integer", "maximum": 99}}
    with chat_server([{"answer": ["1", written]}]) as server, pytest.raises(RetriesExhaustedError):
        generate("Go.", schema, retries=0, **server.settings)


def test_the_validator_alone_stays_strict():
    with pytest.raises(Violation):
        compile_schema({"type": "integer"}).validator().feed(b'"412"')
