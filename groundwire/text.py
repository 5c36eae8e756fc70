"""Plain text: where its sentences end, and how to make it safe to encode."""

import regex

# A stop after a capital and at most two more letters is taken for that of "J." or "Mrs.".
_END = regex.compile(
    r"""(?<=(?<!\b\p{Lu}\p{Ll}{0,2})[.!?]["”)]?)\s+(?=["“(]?\p{Lu})|(?<=[。！？])|\n(?=[|*-]|\n)"""
)


def encodable(text: str) -> str:
    """JSON, PDFs and file names can all hold lone surrogates, which no library here accepts."""
    return text.encode(errors="replace").decode()


def sentences_of(text: str) -> list[str]:
    return [each.strip() for each in _END.split(text) if each.strip()]
