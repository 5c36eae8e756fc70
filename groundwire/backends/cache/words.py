"""A question as a sequence of words, with its spelling and manners evened out."""

import unicodedata

import regex

_TOKEN = regex.compile(r"\p{Han}|[-.]?\d+(?:[.,]\d+)*|[^\W\p{Han}]+[+#]*|[^\s?!.,;:'\"。、]")


def wording(question: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", question).casefold())
