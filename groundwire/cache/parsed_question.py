"""What code can tell of a question: its words, its names and figures, and their order."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from groundwire.cache.words import fold, relative_days, words
from groundwire.language.identify import language_of
from groundwire.language.lexicon import ENGLISH
from groundwire.language.terms import terms

_TENSES = {
    **dict.fromkeys(["am", "is", "are", "do", "does"], "present"),
    **dict.fromkeys(["was", "were", "did"], "past"),
}
_LINKS = {"of", "in", "on", "at", "for", "'s", *_TENSES}
_COURTESIES = {"i", "me", "my", "you", "please", "tell"}
_FILLERS = {*_LINKS, *_COURTESIES, "a", "an", "the", "be", "what", "which"}
_MOODS = {"can", "should", "must", "why", "how"}
_LOGIC = {"and", "or"}
_ROLES = {"to", "from", "in", "by", "about"}
_SPELLED = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DIGITS = {word: str(number) for number, word in enumerate(_SPELLED, 2)}
_MEASURES = {"tall": "height", "high": "height", "long": "length", "deep": "depth", "old": "age"}
_TURNS_OF_PHRASE = regex.compile(
    r"^(?:can|could) you (?=tell|please)|(?<=^how) (?:to|can(?= i ))\b|^how (\L<measures>)\b",
    regex.IGNORECASE,
    measures=list(_MEASURES),
)
_SENTENCE_OPENING = regex.compile(r"(?<=(?:^|[.?!:])[\s\"“]{0,4})[A-Z](?:[a-z]+|\b)")


@dataclass(frozen=True)
class ParsedQuestion:
    english: bool
    stems: list[str]
    content: set[str]
    placed: list[str]
    """The stems whose order matters."""
    names: dict[str, str]
    """Each word with a capital, by its stem."""
    figures: Counter[str]
    """Numbers, symbols, relative days, and the words of scripts that have no case."""
    traits: dict[str, object]
    """What two questions must agree on, if both state it."""


@lru_cache(maxsize=1024)
def read(question: str) -> ParsedQuestion:
    plain = _TURNS_OF_PHRASE.sub(lambda turn: _MEASURES.get((turn[1] or "").lower(), ""), question)
    written = words(_SENTENCE_OPENING.sub(lambda opening: opening[0].lower(), plain))
    folded = [_DIGITS.get(word, word) for word in map(fold, written)]
    stems = {w: " ".join(terms(w)) if w.isalpha() and w.islower() else w for w in folded}
    headline = not any(word.islower() and len(word) > 1 for word in written[1:])
    names = {fold(word) for word in written if word[0].isupper() and word != "I" and not headline}
    figures = [word for word in folded if not regex.fullmatch(r"[\p{Ll}\p{M}'/&]+", word)]
    logic = [word for word in folded if word in _LOGIC]
    content = {word for word in folded if word in names or word not in _FILLERS}
    # A lone year may stand anywhere, and the two sides of a lone "and" may swap.
    placed = (content | _LINKS).difference(*(kind for kind in (figures, logic) if len(kind) == 1))
    traits: dict[str, object] = {
        "tense": _tense(folded),
        "mood": _MOODS.intersection(folded[:1]),
        "logic": logic,
        **{f"role of {w}": role for role, w in pairwise(folded) if w in names and role in _ROLES},
    }
    return ParsedQuestion(
        english=language_of(question) == ENGLISH or not _TENSES.keys().isdisjoint(folded[:1]),
        stems=[stems[word] for word in folded],
        content={stems[word] for word in content},
        placed=[stems[word] for word in folded if word in placed],
        names={stems[word]: word for word in folded if word in names},
        figures=Counter([*figures, *relative_days(question)]),
        traits={trait: value for trait, value in traits.items() if value},
    )


def _tense(folded: list[str]) -> str | None:
    if stated := next((_TENSES[word] for word in folded if word in _TENSES), None):
        return stated
    if folded[:1] == ["who"]:  # Who owns it, or who owned it?
        return "past" if any(word.endswith("ed") for word in folded[:2]) else "present"
    return None
