"""A value with the quote that it came from."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from groundwire.schemas.pickling import PicklableGeneric

T = TypeVar("T")

quote_finder: ContextVar[Callable[[str], tuple[str, str]] | None] = ContextVar(
    "groundwire_quote_finder", default=None
)
"""Set while a model's reply is built: from a quote to the source's own words and its URL."""


def _describe(schema: dict[str, Any]) -> None:
    schema["description"] = "A value, with the words of a source that support it."


class Cited(BaseModel, Generic[T], metaclass=PicklableGeneric, json_schema_extra=_describe):
    """The model writes `quote` and `value`. The quote is checked, and code supplies `url`."""

    quote: str = Field(
        description="Copied word for word from one source.", json_schema_extra={"x-quote": True}
    )
    value: T
    url: SkipJsonSchema[str] = ""

    @model_validator(mode="after")
    def _ground(self) -> Self:
        if find := quote_finder.get():
            self.quote, self.url = find(self.quote)
        return self
