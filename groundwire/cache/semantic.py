"""The cache's rules, the same over every store: what is a hit, when it expires, what is kept."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from groundwire.cache.breaker import Breaker
from groundwire.cache.rewording import same_question, worth_asking
from groundwire.cache.store import KINDS, Record, Store, record_id
from groundwire.cache.upkeep import Upkeep
from groundwire.cache.words import relative_days, wording
from groundwire.errors import CacheError, GroundwireError
from groundwire.runtime import clock
from groundwire.schemas.evidence import LIFETIME, CacheHit, Freshness, Snippet

if TYPE_CHECKING:
    from groundwire.models.protocols import Embedder, Vectors

T = TypeVar("T")

_CANDIDATES = 8
_CANDIDATES_TO_REPLACE = 32
_EMBEDDED_PER_STEP = 16
_EVICTED_PER_ROUND = 200
_END_OF_TIME = 1e15
_FINDINGS = "findings 1"
_JSON = TypeAdapter[Any](Any)
_HIT, _SNIPPET = TypeAdapter(CacheHit), TypeAdapter(Snippet)


@dataclass(frozen=True)
class Summary:
    """An entry without its evidence. Times are in seconds since the epoch."""

    question: str
    freshness: Freshness
    snippets: int
    retrieved_at: float
    expires_at: float


class SemanticCache:
    """Evidence by question. Every method raises `CacheError` if the store cannot be used."""

    def __init__(self, store: Store, embedder: Embedder, size: int, by_entailment: bool) -> None:
        self._same = partial(same_question, by_entailment=by_entailment)
        self._store, self._embedder, self._size = store, embedder, size
        self._embedder_breaker = Breaker()
        self._upkeep = Upkeep(self._tend)
        self._grown = False

    @property
    def location(self) -> str:
        return self._store.location

    def repeat(self, question: str, scope: str) -> CacheHit | None:
        """The fresh entry for this very question, found without a model."""
        for entry in self._store.get([_entry_id(self._narrow(scope), question)]):
            if entry.expires_at > _now():
                return self._read(_HIT, entry)
        return None

    def lookup(self, question: str, scope: str) -> CacheHit | None:
        """The fresh entry for this question or a rewording of it."""
        if hit := self.repeat(question, scope):
            return hit
        for entry in self._rewordings(question, self._narrow(scope), _now(), _CANDIDATES):
            return self._read(_HIT, entry)
        return None

    def near_questions(self, question: str, scope: str) -> list[str]:
        """Those of fresh entries that may ask the same in other words, the closest first."""
        near = self._near(question, self._narrow(scope), _now(), _CANDIDATES)
        return [stored for _, stored, cosine in near if worth_asking(question, stored, cosine)]

    def nearest(self, question: str, scope: str, freshness: Freshness, limit: int) -> list[Snippet]:
        """The closest snippets of any entry that are young enough for `freshness`."""
        if limit < 1 or (vector := self._vector(question)) is None:
            return []
        scope, now = self._narrow(scope), _now()
        since = now - LIFETIME[freshness].total_seconds()
        if relative_days(question):
            since = max(since, _day_of(now)[0])
        records = self._store.nearest("snippet", scope, vector, now=now, since=since, limit=limit)
        self._upkeep.request(scope)  # An earlier program may have left snippets unembedded.
        return [self._read(_SNIPPET, record) for record in records]

    def store(
        self, question: str, scope: str, freshness: Freshness, snippets: Sequence[Snippet]
    ) -> None:
        """Replaces the question's entry and its rewordings'. It lasts at most `LIFETIME`."""
        if not snippets:
            return  # Finding nothing is not evidence, and may not last.
        scope = self._narrow(scope)
        by_id = {_snippet_id(scope, snippet): snippet for snippet in snippets[: self._size]}
        hit = CacheHit(question, freshness, _now(), list(by_id.values()))
        oldest = min(snippet["retrieved_at"] for snippet in hit.snippets)
        entry = Record(
            _entry_id(scope, question),
            "entry",
            scope,
            retrieved_at=oldest,
            expires_at=_expiry(question, freshness, oldest),
            weight=len(by_id),
            body=json.dumps(vars(hit)),
            vector=self._vector(question),
        )
        with self._embedding():
            by_id = {key: one for key, one in by_id.items() if self._embedder.reads(one["text"])}
        known = {record.id: record for record in self._store.get([entry.id, *by_id])}
        records = [entry]
        for key, snippet in by_id.items():
            found = snippet["retrieved_at"]
            expiry = _expiry(question, freshness, found)
            record = Record(key, "snippet", scope, found, expiry, 1, json.dumps(snippet))
            if key not in known:
                records.append(record)
            elif known[key].retrieved_at < found:
                records.append(replace(record, vector=known[key].vector))
        # Expired ones too, since an entry's younger snippets outlive it.
        replaced = list(self._rewordings(question, scope, 0, _CANDIDATES_TO_REPLACE))
        replaced += [known[entry.id]] if entry.id in known else []
        self._store.put(records)
        # What the new search no longer finds must not return, as a hit or as a neighbour.
        stale = {key for old in replaced for key in (old.id, *self._snippet_ids(old))}
        if stale := stale - {entry.id, *by_id}:
            self._store.delete(list(stale))
        self._grown = True
        self._upkeep.request(scope)

    def recall(self, *key: str) -> Any:
        """What `keep` was given under this key, or None."""
        kept = self._store.get([record_id("snippet", _FINDINGS, *key)])
        return next((self._read(_JSON, each) for each in kept if each.expires_at > _now()), None)

    def keep(self, data: Any, *key: str) -> None:
        """It is stored as a snippet that no scope finds, and so expires and is evicted as one."""
        now, key_id = _now(), record_id("snippet", _FINDINGS, *key)
        expiry = now + LIFETIME["months"].total_seconds()
        self._store.put([Record(key_id, "snippet", _FINDINGS, now, expiry, 1, json.dumps(data))])
        self._grown = True

    def summaries(self) -> Iterator[Summary]:
        for entry in self._store.entries():
            hit = self._read(_HIT, entry)
            yield Summary(
                hit.question, hit.freshness, entry.weight, entry.retrieved_at, entry.expires_at
            )

    def forget(self, question: str) -> list[str]:
        """Deletes, in every scope, each entry that the question could hit, and names them."""
        forgotten = []
        for entry in self._store.entries():
            stored = self._read(_HIT, entry).question
            if self._same(question, stored, similarity=1):
                self._store.delete([*self._snippet_ids(entry), entry.id])
                forgotten.append(stored)
        return forgotten

    def forget_all(self) -> int:
        self._store.expire("snippet", _END_OF_TIME)
        return self._store.expire("entry", _END_OF_TIME)

    def prune(self) -> int:
        """Deletes what has expired, then the oldest beyond the size. Says how many entries went."""
        removed = dict.fromkeys(KINDS, 0)
        for kind in KINDS:
            removed[kind] += self._store.expire(kind, _now())
            excess = self._store.weight(kind) - self._size
            while excess > 0 and (old := self._store.oldest(kind, min(excess, _EVICTED_PER_ROUND))):
                doomed = []
                for record in old:
                    if excess > 0:
                        doomed.append(record.id)
                        excess -= record.weight
                self._store.delete(doomed)
                removed[kind] += len(doomed)
        return removed["entry"]

    def settle(self) -> None:
        """Waits until the size bound holds and `nearest` sees all that was stored."""
        self._upkeep.wait()

    def close(self) -> None:
        self.settle()
        self._store.close()

    def _rewordings(self, question: str, scope: str, now: float, limit: int) -> Iterator[Record]:
        """Those of the closest entries that ask the same and expire after `now`."""
        near = self._near(question, scope, now, limit)
        return (entry for entry, stored, cosine in near if self._same(question, stored, cosine))

    def _near(
        self, question: str, scope: str, now: float, limit: int
    ) -> Iterator[tuple[Record, str, float]]:
        if (vector := self._vector(question)) is None:
            return
        for entry in self._store.nearest("entry", scope, vector, now=now, since=0, limit=limit):
            if entry.vector is not None:
                yield entry, self._read(_HIT, entry).question, float(entry.vector @ vector)

    def _tend(self, scope: str) -> bool:
        """Embedding a search's snippets takes longer than the search, so it is done from here."""
        if self._grown:
            self._grown = False
            self.prune()
        if records := self._store.unembedded(scope, _EMBEDDED_PER_STEP):
            snippets = [self._read(_SNIPPET, record) for record in records]
            with self._embedding():
                vectors = self._embedder.embed([f"{s['title']}\n{s['text']}" for s in snippets])
            for record, vector in zip(records, vectors, strict=True):
                self._store.attach(record.id, vector)
        return len(records) == _EMBEDDED_PER_STEP

    def _narrow(self, scope: str) -> str:
        """Two embedders' vectors cannot be compared, so each has scopes of its own."""
        return sha256(ascii((scope, self._embedder.name)).encode()).hexdigest()[:24]

    def _vector(self, question: str) -> Vectors | None:
        with self._embedding():
            return self._embedder.embed([question])[0] if self._embedder.reads(question) else None

    @contextmanager
    def _embedding(self) -> Iterator[None]:
        with self._embedder_breaker.guard():
            try:
                yield
            except GroundwireError as error:
                raise CacheError(
                    f"The cache cannot be used without its embedder. {error}"
                ) from error

    def _snippet_ids(self, entry: Record) -> set[str]:
        return {_snippet_id(entry.scope, one) for one in self._read(_HIT, entry).snippets}

    def _read(self, shape: TypeAdapter[T], record: Record) -> T:
        try:
            return shape.validate_python(json.loads(record.body))
        except ValueError as error:
            raise CacheError(
                f"The cache {self.location} holds a damaged record. "
                "Run `groundwire cache forget --all`."
            ) from error


def _now() -> float:
    return clock.now().timestamp()


def _expiry(question: str, freshness: Freshness, retrieved_at: float) -> float:
    end = retrieved_at + LIFETIME[freshness].total_seconds()
    return min(end, _day_of(retrieved_at)[1]) if relative_days(question) else end


def _day_of(moment: float) -> tuple[float, float]:
    """The span in which neither the local date changes nor that in UTC, which prompts give."""
    starts = [
        datetime.combine(datetime.fromtimestamp(moment, zone), time.min, zone)
        for zone in (None, UTC)
    ]
    return (
        max(start.timestamp() for start in starts),
        min((start + timedelta(days=1)).timestamp() for start in starts),
    )


def _entry_id(scope: str, question: str) -> str:
    return record_id("entry", scope, *wording(question))


def _snippet_id(scope: str, snippet: Snippet) -> str:
    return record_id("snippet", scope, snippet["url"], snippet["text"])
