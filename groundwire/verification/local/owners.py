"""In a list within a list, a value must stand under the name of the item that holds it."""

from bisect import bisect_right
from collections.abc import Sequence

from groundwire.generation.withholding import ancestry, kind_of
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Line
from groundwire.verification.index import Index
from groundwire.verification.mentions import Sought


class Owners:
    def __init__(self, assertions: Sequence[Assertion], index: Index) -> None:
        self._index = index
        self._names = {e.path.rpartition("/")[0]: e for e in assertions if e.member and e.fields}
        self._places: dict[str, list[tuple[int, str]]] = {}

    def allows(self, assertion: Assertion, line: Line) -> bool:
        """False if another item of the outer list is the last to be named, up to this line."""
        items = [path for path in ancestry(assertion.path) if path.rpartition("/")[2].isdigit()]
        outer = next((path for path in items[1:] if path in self._names), None)
        places = self._places_of(kind_of(outer)) if outer else []
        before = bisect_right(places, line.index, key=lambda each: each[0])
        if not (outer and before):
            return True
        own = self._names[outer].value
        nearest = (path for at, path in places[:before] if at == places[before - 1][0])
        is_named = any(self._names[path].value == own for _, path in places)
        is_titled = str(own).casefold() in line.title.casefold()
        return is_titled or not is_named or any(self._names[e].value == own for e in nearest)

    def _places_of(self, kind: str) -> list[tuple[int, str]]:
        if kind not in self._places:
            self._places[kind] = sorted(
                (mention.line.index, path)
                for path, name in self._names.items()
                if kind_of(path) == kind
                for mention in self._index.mentions(Sought.of(name))
            )
        return self._places[kind]
