"""Citations: which source a quote is cited to where several have it, and where it stands there."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, RootModel

from groundwire.documents.excerpts import document_in
from groundwire.documents.model import Document
from groundwire.schemas.cited import Cited
from groundwire.schemas.claims import Citation
from groundwire.schemas.drafts import Located
from groundwire.schemas.places import Span, around
from groundwire.schemas.resources import fields_of
from groundwire.validator import Quote
from groundwire.validator.sources import STRAY_WORDS, folded, prepared
from groundwire.validator.violation import pointer

Sources = Sequence[Mapping[str, Any]]
Place = tuple[int, int, int]  # source, start, end

# A word, a number, or one character of a script with no spaces.
_WORD = re.compile(r"[^\W\d_\u2e80-\U0010ffff]+|\d+|[^\W_]")


def citation(
    path: str, sources: Sources, source: int, span: Span, document: Document | None = None
) -> Citation:
    """`document` is the source's, if it is at hand."""
    cited = sources[source]
    document = document or document_in(cited)
    cells, boxes = document.cells_in(span), document.boxes(span)
    headers = cells[0].headers if len(cells) == 1 else [h for e in cells for h in e.column_headers]
    return Citation(
        path=path,
        url=cited["url"],
        source=source,
        start=span.start,
        end=span.end,
        quote=span.of(cited["text"]),
        page=cited.get("page"),
        published=cited.get("published"),
        box=around(boxes),
        boxes=boxes,
        headers=list(dict.fromkeys(headers)),
        notes=list(dict.fromkeys(note for cell in cells for note in cell.notes)),
    )


def located(
    quotes: Sequence[Quote], document: str | bytes, sources: Sources, question: str = ""
) -> list[Located]:
    """Each quote of a reply, as whole words of the source that the reply is about."""
    citable = cache(prepared(tuple(source["text"] for source in sources)).citable)
    places = {q.path: citable(sources[q.source]["text"][q.start : q.end]) for q in quotes}
    if any(len(rivals) > 1 for rivals in places.values()):
        clues = _Clues(places, json.loads(document), sources, question)
        places = {path: clues.narrowed(path, rivals) for path, rivals in places.items()}
    chosen = ((q.path, *next(iter(places[q.path]), q[1:])) for q in quotes)
    return [Located(path=path, source=n, start=start, end=end) for path, n, start, end in chosen]


class _Clues:
    """For each object or list of a reply: what it names, and where its other quotes are from."""

    def __init__(
        self, places: Mapping[str, list[Place]], reply: Any, sources: Sources, question: str
    ) -> None:
        self._urls = [source["url"] for source in sources]
        self._names = [_words(f"{s.get('title', '')} {unquote(s['url'])}") for s in sources]
        self._asked = _words(question)
        self._said: dict[str, set[str]] = defaultdict(set)
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)
        for path, text in _texts(reply, ""):
            urls = {self._urls[place[0]] for place in places.get(path, ())}
            words = set() if path in places else _words(text)
            for scope in _scopes(path):
                self._said[scope] |= words
                self._votes[scope].update(urls if len(urls) == 1 else ())

    def narrowed(self, path: str, rivals: list[Place]) -> list[Place]:
        """The question speaks first, and then the reply, from the quote's own object outwards."""
        rivals = self._named(rivals, self._asked)
        for scope in _scopes(path):
            rivals, votes = self._named(rivals, self._said[scope]), self._votes[scope]
            most = max((votes[self._urls[place[0]]] for place in rivals), default=0)
            rivals = [place for place in rivals if votes[self._urls[place[0]]] == most]
        return rivals

    def _named(self, rivals: list[Place], words: set[str]) -> list[Place]:
        """One loses if another's name has all that was said of its own, and more."""
        named = [frozenset(self._names[place[0]] & words) for place in rivals]
        distinct = set(named)
        losers = {own for own in distinct if any(own < other for other in distinct)}
        return [place for place, own in zip(rivals, named, strict=True) if own not in losers]


def _words(text: str) -> set[str]:
    """The "A" of "Contract A" or "contract_a.pdf" is a name, unlike the article."""
    text = re.sub(r"(?<!\S)a(?= )|^A(?= )", "", text)
    return {word for word in _WORD.findall(folded(text)) if word == "a" or word not in STRAY_WORDS}


def _scopes(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def _texts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Each string with its path. A key that holds an object may name a document too."""
    if isinstance(value, str):
        yield path, value
    for key, part in fields_of(value).items():
        inner = path + pointer([key])
        if isinstance(key, str) and isinstance(part, dict):
            yield f"{inner}/~", key
        yield from _texts(part, inner)


class Grounding:
    """Gives each `Cited` of an object the place that its quote was found at."""

    def __init__(self, answer: Any, quotes: Sequence[Located], sources: Sources) -> None:
        self._sources = sources
        self._at_path = {q["path"]: (q["source"], q["start"], q["end"]) for q in quotes}
        written = _texts(answer, "/answer")
        self._written = {text: self._at_path[at] for at, text in written if at in self._at_path}

    def find(self, quote: str) -> tuple[str, Mapping[str, Any]]:
        """Only a quote that a user's validator has changed is searched for again."""
        if quote in self._written:
            return self._at(self._written[quote])
        if not (places := self._searched(quote)):
            raise ValueError("the quote must be copied word for word from one source")
        return self._at(places[0])

    def settle(self, value: Any, path: str = "/answer", within: tuple[int, ...] = ()) -> None:
        """`find` is told no path, and the same words may be cited to one source after another."""
        if id(value) in within:
            return
        if isinstance(value, Cited) and (own := self._at_path.get(f"{path}/quote")):
            places = [own] if self._at(own)[0] == value.quote else self._searched(value.quote)
            for place in (each for each in places if each[0] == own[0]):
                value._stand_in(*self._at(place))
        for name, part in fields_of(value).items():
            self.settle(part, path + _step(value, name), (*within, id(value)))

    def _searched(self, quote: str) -> list[Place]:
        return prepared(tuple(source["text"] for source in self._sources)).citable(quote)

    def _at(self, place: Place) -> tuple[str, Mapping[str, Any]]:
        source, start, end = place
        return self._sources[source]["text"][start:end], self._sources[source]


def _step(owner: Any, name: Any) -> str:
    if isinstance(owner, RootModel):
        return ""
    field = type(owner).model_fields.get(name) if isinstance(owner, BaseModel) else None
    alias = field.validation_alias if field else None
    return pointer([alias if isinstance(alias, str) else getattr(name, "value", name)])
