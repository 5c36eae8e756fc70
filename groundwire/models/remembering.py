"""What a small model made of a text, kept a while: the verifier asks what the reader has asked."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Memory:
    """Its keys are hashes, so that no document's words outlast it."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._known: OrderedDict[int, Any] = OrderedDict()

    def of(
        self, texts: Sequence[str], work: Callable[[list[str]], Sequence[T]], *task: Hashable
    ) -> list[T]:
        keys = {text: hash((text, *task)) for text in texts}
        with self._lock:
            found = {text: self._known[key] for text, key in keys.items() if key in self._known}
        if new := [text for text in keys if text not in found]:
            found.update(zip(new, work(new), strict=True))
        with self._lock:
            self._known.update({keys[text]: found[text] for text in new})
            while len(self._known) > self._most:
                self._known.popitem(last=False)
        return [found[text] for text in texts]
