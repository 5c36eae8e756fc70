"""The questions to be asked, with their gold answers."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from groundwire.errors import InputError, SettingsError
from groundwire.evaluation.matching import stated
from groundwire.files.tables import as_text, read_table


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    answers: list[str]
    relevant: list[str]


def read_cases(path: Path) -> list[Case]:
    table = read_table(path, ["question"])
    question, answers = table.column("question"), table.find("answer") or table.column("answers")
    ids, relevant = table.find("id"), table.find("relevant")
    cases = []
    for number, row in enumerate(table.rows, 1):
        case = Case(
            id=(as_text(row[ids]) if ids else "") or str(number),
            question=as_text(row[question]),
            answers=_texts(row[answers]),
            relevant=_texts(row[relevant]) if relevant else [],
        )
        if not case.question or not case.answers:
            lacks = "answer" if case.question else "question"
            raise InputError(f"Row {number} of {path} has no {lacks}. Fill it in, or remove it.")
        cases.append(case)
    return cases


def _texts(cell: Any) -> list[str]:
    """One value or a list, which a spreadsheet's cell holds as JSON."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    items = cell if isinstance(cell, list) else [cell]
    if any(isinstance(item, dict | list) for item in items):
        raise InputError(f"Answers and ids are texts or lists of texts, not {as_text(cell)[:80]}.")
    return [text for item in items if (text := stated(item).strip())]


def sample(cases: list[Case], seed: int, skip: int, limit: int | None) -> list[Case]:
    """A stretch of a shuffle that depends on the seed and the questions, not on their order."""
    if skip < 0 or (limit is not None and limit < 1):
        raise SettingsError("The limit must be at least 1, and skip at least 0.")

    def place(case: Case) -> bytes:
        return sha256(ascii((seed, " ".join(case.question.split()))).encode()).digest()

    if chosen := sorted(cases, key=place)[skip:][:limit]:
        return chosen
    raise InputError(f"No question is left to ask: there are {len(cases)}, and skip is {skip}.")
