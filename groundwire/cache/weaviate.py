"""The store for many machines: one Weaviate collection, with our own vectors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import SecretStr

from groundwire.cache.address import Address
from groundwire.cache.connection import Connection
from groundwire.cache.store import FORMAT_VERSION, Kind, Record
from groundwire.errors import CacheError

if TYPE_CHECKING:
    from weaviate import WeaviateClient
    from weaviate.collections import Collection

    from groundwire.models.protocols import Vectors

_MARK = "Groundwire cache, format "
_FIELDS = ("kind", "scope", "retrieved_at", "expires_at", "weight", "body")
_PAGE = 200


class WeaviateStore:
    """Each kind and length of vector has an index of its own, a named vector, made on demand."""

    def __init__(self, address: Address, key: SecretStr | None) -> None:
        self._address = address
        self._connection = Connection(address, key)
        self._indexes: set[str] = set()
        self._checked_by: WeaviateClient | None = None

    @property
    def location(self) -> str:
        return f"{self._address}?collection={self._address.collection}"

    def get(self, ids: Sequence[str]) -> list[Record]:
        records: list[Record] = []
        for page in _pages(ids):
            with self._collection() as collection:
                found = collection.query.fetch_objects_by_ids(
                    page, limit=len(page), include_vector=True
                )
                records += map(_record, found.objects)
        return records

    def put(self, records: Sequence[Record]) -> None:
        indexes = {_index(r.kind, r.vector) for r in records if r.vector is not None}
        with self._collection(*indexes) as collection:
            # Unlike `insert`, this replaces, and reports failures without raising.
            failures = collection.data.insert_many([_object(r) for r in records]).errors
        if failures:
            raise CacheError(
                f"The cache {self._address} refused {len(failures)} of {len(records)} records: "
                f"{next(iter(failures.values())).message}. See the server's log."
            )

    def nearest(
        self, kind: Kind, scope: str, vector: Vectors, *, now: float, since: float, limit: int
    ) -> list[Record]:
        with self._collection(_index(kind, vector)) as collection:
            found = collection.query.near_vector(
                vector.tolist(),
                target_vector=_index(kind, vector),
                filters=_field("scope").equal(scope)
                & _field("expires_at").greater_than(float(now))
                & _field("retrieved_at").greater_than(float(since)),
                limit=limit,
                include_vector=True,
            )
            return list(map(_record, found.objects))

    def unembedded(self, scope: str, limit: int) -> list[Record]:
        with self._collection() as collection:
            waiting = _field("scope").equal(scope) & _field("waiting").equal(True)
            found = collection.query.fetch_objects(filters=waiting, limit=limit)
            return list(map(_record, found.objects))

    def attach(self, snippet_id: str, vector: Vectors) -> None:
        index = _index("snippet", vector)
        with self._collection(index) as collection:
            from weaviate.exceptions import UnexpectedStatusCodeError

            try:
                collection.data.update(
                    snippet_id, properties={"waiting": False}, vector={index: vector.tolist()}
                )
            except UnexpectedStatusCodeError as error:
                if error.status_code != 404:
                    raise

    def entries(self) -> Iterator[Record]:
        # A cursor takes no filter, but it goes by id, and entries' ids come first.
        last = None
        while True:
            with self._collection() as collection:
                found = collection.query.fetch_objects(after=last, limit=_PAGE)
                page = [one for one in map(_record, found.objects) if one.kind == "entry"]
            yield from page
            if len(page) < _PAGE:
                return
            last = page[-1].id

    def oldest(self, kind: Kind, limit: int) -> list[Record]:
        with self._collection() as collection:
            from weaviate.classes.query import Sort

            found = collection.query.fetch_objects(
                filters=_field("kind").equal(kind),
                sort=Sort.by_property("retrieved_at"),
                limit=limit,
            )
            return list(map(_record, found.objects))

    def weight(self, kind: Kind) -> int:
        with self._collection() as collection:
            from weaviate.classes.query import Metrics

            of_kind = _field("kind").equal(kind)
            if kind == "snippet":  # Each weighs one, and counting reads no objects.
                return collection.aggregate.over_all(filters=of_kind).total_count or 0
            totals: Any = collection.aggregate.over_all(
                filters=of_kind, return_metrics=Metrics("weight").integer(sum_=True)
            )
            return int(totals.properties["weight"].sum_ or 0)

    def delete(self, ids: Sequence[str]) -> None:
        for page in _pages(ids):
            self._delete(_field("_id").contains_any(page))

    def expire(self, kind: Kind, now: float) -> int:
        total = 0
        # The server caps what one call deletes.
        while deleted := self._delete(
            _field("kind").equal(kind) & _field("expires_at").less_or_equal(float(now))
        ):
            total += deleted
        return total

    def close(self) -> None:
        self._connection.close()

    def _delete(self, condition: Any) -> int:
        with self._collection() as collection:
            outcome = collection.data.delete_many(condition)
        if outcome.failed:
            raise CacheError(
                f"The cache {self._address} failed to delete {outcome.failed} records. "
                "See the server's log."
            )
        return outcome.successful

    @contextmanager
    def _collection(self, *indexes: str) -> Iterator[Collection[Any, Any]]:
        with self._connection.use() as client:
            if client is not self._checked_by or not self._indexes.issuperset(indexes):
                self._prepare(client, indexes)
            yield client.collections.use(self._address.collection)

    def _prepare(self, client: WeaviateClient, indexes: Sequence[str]) -> None:
        """Makes what is missing. Others may be doing the same, so only the outcome counts."""
        from weaviate.classes.config import Configure
        from weaviate.exceptions import WeaviateBaseError

        collection = client.collections.use(self._address.collection)
        try:
            if not collection.exists():
                _create(client, collection.name)
        except WeaviateBaseError:
            if not collection.exists():
                raise
        for index in set(indexes) - self._check(collection):
            try:
                collection.config.add_vector(
                    vector_config=Configure.Vectors.self_provided(name=index)
                )
            except WeaviateBaseError:
                if index not in self._check(collection):
                    raise
        self._indexes, self._checked_by = self._check(collection), client

    def _check(self, collection: Collection[Any, Any]) -> set[str]:
        """The names of the collection's indexes, if it is a cache of this version."""
        config = collection.config.get()
        if config.description != f"{_MARK}{FORMAT_VERSION}":
            ours = (config.description or "").startswith(_MARK)
            raise CacheError(
                f"The collection {config.name} at {self._address} is "
                f"{'a cache of another format. Upgrade Groundwire, or' if ours else 'not a cache:'}"
                " name another with ?collection=NAME."
            )
        return set(config.vector_config or ())


def _create(client: WeaviateClient, name: str) -> None:
    from weaviate.classes.config import Configure, DataType, Property, Tokenization

    def key(name: str) -> Property:
        return Property(
            name=name,
            data_type=DataType.TEXT,
            tokenization=Tokenization.FIELD,
            index_searchable=False,
        )

    def time(name: str) -> Property:
        return Property(name=name, data_type=DataType.NUMBER, index_range_filters=True)

    client.collections.create(
        name,
        description=f"{_MARK}{FORMAT_VERSION}",
        properties=[
            key("kind"),
            key("scope"),
            time("retrieved_at"),
            time("expires_at"),
            Property(name="weight", data_type=DataType.INT),
            Property(name="waiting", data_type=DataType.BOOL),
            Property(
                name="body", data_type=DataType.TEXT, index_filterable=False, index_searchable=False
            ),
        ],
        # Those of the default embedder. Others can only be added to a collection that has some.
        vector_config=[
            Configure.Vectors.self_provided(name=index) for index in ("entry_384", "snippet_384")
        ],
    )


def _index(kind: Kind, vector: Vectors) -> str:
    return f"{kind}_{len(vector)}"


def _field(name: str) -> Any:
    from weaviate.classes.query import Filter

    return Filter.by_property(name)


def _pages(ids: Sequence[str]) -> list[list[str]]:
    return [list(ids[start : start + _PAGE]) for start in range(0, len(ids), _PAGE)]


def _object(record: Record) -> Any:
    from weaviate.classes.data import DataObject

    properties = {name: getattr(record, name) for name in _FIELDS}
    properties["waiting"] = record.kind == "snippet" and record.vector is None
    vector = record.vector
    named = None if vector is None else {_index(record.kind, vector): vector.tolist()}
    return DataObject(properties, uuid=record.id, vector=named)


def _record(found: Any) -> Record:
    vectors = (np.asarray(vector, np.float32) for vector in found.vector.values() if vector)
    fields = {name: found.properties[name] for name in _FIELDS}
    return Record(str(found.uuid), vector=next(vectors, None), **fields)
