"""What the nodes ask of the judge and the planner. What either spends, it adds to `usage`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from groundwire.accounting import Usage
from groundwire.retrieval.protocol import Brief
from groundwire.schemas.evidence import Verdict
from groundwire.schemas.state import State
from groundwire.schemas.surveys import Survey


class Judge(Protocol):
    async def verdict(
        self, question: str, usage: Usage, stored: Sequence[str] = ()
    ) -> Verdict | None:
        """None, with a warning, if the question could not be judged.

        `stored` are questions in the cache that may be the same.
        """


@dataclass(frozen=True)
class Plan:
    questions: list[str] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)
    """Names to follow. They have no answer, so they are neither cached nor sure of a source."""
    survey: Survey | None = None


class Planner(Protocol):
    async def plan(
        self, state: State, brief: Brief, usage: Usage, files: Sequence[str] = ()
    ) -> Plan:
        """The next round's searches, beside the question's own. None has been made before.

        `files` names the documents, if the question may be about all of them.
        """

    def wants_more(self, state: State) -> bool:
        """Whether to search again before the writer reads the sources."""
