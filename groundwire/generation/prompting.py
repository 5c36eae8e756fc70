"""What goes into a prompt: the caller's messages, and sources in blocks that they cannot leave."""

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse, takewhile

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
_MANY_SOURCES, _NEAR = 20, 4
_LONG_HEADING = 20
_ABOVE = "Above the table: "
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


def quoted_sources(sources: Sequence[Snippet], is_part: bool = False) -> str:
    """Among many passages of one document, each says only what those before it have not."""
    blocks, is_brief = [], is_part or len(sources) > _MANY_SOURCES
    for number, source in enumerate(sources):
        earlier = [e for e in sources[max(number - _NEAR, 0) : number] if e["url"] == source["url"]]
        if earlier and earlier[-1] is sources[number - 1] and is_brief:
            text = shown(source, " ".join(each["text"] for each in earlier))
            opening = text.removeprefix(_ABOVE).partition("\n")[0].split(" / ")
            about = f"Title: {what_is_new(source['title'], earlier[-1]['title'], opening)}"
        else:
            about, text = _about(source), shown(source)
        blocks.append(f"<source>\n{inert(about)}\n{inert(text)}\n</source>")
    return "\n".join(blocks)


def what_is_new(title: str, before: str, following: Sequence[str] = ()) -> str:
    """A title is a path of headings, and ends with its file's name. One that `following` spells
    out is left to that."""

    def follows(heading: str) -> bool:
        may_be_cut = len(heading) >= _LONG_HEADING
        return any(e.startswith(heading) if may_be_cut else e == heading for e in following)

    own, other = (each.rpartition(" (")[0].split(" > ") for each in (title, before))
    shared = sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(own, other, strict=False))
    )
    new = filterfalse(follows, own[shared:])
    return " > ".join(["…", *new]) if shared and all(own) else title


def _about(source: Snippet) -> str:
    """A file's address would tell the model's provider of the caller's folders."""
    site = _SITE.match(source["url"])
    facts = {"Site": site and site[1], "Date": source.get("published", "")[:10]}
    known = (f"{name}: {fact}" for name, fact in facts.items() if fact)
    return "\n".join([*known, f"Title: {source['title']}"])


def shown(source: Snippet, said: str = "") -> str:
    """Its text, with bars between a row's cells. A table brings the headers and notes it lacks."""
    if "layout" not in source:
        return source["text"]
    document = document_in(source)
    return "".join(dict.fromkeys(_lacking(document, source["title"], said))) + with_bars(document)


def _lacking(document: Document, title: str, before: str) -> Iterator[str]:
    headed = [block.table for block in document.blocks if block.kind == "header" and block.table]
    said = " ".join(f"{before} {title} {document.text}".split())
    tables = {block.table.number: block.table for block in document.blocks if block.table}
    for number, table in tables.items():
        if notes := [note.text for note in reversed(table.notes) if note.text not in said]:
            yield f"{_ABOVE}{' / '.join(notes)}\n"
        is_plain = bool(before) or all(len(labels) < 2 for labels in table.columns)
        if any(table.columns) and not (is_plain and any(each.number == number for each in headed)):
            yield f"Columns: {bar_row(column_names(table))}\n"


def inert(text: str) -> str:
    """A page cannot close its own block, or spell a chat template's control token."""
    return re.sub(r"<(?=\s*/?\s*source|\|)", "‹", text, flags=re.IGNORECASE)
