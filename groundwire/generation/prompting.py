"""What goes into a prompt: the caller's messages, and sources in blocks that they cannot leave."""

import re
from collections.abc import Iterator, Sequence

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    MessageLikeRepresentation,
    convert_to_messages,
)

from groundwire.documents.excerpts import document_in
from groundwire.documents.model import Document
from groundwire.documents.showing import bar_row, column_names, with_bars
from groundwire.errors import InputError
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.settings import Settings
from groundwire.schemas.state import MAX_QUESTION_CHARACTERS
from groundwire.text import encodable

_RECALLED_MESSAGES = 6
_SITE = re.compile(r"https?://(?:[^/?#\\]*@)?([\w.-]{1,100})")


def as_messages(given: str | Sequence[MessageLikeRepresentation]) -> list[BaseMessage]:
    try:
        return convert_to_messages([given] if isinstance(given, str) else given)
    except (NotImplementedError, TypeError, ValueError) as error:
        raise InputError("Give a string, LangChain messages or (role, text) pairs.") from error


def recalled(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The part of a conversation that a model is shown."""
    spoken = [each for each in messages if each.type in ("human", "ai") and each.text.strip()]
    return [
        (HumanMessage if each.type == "human" else AIMessage)(each.text[:MAX_QUESTION_CHARACTERS])
        for each in spoken[-_RECALLED_MESSAGES:]
    ]


def instructions(messages: Sequence[BaseMessage], settings: Settings) -> list[str]:
    """The caller's own words for the writer."""
    said = (settings.instructions, *(each.text for each in messages if each.type == "system"))
    return [encodable(text) for text in dict.fromkeys(said) if text]


def quoted_sources(sources: Sequence[Snippet]) -> str:
    return "\n".join(
        f"<source>\n{inert(_about(source))}\n{inert(shown(source))}\n</source>"
        for source in sources
    )


def _about(source: Snippet) -> str:
    """A file's address would tell the model's provider of the caller's folders."""
    site = _SITE.match(source["url"])
    facts = {"Site": site and site[1], "Date": source.get("published", "")[:10]}
    known = (f"{name}: {fact}" for name, fact in facts.items() if fact)
    return "\n".join([*known, f"Title: {source['title']}"])


def shown(source: Snippet) -> str:
    """Its text, with bars between a row's cells. A table brings the headers and notes it lacks."""
    if "layout" not in source:
        return source["text"]
    document = document_in(source)
    return "".join(_lacking(document, source["title"])) + with_bars(document)


def _lacking(document: Document, title: str) -> Iterator[str]:
    headed = [block.table for block in document.blocks if block.kind == "header" and block.table]
    said = " ".join(f"{title} {document.text}".split())
    tables = {block.table.number: block.table for block in document.blocks if block.table}
    for number, table in tables.items():
        if notes := [note.text for note in reversed(table.notes) if note.text not in said]:
            yield f"Above the table: {' / '.join(notes)}\n"
        is_plain = all(len(labels) < 2 for labels in table.columns)
        if any(table.columns) and not (is_plain and any(each.number == number for each in headed)):
            yield f"Columns: {bar_row(column_names(table))}\n"


def inert(text: str) -> str:
    """A page cannot close its own block, or spell a chat template's control token."""
    return re.sub(r"<(?=\s*/?\s*source|\|)", "‹", text, flags=re.IGNORECASE)
