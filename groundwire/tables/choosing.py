"""Which rows a run asks, and when it has spent enough."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from groundwire.accounting import Usage
from groundwire.errors import InputError, SettingsError
from groundwire.spreadsheets import as_text
from groundwire.tables.columns import Answer
from groundwire.tables.requests import Request, Work

Again = str | int | Iterable[str | int]
AnswerTo = Callable[[Request | InputError], Answer]

_Positive = Annotated[int | None, Field(ge=1)]
_NUMBERS = re.compile(r"\d+(-\d+)?(, *\d+(-\d+)?)*")


class Limits(BaseModel):
    limit: _Positive
    token_cap: _Positive
    search_cap: _Positive

    def are_reached(self, spent: Usage) -> bool:
        tokens = spent.input_tokens + spent.output_tokens
        caps = ((self.token_cap, tokens), (self.search_cap, spent.searches))
        return any(cap and used >= cap for cap, used in caps)


def checked_limits(**given: int | None) -> Limits:
    try:
        return Limits(**given)
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise SettingsError(f"The option {name} must be a whole number from 1.") from None


def chosen_keys(again: Again, work: Work, answer_to: AnswerTo, order: Sequence[int]) -> set[str]:
    """`order` has the rows' places as the table shows them, which is how numbers count."""
    choices = [again] if isinstance(again, str | int) else again
    places = (place for choice in choices for place in _rows(str(choice), work, answer_to, order))
    rows = (work.requests[place] for place in places)
    return {request.key for request in rows if isinstance(request, Request)}


def _rows(choice: str, work: Work, answer_to: AnswerTo, order: Sequence[int]) -> Iterator[int]:
    count = len(work.requests)
    if choice in ("no_evidence", "withheld"):
        for place, request in enumerate(work.requests):
            if result := answer_to(request).result:
                withheld = any(claim.withheld for claim in result.claims)
                if choice == result.status or (choice == "withheld" and withheld):
                    yield place
    elif _NUMBERS.fullmatch(choice):
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", choice):
            if not 1 <= int(first) <= int(last or first) <= count:
                raise InputError(f"There are no rows {choice}. They count from 1 to {count:,}.")
            yield from order[int(first) - 1 : int(last or first)]
    else:
        cells = ([as_text(row[name]) for name in work.naming] for row in work.table.rows)
        named = [place for place, own in enumerate(cells) if choice in own]
        if not named:
            raise InputError(
                f"No row has {choice!r} as its {' or '.join(work.naming)}. Give that, numbers such "
                "as 2,5-7, no_evidence or withheld."
            )
        yield from named
