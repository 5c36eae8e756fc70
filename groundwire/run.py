"""What a node is given beside the state. It is put together once for a question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.errors import SettingsError
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import Target, target_for
from groundwire.roles.consultant import Consultant
from groundwire.roles.embedded_writer import EmbeddedWriter
from groundwire.roles.finder import Finder
from groundwire.roles.judges import ClassifierJudge, ModelJudge
from groundwire.roles.model_writer import ModelWriter
from groundwire.roles.planners import ModelPlanner, NamePlanner
from groundwire.roles.protocols import Judge, Planner, Writer
from groundwire.schemas.settings import Settings
from groundwire.schemas.state import State


@dataclass(frozen=True)
class Run:
    settings: Settings
    backends: Backends
    target: Target | None
    resources: Mapping[str, Any]
    consultant: Consultant
    finder: Finder
    judge: Judge
    planner: Planner
    writer: Writer
    usage: Usage = field(default_factory=Usage)
    """What this one node has spent."""

    def job(self, state: State) -> Job:
        """The answer, as a reply to be had from the model."""
        chat, sources = self.backends.chat, state["sources"]
        form = form_for(self.target, self.resources, sourced=state["route"] != "direct")
        return Job(chat, self.settings, form, self.target, self.usage, sources, self.resources)

    def has_unread(self, state: State) -> bool:
        """Whether the writer would read the sources, and find something in them that is new."""
        new = any(source["text"] not in state["exhausted"] for source in state["sources"])
        return new and not self.writer.objection(state["sources"])


def prepare_run(settings: Settings, schema: Any, resources: Mapping[str, Any]) -> Run:
    """Finds all that is wrong before any model is called. Blocks, as it imports backends."""
    target = None if schema is None else target_for(schema)
    if target:
        target.check_resources(resources)
        if target.has_quotes and settings.retrieve == "never":
            raise SettingsError("This schema has quotes, so retrieve cannot be never.")
    backends = Backends(settings)
    backends.open()
    consultant, finder = Consultant(backends.chat, settings), Finder(settings, backends)
    return Run(
        settings, backends, target, resources, consultant, finder, *_cast(consultant, backends)
    )


def _cast(consultant: Consultant, backends: Backends) -> tuple[Judge, Planner, Writer]:
    """The one place that asks which kind of model there is."""
    most, small = consultant.settings.subquestions, EmbeddedWriter(consultant.settings, backends)
    if backends.chat.embedded:
        return ClassifierJudge(), NamePlanner(consultant, most), small
    return ModelJudge(consultant), ModelPlanner(consultant, most), ModelWriter(simpler=small)
