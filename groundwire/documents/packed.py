"""Words with their boxes, in a tenth of the memory. A long PDF has half a million."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any, TypeVar

from groundwire.documents.model import Word
from groundwire.documents.parts import Printed
from groundwire.schemas.places import Box, Span

T = TypeVar("T")


class _Packed(Sequence[T]):
    """Each item is made when it is asked for, from a span and a box. It equals their tuple."""

    __slots__ = ("_edges", "_ends", "_make")

    def __init__(
        self, spans: Iterable[tuple[int, int]], boxes: Iterable[Box], make: Callable[[Span, Box], T]
    ) -> None:
        self._ends, self._edges = array("i", chain(*spans)), array("d", chain(*boxes))
        self._make = make

    def __len__(self) -> int:
        return len(self._ends) // 2

    def __getitem__(self, at: Any) -> Any:
        place = range(len(self))[at]
        if isinstance(place, range):
            return tuple(map(self.__getitem__, place))
        span, box = self._ends[2 * place : 2 * place + 2], self._edges[4 * place : 4 * place + 4]
        return self._make(Span(*span), Box(*box))

    def __iter__(self) -> Iterator[T]:
        spans, boxes = map(Span, *[iter(self._ends)] * 2), map(Box, *[iter(self._edges)] * 4)
        return map(self._make, spans, boxes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


def packed_words(words: Sequence[Word], page: int | None) -> Sequence[Word]:
    if not words:
        return ()
    return _Packed(
        (word.span for word in words), (word.box for word in words), partial(_word, page)
    )


def packed_print(words: Sequence[Printed]) -> Sequence[Printed]:
    if not words:
        return ()
    texts = [word.text for word in words]
    spans = pairwise(accumulate(map(len, texts), initial=0))
    return _Packed(spans, (word.box for word in words), partial(_printed, "".join(texts)))


def _word(page: int | None, span: Span, box: Box) -> Word:
    return Word(span, page, box)


def _printed(text: str, span: Span, box: Box) -> Printed:
    return Printed(span.of(text), box)
