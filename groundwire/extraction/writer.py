"""What the graph asks of whoever writes the answer."""

from collections.abc import Sequence
from typing import Protocol

from groundwire.generation.job import Job
from groundwire.schemas.drafts import Draft
from groundwire.schemas.state import State


class Writer(Protocol):
    @property
    def reconsiders(self) -> bool:
        """Whether it may write something else once it is told that a value is unsupported."""

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        """One try at the answer."""
