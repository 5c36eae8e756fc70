"""What a label means: its words, and the things that the languages' thesaurus knows them for."""

from collections import defaultdict
from collections.abc import Set
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from groundwire.language.lexicon import ENGLISH, languages, listed, plain, tried_for
from groundwire.language.words import Word, keys_among, keys_listed, keys_of, words_in

TOTAL, NUMBER = "total", "number"

_LONGEST_PHRASE = 9
_SLIGHT = 0.15
_NON = "non"
_BRACKETED_OPPOSITE = regex.compile(r"(?i)/? ?\((?:loss|losses|benefit|deficit|used in|expense)\)")


class Term(NamedTuple):
    key: str
    concept: str | None
    """That of the phrase that it is part of: both words of "net sales" have `revenue`."""
    weight: float
    """A phrase counts as one word, and a filler for little."""
    start: int
    end: int

    @property
    def is_filler(self) -> bool:
        return self.weight == _SLIGHT

    @property
    def is_a_word(self) -> bool:
        """And no figure, unit, month or stray letter."""
        is_long = len(self.key) > 1 or not self.key.isascii()
        return self.key.isalpha() and is_long and self.key not in _months()

    def as_a_filler(self) -> "Term":
        return self._replace(weight=_SLIGHT)


@lru_cache(maxsize=8192)
def terms_of(label: str, language: str | None = None) -> tuple[Term, ...]:
    """Of the words that carry meaning. The longest phrase that the thesaurus has is taken."""
    words = words_in(_BRACKETED_OPPOSITE.sub(lambda found: " " * len(found[0]), label))
    words = _with_negations_joined(words)
    keys, meaningful = _spellings(label, words), keys_among(words) - _empty(language)
    phrases, fillers = _phrases(), keys_listed("fillers")
    found, at = list[Term](), 0
    while at < len(words):
        ends = range(min(at + _LONGEST_PHRASE, len(words)), at, -1)
        end = next((end for end in ends if keys[at:end] in phrases), at + 1)
        concept = phrases.get(keys[at:end])
        own = [word for word in words[at:end] if concept or word.key in meaningful]
        is_a_count = keys[end : end + 1] == ("of",)
        for word in own:
            is_slight = end == at + 1 and word.key in fillers and (concept != NUMBER or is_a_count)
            is_a_character = not word.key.isascii() and len(word.key) == 1
            weight = (
                _SLIGHT if is_slight else 0.5 if is_a_character and not concept else 1 / len(own)
            )
            found.append(Term(word.key, concept, weight, word.start, word.end))
        at = end
    return tuple(found)


@lru_cache(maxsize=8192)
def concept_of(label: str) -> str | None:
    """The one thing that all of it is a name for, as "Vendor name" and "Total tax" are."""
    terms = terms_of(label)
    telling = {term.concept for term in terms if not term.is_filler} or {t.concept for t in terms}
    telling = telling - {TOTAL} or telling
    return telling.pop() if len(telling) == 1 else None


@cache
def kind_of(concept: str | None) -> str | None:
    """ "name", "words", "code", "date" or "amount"."""
    kinds = languages()[ENGLISH].table("kinds")
    return next((kind for kind, concepts in kinds.items() if concept in concepts), None)


@lru_cache(maxsize=1024)
def usual_description(label: str) -> str:
    described = languages()[ENGLISH].table("descriptions").get(concept_of(label) or "", ())
    return ", ".join(described)


def other_names(label: str, language: str | None = None) -> list[str]:
    """What documents may have in place of its phrases. Without a language, in all."""
    concepts = dict.fromkeys(term.concept for term in terms_of(label) if term.concept)
    tables = [each.table("labels") for each in tried_for(language)]
    return [name for concept in concepts for table in tables for name in table.get(concept, ())]


def are_opposed(asked: Set[str], said: Set[str]) -> bool:
    """Of two labels' keys: whether one has "net", say, where the other has "gross"."""
    for one, other in ((asked, said), (said, asked)):
        denied = (key.removeprefix(_NON) for key in one - other if key.startswith(_NON))
        if any(key in other and key not in one for key in denied):
            return True
    for senses in _opposites():
        mine, theirs = ({n for n, keys in enumerate(senses) if keys & e} for e in (asked, said))
        if mine and theirs and mine.isdisjoint(theirs):
            return True
    return False


@cache
def _opposites() -> list[list[frozenset[str]]]:
    return [[keys_of(sense) for sense in each.split("/")] for each in listed("opposites")]


def are_one_name(one: str, other: str) -> bool:
    """By their spelling or by the thesaurus. "Borrower" and "Borrowing" share only a stem."""
    concept = concept_of(one)
    return _spellings(one) == _spellings(other) or bool(concept and concept == concept_of(other))


def is_a_title(text: str) -> bool:
    """Whether it only says what kind of document this is."""
    return _spellings(text) in _titles()


def _with_negations_joined(words: list[Word]) -> list[Word]:
    """So "non-current" does not have the word "current", and is "noncurrent"."""
    joined: list[Word] = []
    for word in words:
        if joined and joined[-1].key == _NON and word.start == joined[-1].end + 1:
            word = Word(joined.pop().start, word.end, _NON + word.key)
        joined.append(word)
    return joined


def _spellings(text: str, words: list[Word] | None = None) -> tuple[str, ...]:
    """Stems would be too loose: "provided" is no provider."""
    spelt = (plain(text[word.start : word.end]) for word in words or words_in(text))
    return tuple(each.replace(".", "").removesuffix("s") or each for each in spelt)


@cache
def _phrases() -> dict[tuple[str, ...], str]:
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for language in languages().values():
        for concept, names in language.table("labels").items():
            for name in names:
                found[_spellings(name)].append(concept)
    return {phrase: concepts[0] for phrase, concepts in found.items()}


@cache
def _titles() -> set[tuple[str, ...]]:
    return set(map(_spellings, listed("titles")))


@cache
def _empty(language: str | None) -> frozenset[str]:
    words = languages()[language].words("function_words") if language in languages() else ()
    return frozenset(word.key for word in words_in(" ".join(words)))


@cache
def _months() -> frozenset[str]:
    names = (name for each in languages().values() for own in each.months.values() for name in own)
    return frozenset(word.key for name in names for word in words_in(name))
