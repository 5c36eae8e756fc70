"""Errors and warnings for a person who has the page, and no settings or terminal.

What only the operator can use follows an empty line, and the page folds it away.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from groundwire import errors
from groundwire.schemas.settings import Settings
from groundwire.tables.asking import about_one_document

_ASK = "Ask whoever runs the server, and show them the details."
_LESS = "Try again with fewer fields or a shorter file."
_KINDS: dict[type[Exception], str] = {
    errors.AccessError: f"The model's provider turns this server away. {_ASK}",
    errors.DeadlineError: f"This took too long. {_LESS}",
    errors.TruncationError: f"The answer was too long for the model. {_LESS}",
    errors.PromptCutError: f"This is too long for the model to read. {_LESS}",
    errors.BudgetError: f"This needs more than the server may spend on one question. {_LESS}",
    errors.RefusalError: "The model declined to answer. Ask in other words.",
    errors.RetriesExhaustedError: "No answer fitted. Describe the fields, and try again.",
    errors.ModelError: "The model did not answer. Try again in a moment.",
    errors.SearchError: "The search failed. Try again, or add files to be read instead.",
    errors.SchemaError: "These fields cannot be used as they are. Mend what the details name.",
    errors.ModelNotChosenError: (
        "This server can only read values off the sources. Ask for one thing, or add fields."
    ),
    errors.SettingsError: f"The server is not set up for this. {_ASK}",
}
_SETTINGS = "|".join(name for name in Settings.model_fields if "_" in name)
_TECHNICAL = re.compile(
    rf"\b({_SETTINGS})\b(?![.]\w)|\b[A-Z]+_[A-Z_]+\b(?![.]\w)|\s--\w|\w=\S|groundwire[\[ ]"
    rf"|\b([Ss]et|[Rr]aise|[Ll]ower|[Nn]ame) (the |a |its )?({'|'.join(Settings.model_fields)})\b"
    r"|\b[A-Z]\w+Error\b|In a folder"
)


def plainly(message: str) -> str:
    first, _, further = about_one_document(message, ()).partition("\n")
    sentences = re.split(r"(?<=[.!?]) (?=[A-Z])", first)
    technical = [each for each in sentences if _TECHNICAL.search(each)]
    plain = " ".join(each for each in sentences if each not in technical)
    parts = (plain or f"Something did not go as it should. {_ASK}", " ".join(technical), further)
    return "\n\n".join(filter(None, parts))


@contextmanager
def in_plain_words() -> Iterator[None]:
    try:
        yield
    except errors.GroundwireError as error:
        said = next((words for kind, words in _KINDS.items() if isinstance(error, kind)), None)
        error.args = (f"{said}\n\n{error}" if said else plainly(str(error)),)
        raise
