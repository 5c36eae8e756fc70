"""What is known of each language: its file in `languages/`, and what babel has on it."""

import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import regex

if TYPE_CHECKING:
    from babel import Locale

ENGLISH = "en"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts in which nothing shows where a word ends."""

_LETTER = rf"[^\P{{L}}{UNSPACED}]"
NOT_IN_A_WORD = rf"(?!(?<={_LETTER}){_LETTER})"
"""As `\\b`, but it holds beside a digit or a sign, and anywhere in a script without spaces."""


class Language:
    def __init__(self, code: str, entries: dict[str, Any]) -> None:
        self.code, self._entries = code, entries
        self._tables: dict[str, dict[str, list[str]]] = {}
        self.name: str = entries["name"]

    def entry(self, key: str) -> str:
        return str(self._entries.get(key, ""))

    def words(self, key: str) -> list[str]:
        return _listed(self.entry(key))

    def table(self, key: str) -> dict[str, list[str]]:
        if key not in self._tables:
            self._tables[key] = {name: _listed(e) for name, e in self._entries.get(key, {}).items()}
        return self._tables[key]

    @cached_property
    def months(self) -> dict[str, list[str]]:
        """Each month's names, by its number."""
        forms = [self._locale.months["format"][width] for width in ("wide", "abbreviated")]
        own = self.table("months")
        names = {n: [form[n].rstrip(".") for form in forms] for n in range(1, 13)}
        return {
            str(n): [each for each in (*known, *own.get(str(n), ())) if each.isalpha()]
            for n, known in names.items()
        }

    @property
    def decimal_mark(self) -> str | None:
        usual = self._locale.number_symbols["latn"]["decimal"]
        return self._entries.get("decimal_mark", usual) or None

    @property
    def puts_day_first(self) -> bool:
        return bool(self._locale.date_formats["short"].pattern.startswith("d"))

    @cached_property
    def _locale(self) -> "Locale":
        from babel import Locale

        return Locale(self.code)


@cache
def languages() -> dict[str, Language]:
    """By their codes, with English first."""
    paths = {path.name[:-5]: path for path in (files(__package__) / "languages").iterdir()}
    return {
        code: Language(code, tomllib.loads(paths[code].read_text("utf-8")))
        for code in sorted(paths, key=lambda code: (code != ENGLISH, code))
    }


def tried_for(code: str | None) -> list[Language]:
    """The languages whose words a text may have, the likeliest first. Any may have English."""
    known = languages()
    codes = dict.fromkeys([code, ENGLISH]) if code in known else known
    return [known[each] for each in codes if each]


@cache
def listed(key: str) -> tuple[str, ...]:
    """What all the languages have under a key."""
    return tuple(word for language in languages().values() for word in language.words(key))


@cache
def pattern_of(key: str) -> regex.Pattern[str]:
    return regex.compile(any_of(listed(key)), regex.IGNORECASE)


def meanings(tables: Iterable[dict[str, list[str]]]) -> dict[str, str]:
    """What each word stands for, in the first table that has it."""
    pairs = [(word, name) for table in tables for name, words in table.items() for word in words]
    return {each: name for word, name in reversed(pairs) for each in (word.lower(), plain(word))}


def any_of(words: Iterable[str]) -> str:
    """A pattern for whole words, with their accents or without. The longest is tried first."""
    spellings = {each for word in words for each in (word.lower(), plain(word))}
    ordered = sorted(spellings, key=lambda word: (-len(word), word))
    either = "|".join(regex.escape(word, literal_spaces=True) for word in ordered) or "(*FAIL)"
    return f"(?:{NOT_IN_A_WORD}(?:{either}){NOT_IN_A_WORD})"


def plain(word: str) -> str:
    """In lower case, and with no accents on Latin letters."""
    if word.isascii():
        return word.lower()
    parted = regex.sub(r"(?<=\p{Latin})\p{Mn}+", "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", parted).lower()


def _listed(words: str) -> list[str]:
    return [word for each in words.split(",") if (word := each.strip())]
