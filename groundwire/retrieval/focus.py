"""Which documents a question is about, so that one party's contract never answers for another's.

A file's name shuts out all other files. Any other name shuts out only rivals: documents of the same
kind as one that is about it. A film's page still leads to its director's, which is of another kind.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import regex

from groundwire.language.terms import terms
from groundwire.retrieval.index import Reach
from groundwire.retrieval.library import Holdings
from groundwire.retrieval.names import names_in
from groundwire.runtime.events import warn

_MOST_NAMED = 200
_MOST_COMPARED = 10
_MOST_NAMES = 40
# The share of keywords that makes a rival. Contracts of one kind share about 0.4.
_ALIKE, _ALIKE_DESPITE_A_MENTION = 0.25, 0.35
# A name that many more documents bear than another does, as a state's, says less of which is meant.
_AS_RARE = 2
_SHORT_WORD = regex.compile(r"\b[a-zA-Z\d]{1,3}\b")
_INNER_CAPITAL = regex.compile(r"\b\p{Latin}+\p{Lu}\p{Latin}*")  # eBay, or ACME as the first word.
_FILE_NAME = regex.compile(r"\b[\w-]{1,200}\.(?:pdf|docx|xlsx|pptx|csv|txt|eml)\b", regex.I)


class Focus:
    def __init__(self, holdings: Holdings, question: str, query: str = "") -> None:
        self._holdings = holdings
        self._verdicts: dict[str, bool] = {}
        self._mentioning: set[str] = set()
        several = question and len(holdings.records) > 1
        self.named = self._by_file_name(question) if several else set()
        self.is_strict = bool(self.named)
        if several and not self.named:
            if file := _FILE_NAME.search(question):
                warn(f"No document is named {file[0]}, so the others were searched.")
            self.named = self._by_other_names(question)
        # A later query may follow a name out of the first sources, to the document of that title.
        followed = (
            _each_name(query) if self.named and not self.is_strict and query != question else []
        )
        self._followed = {url for name in followed for url in self._few(terms(name), "title")}

    @property
    def circles(self) -> list[set[str]]:
        """Where to search: among the named, where a clause need not repeat the name, and in all."""
        everywhere: list[set[str]] = [] if self.is_strict else [set()]
        return [self.named, *everywhere] if self.named else everywhere

    def documents(self) -> Iterator[str]:
        yield from sorted(self.named)
        others = (url for url in self._holdings.records if url not in self.named)
        if not self.is_strict:
            yield from filter(self.admits, others)

    def admits(self, url: str) -> bool:
        if not self.named or url in self.named or url in self._followed:
            return True
        if url not in self._verdicts:
            self._verdicts[url] = not self.is_strict and not self._is_rival(url)
        return self._verdicts[url]

    def mentions(self, url: str) -> bool:
        """Whether it has the name that the question is about, if only in passing."""
        return url in self._mentioning

    def _by_file_name(self, question: str) -> set[str]:
        """By the longest mention, since `acme/terms.pdf` also holds `terms.pdf`."""
        said = question.casefold().replace("\\", "/")
        mentions: dict[tuple[int, int], set[str]] = {}
        for url in self._holdings.records if "." in said else ():
            path = self._holdings.file_names[url].casefold()
            for name in {path, path.rpartition("/")[2]}:
                if "." in name and name in said:
                    pattern = rf"(?<![a-z0-9_-]){regex.escape(name)}(?![a-z0-9])"
                    for found in regex.finditer(pattern, said):
                        mentions.setdefault(found.span(), set()).add(url)
        return {
            url
            for (start, end), urls in mentions.items()
            if not any(other < start and end == ending for other, ending in mentions)
            for url in urls
        }

    def _by_other_names(self, question: str) -> set[str]:
        """A name is told by its capitals, or by standing in a title and in few documents."""
        capitalised = [terms(name) for name in _each_name(question)[:_MOST_NAMES]]
        longer = dict.fromkeys(terms(_SHORT_WORD.sub(" ", question)))
        others = [[word] for word in longer if _is_plain(word, capitalised)]
        found = [self._about(words, ("title", "opening", "text")) for words in capitalised]
        # Among many titles, some hold any word. Among a few, one that does is surely meant.
        if not any(found) and len(self._holdings.records) <= _MOST_NAMED:
            rare = (words for words in others[:_MOST_NAMES] if self._few(words, "text"))
            found = [self._about(words, ("title",)) for words in rare]
        found = [each for each in found if each]
        # A title says what a document is about, and an opening more surely than the rest does.
        best = min(((reach, len(urls)) for reach, urls in filter(None, found)), default=(0, 0))
        return {
            url
            for reach, urls in filter(None, found)
            if reach <= max(best[0], 1) and (reach == 0 or len(urls) <= _AS_RARE * best[1])
            for url in urls
        }

    def _about(self, words: list[str], reaches: Iterable[Reach]) -> tuple[int, set[str]] | None:
        """The documents that bear a name most prominently, and how far in they were looked at."""
        rare = [word for word in words if self._few([word], "text")]
        for level, reach in enumerate(reaches):
            # "The Acme NDA" need not call itself that.
            parts = sorted(filter(None, (self._few([word], reach) for word in rare)), key=len)
            if urls := self._few(words, reach) or next(iter(parts), set()):
                self._mentioning |= self._few(rare or words, "text")
                return level, urls
        return None

    def _few(self, words: list[str], reach: Reach) -> set[str]:
        """The documents with all these terms, unless they are too many to have been singled out."""
        indexes = (corpus.index for corpus in self._holdings.corpora if words)
        found = [index.holding(words, reach, _MOST_NAMED) for index in indexes]
        urls = {url for each in found for url in each or ()}
        return set() if None in found or len(urls) == len(self._holdings.records) else urls

    def _is_rival(self, url: str) -> bool:
        own = self._keywords(url)
        least = _ALIKE_DESPITE_A_MENTION if url in self._mentioning else _ALIKE
        return any(
            len(own & kind) >= least * math.sqrt(len(own) * len(kind)) for kind in self._kinds
        )

    @cached_property
    def _kinds(self) -> list[set[str]]:
        return [self._keywords(url) for url in sorted(self.named)[:_MOST_COMPARED]]

    def _keywords(self, url: str) -> set[str]:
        return {word for corpus in self._holdings.corpora for word in corpus.index.keywords(url)}


def _each_name(text: str) -> list[str]:
    """In "Acme and Beta" each may have a document of its own."""
    names = names_in(text)
    names += (word for word in _INNER_CAPITAL.findall(text) if word not in " ".join(names))
    return [part for name in names for part in regex.sub(r"['’]s\b", "", name).split(" and ")]


def _is_plain(word: str, names: list[list[str]]) -> bool:
    return len(word) > 1 and not any(word in name for name in names)
