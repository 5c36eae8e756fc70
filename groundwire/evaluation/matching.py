"""How an answer compares with a gold one."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import regex
from text_to_num import alpha2digit

from groundwire.language.conventions import Conventions
from groundwire.language.lexicon import plain
from groundwire.language.numbers import numbers_in
from groundwire.language.words import words_in

CLOSE = 0.5
"""The F1 from which an answer is near enough."""

_AS_IN_ENGLISH = Conventions("en", ".")
_ARTICLES = ("a", "an", "the")
_SHORT_FORMS = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "&": " and "}
_VERDICTS = ("yes", "no", "maybe")


def _words(text: str) -> list[str]:
    """Without case or accents. A number in digits is one word, however it is grouped."""
    text = unicodedata.normalize("NFKC", text)
    found = {}
    for word in words_in(text):
        if spelling := plain(text[word.start : word.end]).replace(".", "").strip("%$€£¥"):
            found[word.start] = spelling
    for figure in numbers_in(text, _AS_IN_ENGLISH):
        if digits := regex.match(r"[-−]?\d(?:[\d.,]*\d)?", text[figure.start : figure.end]):
            for place in range(figure.start, figure.start + digits.end()):
                found.pop(place, None)
            found[figure.start] = f"{figure.readings[0]:.15g}"
    return [found[place] for place in sorted(found)]


def holds(text: str, answers: Sequence[str]) -> bool:
    """Whether the words of any of the answers stand in the text, whole and in a row."""
    said = _words(text)
    for answer in answers:
        gold = _words(answer)
        if len(gold) > 1 and gold[0] in _ARTICLES:
            del gold[0]
        if not gold:
            found = answer in text
        elif is_verdict(answer):  # "Yes, there is no doubt" does not say no.
            found = next((word for word in said if word in _VERDICTS), None) == gold[0]
        else:
            found = f" {' '.join(gold)} " in f" {' '.join(said)} "
        if found:
            return True
    return False


def word_f1(text: str, answers: Sequence[str]) -> float:
    """As in SQuAD: the overlap in words, less articles, with the closest of the answers."""
    said = Counter(_without_articles(text))
    golds = (Counter(_without_articles(answer)) for answer in answers)
    return max(2 * (said & gold).total() / (said.total() + gold.total() or 1) for gold in golds)


def is_exact(text: str, answers: Sequence[str]) -> bool:
    said = _without_articles(text)
    return any(said == _without_articles(gold) if said else text == gold for gold in answers)


def same_value(value: Any, gold: Any) -> bool:
    """One may add a few words to the other, as "State of Oregon" does to "Oregon"."""
    one, other = (_shortened(alpha2digit(stated(each), "en", 0)) for each in (value, gold))
    return (holds(one, [other]) or holds(other, [one])) and word_f1(one, [other]) >= CLOSE


def _shortened(text: str) -> str:
    return regex.sub(r"\p{L}+|&", lambda word: _SHORT_FORMS.get(word[0].lower(), word[0]), text)


def _without_articles(text: str) -> list[str]:
    return [word for word in _words(text) if word not in _ARTICLES]


def is_verdict(answer: str) -> bool:
    return " ".join(_words(answer)) in _VERDICTS


def stands_in(quote: str, passage: str) -> bool:
    """Character for character, but for whitespace, which reading a document tidies."""
    return "".join(quote.split()) in "".join(passage.split())


def stated(output: Any) -> str:
    """What JSON data says. Its keys stay out: they could hold the answer by chance."""
    return "; ".join(_values(output))


def _values(output: Any) -> Iterator[str]:
    if isinstance(output, dict):
        output = list(output.values())
    if isinstance(output, list):
        for item in output:
            yield from _values(item)
    elif isinstance(output, bool):
        yield "yes" if output else "no"
    elif output is not None:
        yield str(output)
