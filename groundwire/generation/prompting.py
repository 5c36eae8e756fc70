"""What goes into a prompt: the caller's messages, and sources in blocks that they cannot leave."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage, MessageLikeRepresentation, convert_to_messages

from groundwire.errors import InputError
from groundwire.schemas.evidence import Snippet


def as_messages(given: str | Sequence[MessageLikeRepresentation]) -> list[BaseMessage]:
    try:
        return convert_to_messages([given] if isinstance(given, str) else given)
    except (NotImplementedError, TypeError, ValueError) as error:
        raise InputError("Give a string, LangChain messages or (role, text) pairs.") from error


def quoted_sources(sources: Sequence[Snippet]) -> str:
    return "\n".join(
        f"<source>\nTitle: {inert(source['title'])}\n{inert(source['text'])}\n</source>"
        for source in sources
    )


def inert(text: str) -> str:
    """A page cannot close its own block, or spell a chat template's control token."""
    return re.sub(r"<(?=\s*/?\s*source|\|)", "‹", text, flags=re.IGNORECASE)
