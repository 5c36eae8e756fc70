"""A last try that stands without its faulty values, where the schema can do without them."""

from collections.abc import Mapping, Sequence
from typing import Any

from groundwire.errors import RetriesExhaustedError
from groundwire.generation.building import Rejected
from groundwire.generation.forms import says_nothing
from groundwire.generation.job import ANSWER, Job
from groundwire.generation.spelling import parse_start, plain, spell, value_at
from groundwire.generation.withholding import Edit, after, ancestry
from groundwire.runtime.threads import in_thread
from groundwire.schemas.drafts import Draft, Located, Note, Refusal, kind_of_fault, with_notes
from groundwire.validator.violation import pointer, steps_of

# Each round reads the reply again, and a stream's check finds one fault at a time.
_MOST_ROUNDS = 64
_REASON = "No try gave a valid value: {}."


async def accept_what_stands(job: Job, draft: Draft, failed: Sequence[Draft]) -> tuple[Draft, Any]:
    """As `Job.accept`, but when no tries are left, only a value that is needed is an error."""
    try:
        return await job.accept(draft, failed)
    except RetriesExhaustedError:
        if job.whole is None or (spared := await _without_faults(job, draft)) is None:
            raise
    job.usage.aborted_tokens -= draft["tokens"]
    return {**spared[0], "tokens": draft["tokens"]}, spared[1]


async def _without_faults(job: Job, draft: Draft) -> tuple[Draft, Any] | None:
    if kind_of_fault(draft) and not (draft["fault"] or {})["path"].startswith(ANSWER):
        return None
    for _ in range(_MOST_ROUNDS):
        if fault := draft["fault"]:
            problems = {fault["path"]: f"expected {fault['expected']}"}
        else:
            try:
                return draft, None if draft.get("misquoted") else await job.build(draft)
            except Rejected as rejection:
                problems = {ANSWER + at: why for at, why in rejection.problems.items()}
        if (lesser := await in_thread(_without, problems, draft, job)) is None:
            return None
        draft = lesser
    return None


def _without(problems: Mapping[str, str], draft: Draft, job: Job) -> Draft | None:
    """None if the answer needs one of them, or nothing else is left of it."""
    try:
        reply = parse_start(draft["text"][draft["text"].index("{") :])
        losses = dict(_loss(path, why, reply, job) for path, why in problems.items())
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    remains = after(reply, {at: edit for at, (edit, _) in losses.items()})
    if says_nothing(remains.value["answer"]):
        return None
    notes = {
        remains.moved[at]: note
        for at, note in draft.get("notes", {}).items()
        if at in remains.moved and not remains.lacks(at)
    }
    for at, (_, refusal) in losses.items():
        holder = at.rpartition("/")[0]
        if refusal["value"] is not None and not remains.lacks(holder):
            note = notes.get(remains.moved[holder], Note())
            notes[remains.moved[holder]] = note | {"refused": [*note.get("refused", ()), refusal]}
    if draft["fault"]:  # Its quotes have been read only as far as the fault.
        return with_notes(job.reread(spell(remains.value)), notes)
    quotes: list[Located] = [
        {**quote, "path": remains.moved[quote["path"]]}
        for quote in draft["quotes"]
        if not remains.lacks(quote["path"])
    ]
    return {**job.composed(remains.value, quotes), "notes": notes}


def _loss(path: str, why: str, reply: Any, job: Job) -> tuple[str, tuple[Edit, Refusal]]:
    """The least that must go for a fault at `path`, and how. Raises if nothing may."""
    assert job.whole
    path = next(each for each in ancestry(path) if _is_in(reply, each))
    if (count := job.spare_at(path)) is None:
        raise LookupError
    steps = steps_of(path.removeprefix(ANSWER))[:count]
    *_, (_, field) = job.whole.along(steps)
    at = ANSWER + pointer(steps)
    value = value_at(reply, at)
    if value is None and field.is_required:  # Null has been refused too.
        return _loss(at.rpartition("/")[0], why, reply, job)
    is_nulled = field.takes_null and not field.is_item and value is not None
    reason = _REASON.format(why.rstrip("."))
    refusal = Refusal(key=field.key, value=plain(value), reason=reason)
    return at, ("null" if is_nulled else "omit", refusal)


def _is_in(data: Any, path: str) -> bool:
    try:
        value_at(data, path)
    except (ValueError, LookupError, TypeError):
        return False
    return True
