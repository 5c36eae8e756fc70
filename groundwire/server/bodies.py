"""What requests and replies hold. The settings in a request are judged by `permitted` alone."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import to_json

from groundwire.graph.requests import requestable
from groundwire.schemas.claims import Claim

EXAMPLE = "How tall is the Tokyo Skytree?"


def _with_settings(schema: dict[str, Any]) -> None:
    for name, setting in requestable().items():
        # The defaults are the operator's.
        schema["properties"][name] = {key: setting[key] for key in setting if key != "default"}
    schema["additionalProperties"] = False


class Body(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _can_be_written_back(cls, given: Any) -> Any:
        try:
            to_json(given, fallback=repr)
        except ValueError:
            raise ValueError("it is nested too deeply, or has text that is not Unicode") from None
        return given


class Settable(Body):
    model_config = ConfigDict(extra="allow", json_schema_extra=_with_settings)

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_extra or {}


class Streamable(BaseModel):
    stream: bool = Field(False, description="Reply with server-sent events that end in the result.")


class Turn(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str


class Question(Settable):
    question: str = Field(min_length=1, description="One whole question.", examples=[EXAMPLE])
    shape: dict[str, Any] | None = Field(
        None, alias="schema", description="A JSON Schema for the answer. With none, it is prose."
    )
    history: list[Turn] | None = Field(None, description="The conversation so far.")


class Extraction(Settable):
    shape: dict[str, Any] | None = Field(
        None, alias="schema", description="A JSON Schema, whose fields say what to look for."
    )
    question: str | None = Field(None, description="With no schema, it is answered in prose.")


class SourceText(BaseModel):
    text: str
    title: str | None = None
    url: str | None = Field(None, description="A label for citations. It is never fetched.")
    page: int | None = None


class Verification(Settable):
    value: Any = Field(
        description="Prose, a short answer to the question, or JSON data.",
        examples=["It opened in 2012."],
    )
    sources: list[str | SourceText] = Field(
        min_length=1,
        description="What to check it against.",
        examples=[["It opened on 22 May 2012."]],
    )
    question: str | None = Field(None, description="The question that the value answers.")


class Verdicts(BaseModel):
    claims: list[Claim]
    warnings: list[str]
