"""The one merge: from the candidates of any number of readings to a try at the answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from groundwire.extraction.candidates import OWN, Candidate, Proposal
from groundwire.fields import Field
from groundwire.generation.job import Job
from groundwire.generation.mending import MISQUOTED
from groundwire.generation.spelling import spell
from groundwire.schemas.drafts import Draft, Located
from groundwire.validator.violation import pointer

Path = tuple[str, ...]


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
    return job.composed(reply, [*answer.quotes, *evidence], answer.misquoted)


def lacking(proposals: Sequence[Proposal], job: Job) -> list[str]:
    """The top-level fields without a value that the answer cannot do without."""
    assert job.target
    answer, members = _Answer(proposals, job), job.target.field.members
    return [k for k, each in members.items() if _is_needed(each) and answer.value_of(each) is None]


class _Answer:
    """Of two values the first stands. Lists are joined, without the items that both have."""

    def __init__(self, proposals: Sequence[Proposal], job: Job) -> None:
        self._job = job
        self._values: dict[Path, Candidate] = {}
        self._items: dict[Path, list[Candidate]] = defaultdict(list)
        self._keys: dict[Path, dict[str, None]] = defaultdict(dict)
        self.evidence = [quote for proposal in proposals for quote in proposal.evidence]
        self.quotes: list[Located] = []
        self.misquoted: list[str] = []
        known: set[tuple[Path, str]] = set()
        for proposal in proposals:
            said = [(each.field.path, _gist(each.value)) for each in proposal.candidates]
            for candidate, gist in zip(proposal.candidates, said, strict=True):
                if not (candidate.field.is_item and gist in known):
                    self._add(candidate)
            known.update(said)

    def _add(self, candidate: Candidate) -> None:
        path = candidate.field.path
        if candidate.field.is_item:
            self._items[path].append(candidate)
        elif path not in self._values or self._values[path].value is None:
            self._values[path] = candidate
        for depth, key in enumerate(path):
            self._keys[path[:depth]][key] = None

    def value_of(self, field: Field, at: str = "") -> Any:
        """None if nothing was found for it, or too little."""
        first, items = self._values.get(field.path), self._items.get(field.path)
        if items and field.item:
            own = first or Candidate(field, [], items[0].quotes[:1])
            inner = f"{at}/value" if _is_quoted(own) else at
            values = [self._written(e, e.value, f"{inner}/{n}") for n, e in enumerate(items)]
            return self._written(own, values, at)
        if first and (first.value != {} or _is_quoted(first)):
            return self._written(first, first.value, at)
        return self._object(field, at) if first or field.path in self._keys else None

    def _object(self, field: Field, at: str) -> dict[str, Any] | None:
        quotes, misquoted = len(self.quotes), len(self.misquoted)
        whole: dict[str, Any] = {}
        for key in field.members | self._keys.get(field.path, {}):
            member = field.member(key)
            if (value := self.value_of(member, at + pointer([key]))) is not None:
                whole[key] = value
            elif _is_needed(member):
                del self.quotes[quotes:], self.misquoted[misquoted:]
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


def _gist(item: Any) -> str:
    """What an item says, whatever its quotes, case and spacing."""
    if isinstance(item, dict):
        said = sorted(key for key in item if key != "quote" and item[key] is not None)
        return spell([[key, _gist(item[key])] for key in said or item])
    if isinstance(item, list):
        return spell(sorted(map(_gist, item)))
    return " ".join(item.casefold().split()).rstrip(".") if isinstance(item, str) else spell(item)
