"""From a well-formed reply to the object, with the checks that a stream cannot make."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from groundwire.generation.citing import Grounding
from groundwire.generation.forms import says_nothing
from groundwire.generation.target import Target
from groundwire.schemas.drafts import Located
from groundwire.schemas.resources import vacancies
from groundwire.validator.violation import pointer


class Rejected(Exception):
    """`problems` has what a validator said of each value that it refused, by pointer."""

    def __init__(
        self, path: str, kind: str, expected: str, problems: Mapping[str, str] | None = None
    ) -> None:
        self.details = {"path": path, "kind": kind, "expected": expected}
        self.problems = problems or {path: expected}


def build(
    answer: str,
    quotes: Sequence[Located],
    target: Target | None,
    sources: Sequence[Mapping[str, Any]],
    resources: Mapping[str, Any],
) -> Any:
    """None if the model found no answer in the sources."""
    if sources and answer == "null":
        return None
    if sources and not quotes and not says_nothing(json.loads(answer, parse_int=str)):
        raise Rejected("", "quote", "at least one quote from the sources, or null as the answer")
    if target is None:
        return _prose(answer)
    data = json.loads(answer, parse_float=_in_range)
    grounding = Grounding(data, quotes, sources)
    try:
        output = target.build(answer, grounding.find)
    except ValidationError as error:
        errors = error.errors()
        expected = "; ".join(f"{pointer(each['loc'])} {each['msg']}".strip() for each in errors[:5])
        problems = {_pointer_in(data, each["loc"]): each["msg"] for each in errors}
        raise Rejected(pointer(errors[0]["loc"]), "validation", expected, problems) from error
    for path, expected in target.silent_changes(answer, output):
        raise Rejected(path, "validation", expected)
    if target.has_quotes:
        grounding.settle(output)
    for vacancy in vacancies(output) if resources else ():
        source = resources[vacancy.slot.name]
        keyed = vacancy.key is not None and isinstance(source, Mapping)
        if keyed and not vacancy.keys_in(source):
            known = ", ".join(map(str, list(source)[:20]))
            raise Rejected("", "enum", f"{vacancy.slot.key} to be one of {known}")
    return output


def _pointer_in(data: Any, location: Sequence[str | int]) -> str:
    """Pydantic's location also names the branch of each union on the way."""
    steps = []
    for step in location:
        with suppress(LookupError, TypeError):
            if isinstance(data, dict | list):
                data = data[step]  # type: ignore[index]
                steps.append(step)
    return pointer(steps)


def _prose(answer: str) -> Any:
    prose = json.loads(answer)
    texts = [prose] if isinstance(prose, str) else [each["statement"] for each in prose]
    if not all(text.strip() for text in texts):
        raise Rejected("", "length", "words, not only spaces")
    return prose


def _in_range(spelled: str) -> None:
    number = float(spelled)
    if math.isinf(number) or (not number and re.match("[-0.]*[1-9]", spelled)):
        raise Rejected("", "range", f"a number that fits a float, unlike {spelled[:40]}")
