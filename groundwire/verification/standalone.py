"""`verify` and `averify`: an answer from anywhere, checked against the caller's sources."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from pydantic import BaseModel, PydanticUserError, TypeAdapter

from groundwire.accounting import Usage
from groundwire.documents.reading import find_documents, read_document
from groundwire.errors import InputError
from groundwire.fields import Field, root_field
from groundwire.language.sentences import sentences_of
from groundwire.retrieval.portions import passages
from groundwire.retrieval.snippets import snippets_of
from groundwire.runtime.deadline import deadline
from groundwire.runtime.events import Listener, listening, warn
from groundwire.runtime.loop import run_sync
from groundwire.runtime.threads import in_thread
from groundwire.schemas.claims import Claim
from groundwire.schemas.settings import Keywords, Settings, load_settings
from groundwire.verification.cutting import Assertion, cut, cut_prose
from groundwire.verification.evidence import Sources
from groundwire.verification.verifier import Verifier, judge_claims, open_verifier
from groundwire.verification.wording import is_prose

MAX_CLAIMS = 2000
MAX_SOURCE_CHARACTERS = 5_000_000


async def averify(
    value: Any,
    sources: Any,
    *,
    question: str | None = None,
    on_event: Listener | None = None,
    **settings: Unpack[Keywords],
) -> list[Claim]:
    """`verify`, for async code."""

    def prepare() -> tuple[Settings, Verifier | None, list[Assertion], Sources]:
        loaded = load_settings(**settings)
        assertions, texts = _assertions(value, question), _sources(sources, loaded.encoding)
        return loaded, open_verifier(loaded), assertions, texts

    with listening(on_event):
        loaded, verifier, assertions, texts = await in_thread(prepare)
        async with deadline(loaded.timeout):
            return await judge_claims(verifier, assertions, texts, Usage(), loaded.min_confidence)


def verify(
    value: Any,
    sources: Any,
    *,
    question: str | None = None,
    on_event: Listener | None = None,
    **settings: Unpack[Keywords],
) -> list[Claim]:
    """Check an answer against sources, with a claim for each statement or leaf value.

    `value` is prose, a short answer to `question`, a Pydantic object or JSON data. `sources` are
    strings of text, `Path`s of files, folders or globs, LangChain documents, or mappings with
    `text` and optionally `title`, `url` and `page`.
    Every other keyword is a setting. If the verifier fails, that is raised.
    """
    return run_sync(averify(value, sources, question=question, on_event=on_event, **settings))


def _assertions(value: Any, question: str | None) -> list[Assertion]:
    if not isinstance(question, str | None):
        raise InputError("The question must be a string.")
    question = question.strip() or None if question else None
    if isinstance(value, str) and is_prose(Assertion("", value, question)):
        assertions = cut_prose(sentences_of(value), question)
    else:
        assertions = cut(*_as_json(value), question)
    if len(assertions) > MAX_CLAIMS:
        raise InputError(f"The value makes over {MAX_CLAIMS:,} claims. Verify it in parts.")
    return assertions


def _as_json(value: Any) -> tuple[Any, Field | None]:
    try:
        data = json.loads(TypeAdapter(Any).dump_json(value, by_alias=True))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The value cannot be written as JSON: {error}") from error
    # A list of objects has its items' descriptions too.
    sample = value[0] if isinstance(value, list | tuple) and value else value
    if not isinstance(sample, BaseModel):
        return data, None
    kind: Any = type(sample)
    try:
        return data, root_field(TypeAdapter(kind if sample is value else list[kind]).json_schema())
    except PydanticUserError:
        return data, None


def _sources(given: Any, encoding: str | None) -> Sources:
    single = isinstance(given, str | bytes | Mapping | BaseModel) or not isinstance(given, Iterable)
    sources = [
        _source(part)
        for each in ([given] if single else given)
        for part in (_passages(each, encoding) if isinstance(each, os.PathLike) else [each])
    ]
    if not any(source["text"].strip() for source in sources):
        raise InputError("There is no source text to check the value against.")
    if sum(len(source["text"]) for source in sources) > MAX_SOURCE_CHARACTERS:
        raise InputError(
            f"The sources have over {MAX_SOURCE_CHARACTERS:,} characters. Give fewer of them."
        )
    return sources


def _passages(place: os.PathLike[str], encoding: str | None) -> Sequence[Any]:
    found = find_documents(place)
    named = [Path(place)] if os.path.isfile(place) and not found.paths else []  # noqa: PTH113
    documents = {path: read_document(path, encoding) for path in found.paths or named}
    for warning in [*found.warnings, *(w for each in documents.values() for w in each.warnings)]:
        warn(warning)
    snippets = (e for path, each in documents.items() for e in snippets_of(each, path.as_uri()))
    return passages([{**snippet, "score": None} for snippet in snippets])


def _source(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        if os.path.isfile(given):  # noqa: PTH113 - Path raises for a name that is too long.
            warn(f"The source {given!r} is taken as text. To read that file, give it as a Path.")
        given = {"text": given}
    elif hasattr(given, "page_content"):
        facts = given.metadata
        # LangChain's loaders count `page` from 0, and keep the printed number as its label.
        page = facts.get("page")
        page = page + 1 if isinstance(page, int) and "page_label" in facts else page
        url = facts.get("url") or facts.get("source")
        given = {"text": given.page_content, "title": facts.get("title"), "url": url, "page": page}
    elif isinstance(given, BaseModel):
        given = dict(given)
    if not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
        raise InputError(
            "A source is a string, a Path, a LangChain document, or a mapping with text, "
            f"unlike this {type(given).__name__}."
        )
    page = given.get("page")
    return {
        "layout": given["layout"] if isinstance(given.get("layout"), str) else None,
        "text": given["text"],
        "title": str(given.get("title") or ""),
        "url": str(given.get("url") or ""),
        "page": page if isinstance(page, int) and page > 0 else None,
    }
