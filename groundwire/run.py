"""What a node is given beside the state. It is put together once for a question."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.errors import GroundwireError, SettingsError
from groundwire.extraction.embedded_writer import EmbeddedWriter
from groundwire.extraction.in_time import in_time
from groundwire.extraction.model_writer import ModelWriter
from groundwire.extraction.parts import InParts
from groundwire.extraction.reader_writer import ReaderWriter, reads_whole
from groundwire.extraction.writer import Writer
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.side_calls import SideCalls
from groundwire.generation.target import Target, target_for
from groundwire.models.chat.scripted import ScriptedModel
from groundwire.models.embedded import LocalChat
from groundwire.planning.finder import Finder
from groundwire.planning.judges import ClassifierJudge, ModelJudge
from groundwire.planning.planners import ModelPlanner, NamePlanner
from groundwire.planning.protocols import Judge, Planner
from groundwire.retrieval.needs import needs_of
from groundwire.retrieval.papers import PaperSearch
from groundwire.retrieval.portions import (
    EMBEDDED_BUDGET,
    READER_BUDGET,
    REMOTE_BUDGET,
    SCRIPTED_BUDGET,
    Budget,
)
from groundwire.retrieval.protocol import Brief
from groundwire.runtime import clock
from groundwire.runtime.events import warn
from groundwire.schemas.settings import Settings
from groundwire.schemas.state import State, Update, wants_recent_pages
from groundwire.verification.timing import Timing
from groundwire.verification.verifier import Verifier, open_verifier


@dataclass(frozen=True)
class Run:
    settings: Settings
    backends: Backends
    target: Target | None
    resources: Mapping[str, Any]
    side_calls: SideCalls
    finder: Finder
    judge: Judge
    planner: Planner
    writer: Writer
    verifier: Verifier | None
    extracting: bool = False
    """Whether the caller gave only a schema, so that the question is a stand-in."""
    usage: Usage = field(default_factory=Usage)
    """What this one node has spent."""
    _spent: list[Usage] = field(default_factory=list)

    def for_node(self) -> "Run":
        self._spent.append(usage := Usage())
        return replace(self, usage=usage)

    @contextmanager
    def billed(self) -> Iterator[None]:
        """A question that fails has cost something too, and its error says what."""
        try:
            yield
        except GroundwireError as error:
            error.usage = sum(self._spent, Usage())
            raise

    def brief(self, state: State) -> Brief:
        """What must be found."""
        return Brief("" if self.extracting else state["asked"], self.finder.needs)

    def may_hop(self, state: State) -> bool:
        """A hop is a round of search. Any after the first needs queries from the planner."""
        has_queries = self.settings.subquestions > 0 or wants_recent_pages(state)
        return 0 < state["hop"] < self.settings.hops and has_queries

    def looks_further(self, state: State) -> bool:
        """Whether a null is worth a search of its own. Documents were searched for each field."""
        is_open = self.finder.documents is None and self.finder.usual_budget.thorough
        return is_open and state["route"] != "direct" and self.settings.subquestions > 0

    def timing(self, state: State) -> Timing:
        question, is_web = "" if self.extracting else state["asked"], self.finder.documents is None
        timing = Timing.of(question, state["freshness"], clock.now().date(), expires=is_web)
        return timing.for_papers() if isinstance(self.backends.search, PaperSearch) else timing

    @property
    def sorts_by_time(self) -> bool:
        """Among several fields, some may not age, and the old pages may be their only sources."""
        return self.backends.chat.embedded and len(self.finder.needs) < 2

    def as_read(self, state: State) -> State:
        """As the writer and the verifier are to see it."""
        return in_time(state, self.timing(state)) if self.sorts_by_time else state

    def job(self, state: State) -> Job:
        """The answer, as a reply to be had from the model."""
        chat, sources = self.backends.chat, state["sources"]
        form = form_for(self.target, self.resources, sourced=state["route"] != "direct")
        job = Job(chat, self.settings, form, self.target, self.usage, sources, self.resources)
        whole = self.target.field if self.target and state["route"] != "direct" else None
        return replace(job, question=state["asked"], lenient=self.verifier is not None, whole=whole)


def raise_or_settle(state: State, error: GroundwireError) -> Update:
    """A failure while an answer is being improved must not cost that answer."""
    if state["checked"] is None:
        raise error
    warn(f"The withheld values were not tried again. {error}")
    return {"outcome": "given_up"}


def prepare_run(
    settings: Settings, schema: Any, resources: Mapping[str, Any], extracting: bool = False
) -> Run:
    """Finds all that is wrong before any model is called. Blocks, as it imports backends."""
    target = None if schema is None else target_for(schema)
    if target:
        target.check_resources(resources)
        if target.has_quotes and settings.retrieve == "never":
            raise SettingsError("This schema has quotes, so retrieve cannot be never.")
    backends = Backends(settings)
    if settings.page_images and backends.chat.embedded:
        raise SettingsError("page_images needs a remote model that can see. Set model or base_url.")
    side_calls = SideCalls(backends.chat, settings)
    finder = Finder(
        settings,
        backends,
        needs_of(target.field) if target else [],
        _budget(backends, settings, target, extracting),
    )
    judge, planner, writer = _cast(side_calls, finder, extracting)
    backends.open()
    roles = side_calls, finder, judge, planner, writer, open_verifier(settings)
    return Run(settings, backends, target, resources, *roles, extracting)


def _budget(
    backends: Backends, settings: Settings, target: Target | None, extracting: bool
) -> Budget:
    if backends.chat.embedded:
        is_one = extracting or (isinstance(settings.docs, Path) and settings.docs.is_file())
        is_whole = target and not settings.model and reads_whole(target.field, is_one)
        return READER_BUDGET if is_whole else EMBEDDED_BUDGET
    return SCRIPTED_BUDGET if isinstance(settings.model, ScriptedModel) else REMOTE_BUDGET


def _cast(side_calls: SideCalls, finder: Finder, extracting: bool) -> tuple[Judge, Planner, Writer]:
    backends, most = finder.backends, side_calls.settings.subquestions
    small = EmbeddedWriter(backends)
    if not backends.chat.embedded:
        capable = InParts(ModelWriter(simpler=small), lambda: finder.budget)
        return ModelJudge(side_calls), ModelPlanner(side_calls, most), capable
    composer = InParts(small, lambda: finder.budget)
    writer: Writer = ReaderWriter(composer, extracting, lambda: backends.reranker)
    if side_calls.settings.model:  # One that the caller has named writes every answer itself.
        writer = composer
        if isinstance(backends.chat, LocalChat):
            backends.chat.warm_up()
    return ClassifierJudge(), NamePlanner(side_calls, most), writer
