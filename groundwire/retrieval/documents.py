"""The user's own documents, searched by their words and by their meaning."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import regex

from groundwire.errors import GroundwireError
from groundwire.models.embedder import open_embedder
from groundwire.models.protocols import Vectors
from groundwire.retrieval.focus import Focus
from groundwire.retrieval.index import VERSION, Wanted
from groundwire.retrieval.library import Holdings, Library
from groundwire.retrieval.needs import Need
from groundwire.retrieval.protocol import NO_BRIEF, QUERY, Brief, with_ranks
from groundwire.retrieval.snippets import SNIPPETS_PER_QUERY, fused, shorten
from groundwire.runtime.events import warn
from groundwire.runtime.threads import checkpoint, in_thread
from groundwire.schemas.evidence import Freshness, Snippet
from groundwire.schemas.settings import Settings

PER_VALUE, PER_LIST = 16, 120
# Copies of a file, and rivals of the one that is meant, take places in a ranking too.
_SPARE = 48
_MOST_READ_WHOLE = 500
_SAMPLED, _OPENING = 40, 60
_CONTRACTS = {"contract", "agreement"}
# A field's searches look for different things, so the best of one outweighs the middling of all.
_FIELD_DAMPING = 1


class DocumentSearch:
    def __init__(self, settings: Settings) -> None:
        self._caller = f" for {settings.cache_scope}" if settings.cache_scope else ""
        self._embedder = open_embedder(settings.embedder)
        self.library = Library(settings, self._embedder)

    async def scope(self) -> str | None:
        """None if anything is held in memory, since the cache would keep a copy of it on disk."""
        fingerprint = await self.fingerprint()
        return None if self.library.holdings.loose else fingerprint + self._caller

    async def fingerprint(self) -> str:
        """Reads what has changed, and names the documents' contents."""

        def current() -> list[str]:
            return [corpus.fingerprint for corpus in self.library.refresh().corpora]

        return " ".join([f"docs {VERSION}", *await in_thread(current)])

    async def search(
        self, query: str, freshness: Freshness, brief: Brief = NO_BRIEF, by_meaning: bool = True
    ) -> list[Snippet]:
        return await in_thread(self._search, shorten(query), brief, by_meaning)

    def subjects(self, brief: Brief) -> Iterator[str]:
        """The documents that the question names, or else all."""
        focus = Focus(self.library.holdings, brief.question)
        return iter(sorted(focus.named)) if focus.named else focus.documents()

    def folder(self, brief: Brief) -> list[str]:
        """The documents' names, if there are several and the question names no file."""
        holdings = self.library.holdings
        is_open = brief.question and not Focus(holdings, brief.question).is_strict
        names = [holdings.file_names[url] or url for url in holdings.records] if is_open else []
        return names if len(names) > 1 else []

    def are(self, noun: str) -> bool:
        """Whether many of the documents call themselves so, in their titles or first words."""
        holdings, names = self.library.holdings, _CONTRACTS if noun in _CONTRACTS else {noun}
        sample = list(holdings.records)[:: max(len(holdings.records) // _SAMPLED, 1)]
        openings = holdings.at([(url, 0) for url in sample])
        # In the singular: a file of invoices is not an invoice.
        said = (f"{each['title']} {each['text'][:_OPENING]}".casefold() for each in openings)
        count = sum(not names.isdisjoint(regex.findall(r"\p{L}+", each)) for each in said)
        return 2 * count >= len(sample)

    def in_scope(self, brief: Brief) -> list[str]:
        """Those that could not be read are among them, unless the question names its documents."""
        holdings = self.library.holdings
        focus = Focus(holdings, brief.question)
        return list(
            dict.fromkeys([*focus.documents(), *(() if focus.is_strict else holdings.unread)])
        )

    def whole(self, brief: Brief, most_bytes: int) -> list[tuple[str, int]]:
        """The places of all that may answer the question, in order, unless it is more than this."""
        holdings = self.library.holdings
        focus = Focus(holdings, brief.question)
        # A folder is there to be searched, unless a question singles out one file or wants it all.
        wants_all = not brief.question or any(need.many for need in brief.needs)
        few = len(holdings.records) <= _MOST_READ_WHOLE
        is_one = focus.is_strict or len(holdings.records) == 1
        if holdings.stored and not (is_one or (wants_all and few)):
            return []
        places, size = [], 0
        for url in focus.documents():
            record = holdings.records[url]
            if (size := size + record.size) > most_bytes:
                return []
            places += [(url, place) for place in range(record.snippets)]
        return places

    def _search(self, query: str, brief: Brief, by_meaning: bool) -> list[Snippet]:
        holdings = self.library.holdings
        focus = Focus(holdings, brief.question, query)
        phrases = {QUERY: query} | {need.key: need.query or query for need in brief.needs}
        meanings = self._meanings(holdings, phrases) if by_meaning else {}

        def ranking(key: str, ways: list[Wanted], limit: int) -> list[Snippet]:
            checkpoint()
            lists, depth = [], limit + _SPARE
            for vectors in holdings.vectors:
                for among in focus.circles:
                    lists += [vectors.corpus.index.search(way, depth, among) for way in ways]
                    if key in meanings:
                        lists.append(vectors.nearest(meanings[key], depth, among))
            admitted = ([each for each in found if focus.admits(each["url"])] for found in lists)
            best = fused(admitted) if key == QUERY else fused(admitted, _FIELD_DAMPING)
            return holdings.labelled(_without_copies(best, focus)[:limit])

        rankings = {QUERY: ranking(QUERY, [Wanted({query: 1})], SNIPPETS_PER_QUERY)}
        for need in brief.needs:
            found = ranking(need.key, _ways(need, query), PER_LIST if need.many else PER_VALUE)
            # A table that shares no word with a field may still hold it.
            rankings[need.key] = found or holdings.at(
                [(u, 0) for u in islice(focus.documents(), 3)]
            )
        return with_ranks(rankings)

    def _meanings(self, holdings: Holdings, phrases: Mapping[str, str]) -> dict[str, Vectors]:
        try:
            read = {
                key: text for key, text in phrases.items() if text and self._embedder.reads(text)
            }
            for vectors in holdings.vectors if read else ():
                vectors.prepare()
            return dict(zip(read, self._embedder.embed(list(read.values())), strict=True))
        except GroundwireError as error:
            warn(f"The documents were searched by their words alone. {error}")
            return {}


def _ways(need: Need, question: str) -> list[Wanted]:
    """A description finds what discusses a field. Its label and shape find what states it."""
    words, label, shape = need.weighted(question), need.label(), need.shape
    ways = [Wanted(words), Wanted(label, in_label=True)]
    if need.many:
        return [*ways, Wanted(label, in_label=True, shape=shape)]
    shaped = [Wanted(words, in_label, shape) for in_label in (False, True)]
    return [*ways, *shaped] if shape else ways


def _without_copies(snippets: Iterable[Snippet], focus: Focus) -> list[Snippet]:
    """Two documents that a question names each keep a clause that they share."""
    distinct: dict[object, Snippet] = {}
    for each in snippets:
        owner = each["url"] in focus.named and each["url"]
        distinct.setdefault((owner, each["title"], each["text"]), each)
    return list(distinct.values())
