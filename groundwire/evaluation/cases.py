"""The questions to be asked, with their gold answers."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from groundwire.errors import InputError, SettingsError
from groundwire.evaluation.matching import stated
from groundwire.spreadsheets import as_text, read_table


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    answers: list[str]
    relevant: list[str]
    gold: dict[str, Any] | None = None
    """For a typed answer, what its fields should hold."""
    file: Path | None = None
    text: str = ""
    """With `file`, what this case alone is asked of."""

    @property
    def subject(self) -> str:
        """All that tells it from another case."""
        return " ".join(
            filter(None, (self.question, self.file.name if self.file else "", self.text))
        )


def read_cases(path: Path) -> list[Case]:
    table = read_table(path)
    if not (table.find("file") or table.find("text")) or table.find("question"):
        table = read_table(path, ["question"])
    answers = table.find("answer") or table.column("answers")
    names = {name: table.find(name) for name in ("id", "question", "relevant", "file", "text")}
    cases = []
    for number, row in enumerate(table.rows, 1):
        cells = {name: column and row[column] for name, column in names.items()}
        gold = _gold_object(row[answers]) if answers == table.find("answer") else None
        file = as_text(cells["file"])
        case = Case(
            id=as_text(cells["id"]) or str(number),
            question=as_text(cells["question"]),
            answers=[stated(gold)] if gold else _texts(row[answers]),
            relevant=_texts(cells["relevant"]),
            gold=gold,
            # Beside a plain answer, these columns have never been read, and may be anything.
            file=path.parent / file if gold and file else None,
            text=as_text(cells["text"]) if gold else "",
        )
        if not case.subject or not case.answers:
            lacks = "answer" if case.subject else "question"
            raise InputError(f"Row {number} of {path} has no {lacks}. Fill it in, or remove it.")
        if case.file and not case.file.is_file():
            raise InputError(f"Row {number} of {path} names {case.file}, which is no file.")
        cases.append(case)
    return cases


def _gold_object(cell: Any) -> dict[str, Any] | None:
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    return cell if isinstance(cell, dict) and cell else None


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
        return sha256(ascii((seed, " ".join(case.subject.split()))).encode()).digest()

    if chosen := sorted(cases, key=place)[skip:][:limit]:
        return chosen
    raise InputError(f"No question is left to ask: there are {len(cases)}, and skip is {skip}.")
