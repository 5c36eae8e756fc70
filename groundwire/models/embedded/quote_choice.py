"""The sentences that a cited value's quote should be one of.

Left alone, a small model starts on a paraphrase ("It is 41 m tall"), and is then bound to whatever
sentence opens with the same word. So it writes the value first, and the value picks the sentence.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

import regex

from groundwire.language.numbers import numbers_in
from groundwire.language.sentences import sentences_of
from groundwire.validator.sources import long_enough

Value = str | float | list[str | float]

_TEXT = r'(?:[^"\\]|\\.)*+'
_SCALAR = rf'(?:"{_TEXT}"|[-+.\deE]++)'
_VALUE = rf"{_SCALAR}|\[(?:{_SCALAR}[, ]*+)++\]"
_IN_A_QUOTE = re.compile(rf'\{{ ?"value": ?({_VALUE}), ?"quote": ?"({_TEXT}\\?)\Z'.encode())
# Not \w, since Chinese puts no space between a value and the words around it.
_IN_A_WORD = r"[\p{Cased}\d]"


def quote_endings(reply: bytes, sources: Sequence[str]) -> list[bytes]:
    """Each way to finish the quote being written. Empty where the model is left free."""
    if not (found := _IN_A_QUOTE.search(reply, max(reply.rfind(b'"value"') - 2, 0))):
        return []
    quotes, begun = _quotes(found[1], tuple(sources)), found[2]
    return [quote.removeprefix(begun) for quote in quotes if quote.startswith(begun)]


@lru_cache(maxsize=1)  # Each token of a quote asks for the same ones.
def _quotes(written_value: bytes, sources: tuple[str, ...]) -> list[bytes]:
    stating = _stating(json.loads(written_value, parse_int=float), sources)
    return [json.dumps(each, ensure_ascii=False)[1:].encode() for each in stating]


def _stating(value: Value, sources: Sequence[str]) -> list[str]:
    """Those of the best source that has any."""
    for source in sources:
        sentences = (" ".join(each.split()) for each in sentences_of(source))
        if stating := [each for each in sentences if long_enough(each) and _states(each, value)]:
            return stating
    return []


def _states(sentence: str, value: Value) -> bool:
    if isinstance(value, list):
        return all(_states(sentence, item) for item in value)
    if isinstance(value, str):
        return _names(sentence, value)
    found = (each for each in numbers_in(sentence) if each.role != "reference")
    alone = (each for each in found if not regex.match(r"\p{Ll}", sentence[: each.start][-1:]))
    return any(value in (*each.values, *each.readings) for each in alone)


def _names(sentence: str, name: str) -> bool:
    words = regex.escape(" ".join(name.split()))
    case = 0 if name.isupper() else regex.IGNORECASE  # "US" is not "us".
    return bool(
        words and regex.search(rf"(?<!{_IN_A_WORD}){words}(?!{_IN_A_WORD})", sentence, case)
    )
