"""What a chat front end asks for itself, such as a title or tags for the conversation.

It marks such a request in no way. But it pastes the conversation into one message, under an order
to write something about it, and no source could bear that out.
"""

import re

from groundwire.schemas.state import MAX_QUESTION_CHARACTERS

_TRANSCRIPT = re.compile(
    r"^\W{0,4}(?:user|human)\W{0,3}:|^<(?:chat|conversation)\w*>", re.IGNORECASE | re.MULTILINE
)
_ORDER = re.compile(
    r"\b(?:generat|provid|suggest|writ|creat|giv|propos)\w*\b[^?]{0,150}?"
    r"\b(?:title|tags|follow-up questions|search queries)\b",
    re.IGNORECASE,
)
_OF_THE_CHAT = re.compile(r"\b(?:chat|conversation)", re.IGNORECASE)
_OPENING_CHARACTERS = 400


def chore_in(message: str) -> str | None:
    """The message if it is one, less the middle of a conversation that is too long."""
    transcript = _TRANSCRIPT.search(message)
    opening = message[: min(transcript.start(), _OPENING_CHARACTERS)] if transcript else ""
    if not (_ORDER.search(opening) and _OF_THE_CHAT.search(opening)):
        return None
    half = MAX_QUESTION_CHARACTERS // 2 - 1
    return f"{message[:half]}\n{message[half:][-half:]}" if message[2 * half :] else message
