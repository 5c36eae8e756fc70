"""Asking the questions, and taking up where an earlier run stopped."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from langchain_core.documents import Document

from groundwire.errors import InputError, SettingsError
from groundwire.evaluation.cases import Case, read_cases, sample
from groundwire.evaluation.passages import SearchWithout, document_ids, lay_out_corpus
from groundwire.evaluation.report import Report, grade, summarise
from groundwire.graph.asking import aask, aextract
from groundwire.retrieval import open_search
from groundwire.retrieval.documents import DocumentSearch
from groundwire.runtime.folders import data_folder
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import load_settings
from groundwire.tables.fields import Fields, output_keys
from groundwire.tables.progress import Job, describe_job, differences, open_progress, read_header
from groundwire.tables.runner import Ask, OnProgress, answer_all


def evaluate(
    questions: str | Path,
    schema: Any = None,
    *,
    corpus: str | Path | None = None,
    hide_relevant: bool = False,
    limit: int | None = None,
    skip: int = 0,
    seed: int = 0,
    progress_file: str | Path | None = None,
    restart: bool = False,
    concurrency: int = 1,
    resources: Mapping[str, Any] | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Report:
    """Ask the questions in a file, and grade the answers against its own.

    The cache is off unless it is named here, so that no question profits from another's search.
    `on_progress` is called with the number of questions done and their total.
    """
    cases = sample(read_cases(Path(questions)), seed, skip, limit)
    settings = {"cache": "off", **settings}
    ids, texts = None, None
    if corpus is not None:
        if settings.get("docs"):
            raise SettingsError("Give a corpus or docs, not both.")
        settings["docs"], ids, texts = lay_out_corpus(Path(corpus))
    loaded = load_settings(**settings)
    search = open_search(loaded)
    documents = None
    if isinstance(search, DocumentSearch):
        documents = run_sync(search.fingerprint())  # Keeps indexing out of the answers' time too.
        ids = ids or document_ids(loaded.docs, search)
        _check_relevant(cases, set(ids.values()))
    if hide_relevant:
        _check_hiding(cases, loaded.docs, loaded.cache)

    if schema is None and any(case.gold for case in cases):
        raise SettingsError("Some gold answers are objects. Give the schema that they are of.")

    def key(case: Case) -> str:
        if case.file or case.text:
            return f"{case.question} of {_digest(case)}"
        return (
            f"{case.question} without {sorted(case.relevant)}" if hide_relevant else case.question
        )

    def asking(case: Case) -> Ask:
        given = settings
        if docs := case.file or (case.text and Document(case.text)):
            given = {name: value for name, value in settings.items() if name != "docs"}
            return partial(aextract, docs, schema, case.question, resources=resources, **given)
        if hide_relevant and ids:
            given = {**given, "docs": None, "search": SearchWithout(search, ids, case.relevant)}
            given |= {"include_domains": (), "exclude_domains": ()}
            # Documents are always searched, and a retriever in their place would ask the judge.
            given["retrieve"] = "never" if loaded.retrieve == "never" else "always"
        return partial(aask, case.question, schema, resources=resources, **given)

    job = describe_job(schema, loaded)
    job |= {"documents": documents, "hide_relevant": hide_relevant}
    path = Path(progress_file or _own_progress_file(Path(questions), job))
    with open_progress(path) as progress:
        if changed := progress.take_up(job, restart):
            raise InputError(
                f"{path} holds answers that were made with another {' and '.join(changed)}. "
                "Name a new progress file, or restart to set them aside."
            )
        resumed = sum(progress.is_done(key(case)) for case in cases)
        asks = {key(case): asking(case) for case in cases}
        run_sync(answer_all(asks, progress, concurrency, on_progress))
    outcomes = {key(case): progress.outcomes[key(case)] for case in cases}
    fields, ids = Fields(job["schema"], output_keys(schema)), ids or {}
    graded = [grade(case, outcomes[key(case)], fields, ids, texts, hide_relevant) for case in cases]
    return summarise(graded, list(outcomes.values()), resumed, path)


def _own_progress_file(questions: Path, job: Job) -> Path:
    """It is named after the job, which an earlier version described with fewer settings."""

    def named(job: Job) -> Path:
        name = sha256(ascii((questions.resolve(), job)).encode()).hexdigest()[:16]
        return data_folder() / "evaluations" / f"{name}.jsonl"

    own = named(job)
    for path in () if own.exists() else own.parent.glob("*.jsonl"):
        with suppress(InputError):
            header = read_header(path)
            earlier = header.get("job", {})
            if path == named(earlier) and not differences(earlier, job, header["version"]):
                return path.rename(own)
    return own


def _digest(case: Case) -> str:
    content = case.file.read_bytes() if case.file else ascii(case.text).encode()
    return sha256(content).hexdigest()[:16]


def _check_relevant(cases: Sequence[Case], known: set[str]) -> None:
    for case in cases:
        if unknown := sorted(set(case.relevant) - known):
            raise InputError(
                f"Question {case.id} names {unknown[0]!r} as relevant, and there is no such "
                f"passage. Their ids look like {min(known)!r}."
            )


def _check_hiding(cases: Sequence[Case], docs: Path | None, cache: str | None) -> None:
    if docs is None:
        raise SettingsError("Passages can be hidden only from a corpus or docs.")
    if cache != "off":
        raise SettingsError("The cache would bring hidden passages back. Leave it off.")
    for case in cases:
        if not case.relevant:
            raise InputError(f"Question {case.id} names no relevant passage to hide.")
