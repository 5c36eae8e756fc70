"""A value with the quote that it came from."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from groundwire.schemas.pickling import PicklableGeneric

T = TypeVar("T")

QuoteFinder = Callable[[str], tuple[str, Mapping[str, Any]]]
"""From a quote to the source's own words, and that source."""

quote_finder: ContextVar[QuoteFinder | None] = ContextVar("groundwire_quote_finder", default=None)
"""Set while a model's reply is built."""


def _describe(schema: dict[str, Any]) -> None:
    schema["description"] = "A value, with the words of a source that support it."


class Cited(BaseModel, Generic[T], metaclass=PicklableGeneric, json_schema_extra=_describe):
    """The model writes `quote` and `value`. Code checks the quote, and adds `url` and `page`."""

    quote: str = Field(
        description="Copied word for word from one source.", json_schema_extra={"x-quote": True}
    )
    value: T
    url: SkipJsonSchema[str] = ""
    page: SkipJsonSchema[int | None] = None

    @model_validator(mode="after")
    def _ground(self) -> Self:
        if find := quote_finder.get():
            self._stand_in(*find(self.quote))
        return self

    def _stand_in(self, words: str, source: Mapping[str, Any]) -> None:
        self.quote, self.url, self.page = words, source["url"], source.get("page")
