"""A question with a column's name in braces wherever a row's cell goes."""

import re

from groundwire.errors import InputError
from groundwire.files.tables import Row, Table, as_text
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS

# Not str.format, which would read the dots and colons of a column's name as code.
_PLACE = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_SHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")


class Template:
    def __init__(self, question: str) -> None:
        self._question = question
        places = [place for place in _PLACE.finditer(question) if place[0] not in ("{{", "}}")]
        self.columns = list(dict.fromkeys(place[1] or "" for place in places))
        if not self.columns or not all(map(str.strip, self.columns)):
            raise InputError(
                'The question must name columns in braces, as in "When was {company} founded?". '
                "Write {{ or }} for a brace itself."
            )

    def questions(self, table: Table) -> list[str | InputError]:
        """For each row, its question or why it has none."""
        spellings = {name: table.column(name) for name in self.columns}
        return [self._fill(row, spellings) for row in table.rows]

    def _fill(self, row: Row, spellings: dict[str, str]) -> str | InputError:
        cells = {name: as_text(row[column]) for name, column in spellings.items()}
        for name, cell in cells.items():
            if not cell or cell in _SHEET_ERRORS:
                return InputError(
                    f"The cell in the column {spellings[name]!r} is {cell or 'empty'}."
                )
        question = _PLACE.sub(lambda place: cells.get(place[1], place[0][0]), self._question)
        if len(question) > MAX_QUESTION_CHARACTERS:
            return InputError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters.")
        return question
