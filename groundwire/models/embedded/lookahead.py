"""Guesses at what the model writes next. One pass checks a whole guess, at little extra cost."""

from collections.abc import Sequence

_WEAKEST_MATCH, _STRONGEST_MATCH = 2, 8
_LENGTH = 15


def guess_ahead(tokens: Sequence[int]) -> Sequence[int]:
    """What followed the last time that the text ended this way.

    Keys and punctuation repeat the prompt's shape and examples, and quotes repeat its sources.
    """
    best = start = 0
    for end in range(len(tokens) - 1, 0, -1):
        length, limit = 0, min(end, _STRONGEST_MATCH)
        while length < limit and tokens[end - 1 - length] == tokens[-1 - length]:
            length += 1
        if length > best:
            best, start = length, end
    return tokens[start : start + _LENGTH] if best >= _WEAKEST_MATCH else ()
