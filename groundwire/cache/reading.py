"""What a question's words say about it: what it asks, about what, and of which time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
from py_rust_stemmers import SnowballStemmer

from groundwire.cache.words import LEXICON, fold, phrases, words

_english = LEXICON["english"]
_stem = SnowballStemmer("english").stem_word
_SAME = phrases(_english["same"])
_LONGEST_PHRASE = max(phrase.count("_") for phrase in _SAME) + 1
_FILLERS = set(_english["fillers"].split())
# Not by stem, or "import" would pass for "important".
_ALWAYS_LIGHT, _LIGHT_ALONE, _LIGHT_VERBS = (
    {word + ending for word in _english[kind].split() for ending in ("", "s")}
    for kind in ("light", "light_alone", "light_verbs")
)
_LIGHT_PARTICIPLES = {
    verb.removesuffix("e") + ending
    for verb in _english["light_verbs"].split()
    for ending in ("ed", "ing")
} - _ALWAYS_LIGHT
_LIGHT = _ALWAYS_LIGHT | _LIGHT_ALONE | _LIGHT_VERBS | _LIGHT_PARTICIPLES

_ASKING = {"what", "who", "whose", "when", "where", "why", "how"}
_NOUNS_THAT_ASK = {"way": "how", "reason": "why", "reasons": "why"}
_TENSES = {
    **dict.fromkeys(["am", "is", "are", "do", "does", "has"], "present"),
    **dict.fromkeys(["was", "were", "did", "had"], "past"),
    **dict.fromkeys(["have", "can", "could", "should", "would"], None),
    "will": "future",
}
_ARTICLES = {"a", "an", "the", "my", "your", "our"}
_ROLES = {"from": "from", "to": "to", "into": "to", "by": "by", "than": "than", "of": "of"}
_HOW_MUCH_IT_COSTS = regex.compile(r"what amount (do|does|did|will|would) .* price\b")
_SENTENCE_OPENING = regex.compile(r"(?<=(?:^|[.?!:])[\s\"“]{0,4})[A-Z][a-z]*\b")


@dataclass(frozen=True)
class Term:
    word: str
    stem: str
    name: bool
    """Or a number, a symbol, a Chinese character: whatever has no synonym."""
    filler: bool
    light: bool
    role: str | None
    """The preposition that says which end of a relation this is."""


@dataclass(frozen=True)
class Reading:
    asks: str
    """The question word, or "whether"."""
    tense: str | None
    english: bool
    terms: tuple[Term, ...]

    @property
    def content(self) -> list[Term]:
        return [term for term in self.terms if not term.filler]


@lru_cache(maxsize=1024)
def read(question: str) -> Reading:
    spelled = list(_plain_words(words(_SENTENCE_OPENING.sub(_lower_if_common, question))))
    if [word for word, _ in spelled[-2:]] == ["and", "why"]:  # It needs no other evidence.
        del spelled[-2:]
    if _HOW_MUCH_IT_COSTS.match(" ".join(word for word, _ in spelled)):  # It asks for the price.
        del spelled[1]
    plain = [word for word, _ in spelled]
    asking = next((word for word, name in spelled if word in _ASKING and not name), None)
    opens_with_verb = bool(plain) and plain[0] in _TENSES
    return Reading(
        asks=_meant(asking or ("whether" if opens_with_verb else "what"), plain),
        tense=_tense(plain),
        english=bool(asking) or opens_with_verb or "the" in plain,
        terms=tuple(_terms(spelled, fillers=_FILLERS | {asking, "what", "when"})),
    )


def _meant(asks: str, plain: Sequence[str]) -> str:
    """To ask for the best way is to ask how, and to ask how things differ is to ask what."""
    if asks == "what":
        heads = (w for w in plain if w in _NOUNS_THAT_ASK or not _is_common(w))
        return _NOUNS_THAT_ASK.get(next(heads, ""), asks)
    if asks == "how" and "difference" in plain and not {"to", "i", "you"} & set(plain):
        return "what"
    return asks


def _tense(plain: Sequence[str]) -> str | None:
    for word in plain:
        if word in _TENSES:
            return _TENSES[word]
    return "past" if any(regex.fullmatch(r"\w\w+[^e]ed", word) for word in plain) else "present"


def _is_common(word: str) -> bool:
    return word in _FILLERS or word in _ASKING or word in _LIGHT


def _lower_if_common(opening: regex.Match[str]) -> str:
    """A sentence's first word is taken for a name, unless it is known not to be one."""
    return opening[0].lower() if _is_common(opening[0].lower()) else opening[0]


def _plain_words(written: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each word in lower case with synonyms evened out, and whether it is a name."""
    folded = list(map(fold, written))
    headline = not any(word.islower() and len(word) > 1 for word in written[1:])
    place = 0
    while place < len(written):
        for length in range(min(_LONGEST_PHRASE, len(written) - place), 0, -1):
            if meaning := _SAME.get("_".join(folded[place : place + length])):
                yield from ((word, word.isdigit() or word in ("usa", "uk")) for word in meaning)
                place += length
                break
        else:
            yield folded[place], _is_name(written, place, headline)
            place += 1


def _is_name(written: Sequence[str], place: int, headline: bool) -> bool:
    word, before = written[place], written[place - 1] if place else ""
    if word == "I":  # World War I
        return place > 1 and before.istitle() and not headline
    if word == "/":
        return before[-1:].isdigit()
    if word.casefold() in _FILLERS or word.casefold() in _ASKING:  # Will Smith, vitamin A, the WHO
        return place > 0 and word[0].isupper() and not headline
    return not regex.fullmatch("[a-z]{2,}", word)


def _terms(spelled: Sequence[tuple[str, bool]], fillers: set[str | None]) -> Iterator[Term]:
    padded = ["", *(word for word, _ in spelled), ""]
    role = None
    for (word, name), before, after in zip(spelled, padded, padded[2:], strict=False):
        light = word in _LIGHT and not name and not _narrows(before, word, after)
        filler = word in fillers and not name
        yield Term(word, _stem(word), name, filler, light, "of" if after == "'s" else role)
        if word not in _ARTICLES:
            role = _ROLES.get(word)


def _narrows(before: str, word: str, after: str) -> bool:
    neighbours = [before, after] if word in _LIGHT_ALONE else [after] * (word in _LIGHT_PARTICIPLES)
    return any(neighbour and not _is_common(neighbour) for neighbour in neighbours)
