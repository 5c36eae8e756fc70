"""Whether two questions ask the same thing."""

from groundwire.backends.cache.words import wording


def same_question(one: str, other: str, similarity: float) -> bool:
    return wording(one) == wording(other)
