"""The one merge: from the candidates of any number of readings to a try at the answer."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import reduce
from typing import Any

from groundwire.extraction.candidates import OWN, Candidate, Proposal, taken_apart
from groundwire.extraction.rows import joined
from groundwire.fields import Field
from groundwire.generation.branches import Path
from groundwire.generation.job import Job
from groundwire.generation.mending import MISQUOTED
from groundwire.generation.spelling import spell
from groundwire.schemas.drafts import Draft, Located, Note, Refusal, with_notes
from groundwire.validator.violation import pointer


def merged(proposals: Sequence[Proposal], job: Job) -> Draft:
    assert job.target
    answer = _Answer(proposals, job)
    reply: dict[str, Any] = {"answer": answer.value_of(job.target.field, "/answer")}
    if reply["answer"] is None:
        return job.composed(reply, [])
    places = {(q["source"], q["start"], q["end"]): q for q in answer.evidence}
    evidence: list[Located] = [
        {**quote, "path": f"/evidence/{number}"} for number, quote in enumerate(places.values())
    ]
    reply["evidence"] = [job.words_of(quote) for quote in evidence]
    draft = job.composed(reply, [*answer.quotes, *evidence], answer.misquoted)
    draft = with_notes(draft, answer.notes)
    if fault := draft["fault"]:
        return with_notes(draft, {fault["path"]: Note(fault=f"expected {fault['expected']}")})
    return draft


def recalled(candidates: Sequence[Candidate]) -> str:
    """As the reply in which they stood, without all else."""
    reply: dict[str, Any] = {}
    for each in candidates:
        *outer, key = ("answer", *each.field.path)
        holder = reduce(lambda within, step: within.setdefault(step, {}), outer, reply)
        if each.field.is_item:
            holder.setdefault(key, []).append(each.value)
        else:
            holder[key] = copy(each.value)
    return spell(reply)


def lacking(proposals: Sequence[Proposal], job: Job) -> list[str]:
    """The top-level fields without a value that the answer cannot do without."""
    assert job.target
    answer, members = _Answer(proposals, job), job.target.field.members
    return [k for k, each in members.items() if _is_needed(each) and answer.value_of(each) is None]


class _Answer:
    """Of two values the first stands. Lists are joined."""

    def __init__(self, proposals: Sequence[Proposal], job: Job, root: Field | None = None) -> None:
        self._job = job
        self._values: dict[Path, Candidate] = {}
        self._items: dict[Path, dict[int, list[Candidate]]] = defaultdict(dict)
        self._keys: dict[Path, dict[str, None]] = defaultdict(dict)
        self._refused: dict[Path, list[Refusal]] = defaultdict(list)
        self.evidence = [quote for proposal in proposals for quote in proposal.evidence]
        self.quotes: list[Located] = []
        self.misquoted: list[str] = []
        self.notes: dict[str, Note] = {}
        for number, proposal in enumerate(proposals):
            for candidate in proposal.candidates:
                self._add(
                    candidate, number, candidate.field.is_item and candidate.field is not root
                )

    def _add(self, candidate: Candidate, proposal: int, is_item: bool) -> None:
        path = candidate.field.path
        if is_item:
            self._items[path].setdefault(proposal, []).append(candidate)
        else:
            refused = candidate.notes.get(OWN, {}).get("refused", ())
            self._refused[path] += [each for each in refused if each not in self._refused[path]]
            if path not in self._values or self._values[path].value is None:
                self._values[path] = candidate
        for depth, key in enumerate(path):
            self._keys[path[:depth]][key] = None

    def value_of(self, field: Field, at: str = "") -> Any:
        """None if nothing was found for it, or too little."""
        value = self._value_of(field, at)
        # What one part could not give, another may have.
        given = value if isinstance(value, dict) else {}
        refused = [e for e in self._refused[field.path] if given.get(e["key"]) is None]
        if value is not None and refused:
            self.notes[at] = self.notes.get(at, Note()) | Note(refused=refused)
        return value

    def _value_of(self, field: Field, at: str) -> Any:
        first, readings = self._values.get(field.path), self._items.get(field.path)
        if readings and field.item:
            rows = joined(list(readings.values()))
            own = first or Candidate(field, [], rows[0][0].quotes[:1])
            inner = f"{at}/value" if _is_quoted(own) else at
            values = [self._row(pieces, f"{inner}/{n}") for n, pieces in enumerate(rows)]
            return self._written(own, values, at)
        if first and (first.value != {} or _is_quoted(first)):
            return self._written(first, first.value, at)
        return self._object(field, at) if first or field.path in self._keys else None

    def _row(self, pieces: Sequence[Candidate], at: str) -> Any:
        first = pieces[0]
        if len(pieces) == 1:
            return self._written(first, first.value, at)
        whole = _Answer(list(map(taken_apart, pieces)), self._job, first.field)
        value = whole.value_of(first.field, at)
        self.quotes += whole.quotes
        self.misquoted += whole.misquoted
        self.notes |= whole.notes | ({at: first.notes[OWN]} if OWN in first.notes else {})
        return value

    def _object(self, field: Field, at: str) -> dict[str, Any] | None:
        quotes, misquoted = len(self.quotes), len(self.misquoted)
        whole: dict[str, Any] = {}
        for key in field.members | self._keys.get(field.path, {}):
            member = field.member(key)
            if (value := self.value_of(member, at + pointer([key]))) is not None:
                whole[key] = value
            elif _is_needed(member):
                del self.quotes[quotes:], self.misquoted[misquoted:]
                self.notes = {k: v for k, v in self.notes.items() if not k.startswith(f"{at}/")}
                return None
            elif member.takes_null or member.is_required:
                whole[key] = None if member.takes_null else []
        return whole

    def _written(self, candidate: Candidate, value: Any, at: str) -> Any:
        """As a model would have written it, with its quotes noted under their new paths."""
        is_quoted = _is_quoted(candidate)

        def placed(path: str) -> str:
            return f"{at}/quote" if path == OWN else f"{at}{'/value' * is_quoted}{path}"

        own = [quote for quote in candidate.quotes if quote["path"] == OWN]
        inner = [quote for quote in candidate.quotes if quote["path"] != OWN]
        self.evidence += own[is_quoted:]
        self.quotes += [{**q, "path": placed(q["path"])} for q in (*own[:is_quoted], *inner)]
        self.misquoted += map(placed, candidate.misquoted)
        is_wrapped = is_quoted and isinstance(value, dict | list)
        self.notes |= {
            f"{at}{'/value' * is_wrapped}{e}": note for e, note in candidate.notes.items()
        }
        if not is_quoted:
            return value
        return {"quote": self._job.words_of(own[0]) if own else MISQUOTED, "value": value}


def _is_quoted(candidate: Candidate) -> bool:
    paths = [*(quote["path"] for quote in candidate.quotes), *candidate.misquoted]
    return candidate.field.is_cited and OWN in paths


def _is_needed(field: Field) -> bool:
    bounded = any(form.get("minItems") for form in field.forms)
    may_be_empty = field.item is not None and not (bounded or field.is_cited)
    return field.is_required and not (field.takes_null or may_be_empty)
