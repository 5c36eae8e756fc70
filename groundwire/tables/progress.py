"""The progress file: a line that describes the job, then a line for each question as it ends."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from groundwire.accounting import Usage
from groundwire.errors import InputError
from groundwire.generation.target import target_for
from groundwire.models.chat import model_name
from groundwire.schemas.results import Result
from groundwire.schemas.settings import Settings
from groundwire.spreadsheets.journal import append, held, replay
from groundwire.spreadsheets.table_writer import json_line, keep_earlier, replace_file, writing
from groundwire.tables.ledger import Ledger

FORMAT, VERSION = "groundwire-progress", 3

# Version 1 recorded these defaults, where they are now left open.
_FORMER_DEFAULTS = {"top_n": 5, "context_tokens": 4000}
_VERIFIER_FAILED = "The verifier failed."

Job = dict[str, Any]
"""What the answers depend on, as JSON data."""


class Outcome(BaseModel):
    """How a question's last try ended. With an `error`, `result` is that of an earlier try.

    The result's output is JSON data, and `fields` has a digest of each field that it answers.
    `spent` covers every try, and `least` is the `min_confidence` that the result was got under.
    """

    key: str
    result: Result[Any] | None = None
    error: str | None = None
    seconds: float
    spent: Usage = Usage()
    fields: dict[str, str] = {}
    least: float | None = None


class Written(BaseModel):
    """Version 2's record of the table, without a person's edits.

    `digest` is the file's, if it held no edit.
    """

    columns: list[str]
    status_column: str
    rows: list[list[str | None]]
    digest: str | None = None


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
        return list(map(_describe, value))
    if isinstance(value, int | float | None):
        return value
    name = getattr(value, "model_name", None) or getattr(value, "model", None)
    return type(value).__qualname__ + (f" {name}" if isinstance(name, str) else "")


class Progress:
    """With no path, it is kept in memory only.

    `fields` are those that an answer must cover, and `least` is this run's `min_confidence`.
    `outputs` has the digest of each file written.
    """

    def __init__(self, path: Path | None = None, *tables: Path) -> None:
        self.path, self.files = path, (*tables, path) if path else ()
        self.version = VERSION
        self.job: Job = {}
        self.fields: dict[str, str] = {}
        self.least: float | None = None
        self.outcomes: dict[str, Outcome] = {}
        self.outputs: set[str] = set()
        self.ledger: Ledger | None = None
        self.written: Written | None = None
        self.spent = Usage()
        """Since it was opened."""
        self.restarted = self.has_news = False
        self._must_set_aside = False
        self._header_on_disk: dict[str, Any] = {}

    def result(self, key: str) -> Result[Any] | None:
        return self.outcomes[key].result if key in self.outcomes else None

    def is_done(self, key: str) -> bool:
        outcome = self.outcomes.get(key)
        return bool(outcome and not outcome.error and self.fields.items() <= outcome.fields.items())

    def total(self) -> Usage:
        return sum((outcome.spent for outcome in self.outcomes.values()), Usage())

    def take_up(self, job: Job, restart: bool) -> list[str]:
        """Go on with `job`. Returns the names of its parts that the kept answers did not share."""
        has_answers = any(outcome.result for outcome in self.outcomes.values())
        changed = differences(self.job, job, self.version)
        if restart or (changed and not has_answers):
            self.outcomes, self._header_on_disk, changed = {}, {}, []
            self.restarted = self._must_set_aside = has_answers
        self.job = job | {name: self.job[name] for name in changed}
        return changed

    def record(self, outcome: Outcome) -> None:
        self.spent += outcome.spent
        self.has_news = True
        earlier = self.outcomes.get(outcome.key) or Outcome(key=outcome.key, seconds=0)
        outcome.spent += earlier.spent
        outcome.fields = self.fields if outcome.result else earlier.fields
        outcome.least = self.least if outcome.result else earlier.least
        outcome.result = outcome.result or earlier.result
        self._append(outcome.model_dump(mode="json"))
        self.outcomes[outcome.key] = outcome

    def record_table(self, ledger: Ledger, digests: Iterable[str]) -> None:
        """`digests` are those of the files that are about to be written."""
        self._set_aside()
        self.ledger = ledger
        self.outputs.update(digests)
        self._rewrite()

    def _append(self, entry: dict[str, Any]) -> None:
        self._set_aside()
        if self._header_on_disk != self._header():
            self._rewrite()
        if self.path:
            append(self.path, entry)

    def _set_aside(self) -> None:
        """The old file stands until there is something new, so a mistyped restart loses nothing."""
        if self._must_set_aside:
            keep_earlier("The answers so far are set aside.", *self.files)
            self._must_set_aside = False

    def _header(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, "job": self.job}

    def _rewrite(self) -> None:
        entries = chain(
            [self._header()],
            (outcome.model_dump(mode="json") for outcome in list(self.outcomes.values())),
            ({"output": digest} for digest in self.outputs),
            [{"ledger": self.ledger.model_dump(exclude_defaults=True)}] if self.ledger else [],
        )
        if self.path:
            replace_file(self.path, b"".join(map(json_line, entries)))
        self._header_on_disk = self._header()

    def load(self, path: Path) -> None:
        self._header_on_disk = header = read_header(path)
        self.version, self.job = header["version"], dict(header.get("job", {}))
        replay(path, self._take)

    def _take(self, entry: dict[str, Any]) -> None:
        if "output" in entry:
            self.outputs.add(entry["output"])
        elif "ledger" in entry:
            self.ledger = Ledger(**entry["ledger"])
        elif "written" in entry:
            self.written = Written(**entry["written"])
        elif "format" not in entry:
            self.outcomes[entry["key"]] = outcome = Outcome(**entry)
            if outcome.least is None:
                outcome.least = self.job.get("min_confidence")
            if self.version == 1 and outcome.result:
                outcome.spent = outcome.result.usage
            if self.version == 2 and outcome.result and _verifier_failed(outcome.result):
                outcome.result, outcome.fields, outcome.error = None, {}, _VERIFIER_FAILED


def _verifier_failed(result: Result[Any]) -> bool:
    """Version 2 kept such an answer, though nothing had checked it."""
    warned = any("unchecked, as the verifier failed" in warning for warning in result.warnings)
    return warned or any(claim.reason == _VERIFIER_FAILED for claim in result.claims)


def differences(earlier: Job, job: Job, version: int) -> list[str]:
    """A setting that did not exist yet is no difference, nor is a fingerprint of another kind."""

    def differs(name: str, old: Any, new: Any) -> bool:
        if name == "documents" and old and new:
            return bool(old != new and old.split()[:-1] == new.split()[:-1])
        left_open = version == 1 and new is None and old == _FORMER_DEFAULTS.get(name)
        return old != new and not left_open

    return [name for name in job if name in earlier and differs(name, earlier[name], job[name])]


def read_header(path: Path) -> dict[str, Any]:
    try:
        with writing(path), path.open("rb") as file:
            header = json.loads(file.readline(10**7))
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path} is not a progress file. Move it, or use another name.")
    if header.get("version") not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has version {header.get('version')}, and this Groundwire reads up to "
            f"version {VERSION}. Upgrade Groundwire, or use another name."
        )
    return header


def progress_of(table: Path) -> Path:
    return table.with_name(f"{table.name}.progress")


@contextmanager
def open_progress(path: Path, *tables: Path) -> Iterator[Progress]:
    """`tables` are the files that are made from it, and are set aside with it."""
    with held(path, Path(f"{path}.lock")):
        progress = Progress(path, *tables)
        if path.exists() and path.stat().st_size:
            progress.load(path)
        yield progress
