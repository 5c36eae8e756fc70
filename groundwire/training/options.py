"""What a training run can be told, beside the chat model's settings."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from groundwire.errors import SettingsError


class Options(BaseModel, frozen=True):
    base: str
    questions: int = Field(ge=2, le=1_000_000)
    negatives: int = Field(ge=1, le=30)
    epochs: int = Field(ge=1, le=100)
    learning_rate: float = Field(gt=0, lt=1)
    seed: int
    concurrency: int = Field(ge=1, le=256)


def checked_options(**given: Any) -> Options:
    try:
        return Options(**given)
    except ValidationError as error:
        problems = (
            f"{problem['loc'][0]} is wrong: {problem['msg']}." for problem in error.errors()
        )
        raise SettingsError(" ".join(f"The option {problem}" for problem in problems)) from None
