"""What the assertions of one answer share while they are examined."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from groundwire.models.entailment import Inference, entailment_for
from groundwire.models.reader import Reader, SpanScores
from groundwire.runtime.threads import checkpoint, stoppably
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Sources
from groundwire.verification.index import Index
from groundwire.verification.local.owners import Owners
from groundwire.verification.local.rows import Rows
from groundwire.verification.lookup import Lookup
from groundwire.verification.mentions import Sought
from groundwire.verification.wording import as_question

MOST_CHARACTERS = 1100
"""What a model reads at a time. This bounds a claim's cost, however long the sources are."""


class Inquiry:
    """All of it blocks, and may be used from several threads."""

    def __init__(self, assertions: Sequence[Assertion], sources: Sources) -> None:
        self.evidence = Evidence(sources)
        self.index = Index(self.evidence)
        self.answers: dict[str, list[Assertion]] = defaultdict(list)
        """For each question, the assertions that answer it together, as a list's items do."""
        self.about: dict[str, list[Assertion]] = defaultdict(list)
        """For each name, the assertions that have it as their subject."""
        for assertion in stoppably(assertions):
            self.answers[as_question(assertion)].append(assertion)
            self.about[assertion.subject].append(assertion)
        self._sought = {each.path: Sought.of(each) for each in stoppably(assertions)}
        self.lookup = Lookup(self.evidence, sources)
        self.owners = Owners(assertions, self.index)
        self.rows = Rows(self.lookup, self.owners)

    def sought(self, assertion: Assertion) -> Sought:
        return self._sought.get(assertion.path) or Sought.of(assertion)

    def read(self, question: str, passage: str) -> SpanScores:
        checkpoint()
        return self._reader.read(question, [passage])[0]

    def infer(self, premise: str, statement: str) -> Inference:
        checkpoint()
        return entailment_for(premise, statement).infer([(premise, statement)])[0]

    @cached_property
    def _reader(self) -> Reader:
        return Reader()
