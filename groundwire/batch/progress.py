"""The progress file: a line that describes the job, then a line for each question as it ends."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from groundwire.errors import InputError
from groundwire.files.journal import append, held, replay
from groundwire.files.table_writer import json_line, keep_earlier, replace_file, writing
from groundwire.generation.target import target_for
from groundwire.models.chat import model_name
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings

FORMAT, VERSION = "groundwire-progress", 1

Job = dict[str, Any]
"""What the answers depend on, as JSON data."""


class Outcome(BaseModel):
    """How one question ended: with a result, whose output is JSON data, or with an error."""

    key: str
    result: Result[Any] | None = None
    error: str | None = None
    seconds: float


def describe_job(schema: Any, settings: Settings) -> Job:
    """Leaves out keys, which are secret, and time limits, which change no answer."""
    shape = None if schema is None else json.loads(json.dumps(target_for(schema).json_schema))
    job = {"schema": shape} | {
        name: _describe(value)
        for name, value in settings
        if not name.endswith(("api_key", "timeout"))
    }
    if settings.model is None and settings.api_key:  # A key alone changes the default model.
        job["model"] = model_name(settings)
    return job


def _describe(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value.resolve())
    if isinstance(value, str):
        # An address may carry a password, and a web address a key in its query.
        value = re.sub(r"(?<=://)[^/]*@", "", value)
        return value.partition("?")[0] if value.startswith(("http://", "https://")) else value
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, int | float | None):
        return value
    name = getattr(value, "model_name", None) or getattr(value, "model", None)
    return type(value).__qualname__ + (f" {name}" if isinstance(name, str) else "")


class Progress:
    """`outputs` holds the digest of each table that was written from it."""

    def __init__(self, path: Path, *tables: Path) -> None:
        self.path, self.files = path, (*tables, path)
        self.restarted = False
        self.job: Job = {}
        self.outcomes: dict[str, Outcome] = {}
        self.outputs: set[str] = set()
        self._started = False

    def result(self, key: str) -> Result[Any] | None:
        return self.outcomes[key].result if key in self.outcomes else None

    def take_up(self, job: Job, restart: bool) -> list[str]:
        """Go on with `job`. Returns the names of its parts that the kept answers did not share."""
        has_answers = any(outcome.result for outcome in self.outcomes.values())
        if restart or (job != self.job and not has_answers):
            self.job, self.outcomes, self._started = job, {}, False
            self.restarted = has_answers
        # The release recorded these defaults, where they are now left open.
        former = {"top_n": 5, "context_tokens": 4000}
        kept = {n: old for n, old in self.job.items() if job.get(n) or former.get(n, ()) != old}
        return [name for name in job if name in kept and job[name] != kept[name]]

    def record(self, outcome: Outcome) -> None:
        self._append(outcome.model_dump(mode="json"))
        self.outcomes[outcome.key] = outcome

    def record_output(self, digest: str) -> None:
        if digest not in self.outputs:
            self._append({"output": digest})
            self.outputs.add(digest)

    def _append(self, entry: dict[str, Any]) -> None:
        # The old file stands until there is something new, so a mistyped restart loses nothing.
        if not self._started:
            if self.restarted:
                keep_earlier("The answers so far are set aside.", *self.files)
            header = {"format": FORMAT, "version": VERSION, "job": self.job}
            lines: list[dict[str, Any]] = [header, *({"output": digest} for digest in self.outputs)]
            replace_file(self.path, b"".join(map(json_line, lines)))
            self._started = True
        append(self.path, entry)

    def load(self) -> None:
        with writing(self.path), self.path.open("rb") as file:
            self.job = self._job_in(file.readline(10**7))
        replay(self.path, self._take)
        self._started = True

    def _take(self, entry: dict[str, Any]) -> None:
        if "output" in entry:
            self.outputs.add(entry["output"])
        elif "format" not in entry:
            self.outcomes[entry["key"]] = Outcome(**entry)

    def _job_in(self, line: bytes) -> Job:
        try:
            header = json.loads(line)
        except ValueError:
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(f"{self.path} is not a progress file. Move it, or use another name.")
        if header.get("version") != VERSION:
            raise InputError(
                f"{self.path} has version {header.get('version')}, and this Groundwire reads "
                f"version {VERSION}. Upgrade Groundwire, or use another name."
            )
        return dict(header.get("job", {}))


@contextmanager
def open_progress(path: Path, *tables: Path) -> Iterator[Progress]:
    with held(path, Path(f"{path}.lock")):
        progress = Progress(path, *tables)
        if path.exists() and path.stat().st_size:
            progress.load()
        yield progress
