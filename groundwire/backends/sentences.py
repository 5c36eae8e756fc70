"""The single sentences of a snippet."""

import regex

# A stop after a capital and at most two more letters is taken for that of "J." or "Mrs.".
_END = regex.compile(
    r"""(?<=(?<!\b\p{Lu}\p{Ll}{0,2})[.!?]["”)]?)\s+(?=["“(]?\p{Lu})|(?<=[。！？])|\n(?=[|*-]|\n)"""
)


def sentences_of(text: str) -> list[str]:
    return [each.strip() for each in _END.split(text) if each.strip()]
