"""What a question's words say about it: what it asks, about what, and of which time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
from py_rust_stemmers import SnowballStemmer

from groundwire.backends.cache.words import LEXICON, phrases, words

_english = LEXICON["english"]
_stem = SnowballStemmer("english").stem_word
_SAME = phrases(_english["same"])
_LONGEST_PHRASE = max(phrase.count("_") for phrase in _SAME) + 1
_FILLERS = set(_english["fillers"].split())
# Not by stem, or "import" would pass for "important".
_LIGHT = {
    form
    for word in _english["light"].split()
    for form in (word, f"{word}s", f"{word.removesuffix('e')}ed", f"{word.removesuffix('e')}ing")
}
_DECISIVE = set(map(_stem, _english["decisive"].split()))
_DENIALS = tuple(_english["denials"].split())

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
_SENTENCE_OPENING = regex.compile(r"(?<=(?:^|[.?!:])[\s\"“]{0,4})[A-Z][a-z]*\b")


@dataclass(frozen=True)
class Term:
    word: str
    stem: str
    name: bool
    """Or a number, a symbol, a Chinese character: whatever has no synonym."""
    filler: bool
    light: bool
    decisive: bool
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
    folded = [word.casefold() for word in written]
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
        stem = _stem(word)
        decisive = name or stem in _DECISIVE or word in _ASKING
        light = word in _LIGHT and not decisive
        if not light:
            denial = word.startswith(_DENIALS) or word.endswith("less")
            unit = before[-1:].isdigit()
            subject = after == "of" or before == "'s"  # The wife of the king is not the king.
            decisive = decisive or denial or unit or subject
        filler = word in fillers and not name
        yield Term(word, stem, name, filler, light, decisive, "of" if after == "'s" else role)
        if word not in _ARTICLES:
            role = _ROLES.get(word)
