"""An answer whose evidence is too much for one prompt: written in parts, and merged."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.recital import recite
from groundwire.generation.spelling import parse, spell
from groundwire.generation.subsets import nullable_fields
from groundwire.generation.target import target_for
from groundwire.roles.protocols import Writer
from groundwire.schemas.drafts import Draft
from groundwire.schemas.state import Reading, State
from groundwire.validator.violation import pointer

Part = dict[str, Any]
"""A reply, with its answer and its evidence."""

_AT_ONCE = 4


@dataclass(frozen=True)
class InParts:
    """Has `writer` write each of the state's readings."""

    writer: Writer

    @property
    def reconsiders(self) -> bool:
        return self.writer.reconsiders

    async def write(self, job: Job, state: State, failed: Sequence[Draft]) -> Draft:
        if job.target is None or len(state["readings"]) < 2:
            return await self.writer.write(job, state, failed)
        readings, settled = _still_to_write(state, failed)
        return await joined([*settled, *await self.parts(job, state, readings, failed)], job)

    async def parts(
        self, job: Job, state: State, readings: Sequence[Reading], failed: Sequence[Draft]
    ) -> list[Part]:
        turns = asyncio.Semaphore(_AT_ONCE)

        async def part(reading: Reading) -> Part:
            async with turns:
                return await self._part(job, state, reading, failed)

        tasks = [asyncio.create_task(part(reading)) for reading in readings]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _part(
        self, job: Job, state: State, reading: Reading, earlier: Sequence[Draft]
    ) -> Part:
        """Checked against the JSON Schema alone. The caller's own validators see the whole."""
        assert job.target
        target = target_for(nullable_fields(job.target.json_schema, reading["fields"]))
        sources = [state["sources"][index] for index in reading["sources"]]
        form = form_for(target, {}, sourced=True)
        job = replace(job, target=target, form=form, sources=sources, resources={}, announced=False)
        failed = list(earlier)
        while True:
            draft = await self.writer.write(job, {**state, "sources": sources}, failed)
            draft, _ = await job.accept(draft, failed)
            if draft["fault"] is None:
                reply: Part = parse(draft["text"])
                return reply
            failed.append(draft)


async def joined(parts: Sequence[Part], job: Job) -> Draft:
    assert job.target
    whole = reduce(_merged, parts)
    answer = _completed(whole["answer"], job.target.json_schema)
    return await recite(spell(whole | {"answer": answer}), job)


def only(readings: Sequence[Reading], names: Sequence[str]) -> list[Reading]:
    """The readings that have any of these fields, with no others."""
    return [
        Reading(fields=fields, sources=reading["sources"])
        for reading in readings
        if (fields := [name for name in names if name in (reading["fields"] or names)])
    ]


def _still_to_write(state: State, failed: Sequence[Draft]) -> tuple[list[Reading], list[Part]]:
    """After `verify`, only the fields that it doubts are paid for again. The rest stands."""
    readings, checked = state["readings"], state["checked"]
    if not (checked and failed and (failed[-1]["fault"] or {})["kind"] == "unsupported"):
        return readings, []
    reply = parse(failed[-1]["text"])
    if not isinstance(reply["answer"], dict):
        return readings, []
    paths = {
        "/" + each["path"][1:].partition("/")[0] for each in checked["claims"] if each["withheld"]
    }
    doubted = [name for name in reply["answer"] if pointer([name]) in paths]
    rest = {name: value for name, value in reply["answer"].items() if name not in doubted}
    return only(readings, doubted), [reply | {"answer": rest}]


def _merged(first: Any, second: Any) -> Any:
    """Lists are joined, without the items that both have. Of two values, the first stands."""
    if isinstance(first, list) and isinstance(second, list):
        known = set(map(_gist, first))
        return [*first, *(item for item in second if _gist(item) not in known)]
    if isinstance(first, dict) and isinstance(second, dict):
        if "quote" in first and not isinstance(first.get("value"), list):
            return first  # A quote backs only what was written with it.
        return {key: _merged(first.get(key), second.get(key)) for key in first | second}
    return second if first is None else first


def _gist(item: Any) -> str:
    """What an item says, whatever its quotes, case and spacing."""
    if isinstance(item, dict):
        said = sorted(key for key in item if key != "quote" and item[key] is not None)
        return spell([[key, _gist(item[key])] for key in said or item])
    if isinstance(item, list):
        return spell(sorted(map(_gist, item)))
    return " ".join(item.casefold().split()).rstrip(".") if isinstance(item, str) else spell(item)


def lacking(answer: Part, schema: dict[str, Any]) -> list[str]:
    """The fields without a value that the answer cannot do without."""
    return [
        name
        for name, field in schema.get("properties", {}).items()
        if answer.get(name) is None and name in schema.get("required", ())
        if not (_allows(schema, field, None) or _allows(schema, field, []))
    ]


def _completed(answer: Any, schema: dict[str, Any]) -> Any:
    """A part may leave any field null. The whole keeps to the schema, or is no answer."""
    if not isinstance(answer, dict):
        return answer
    if lacking(answer, schema):
        return None
    for name, field in schema.get("properties", {}).items():
        if answer.get(name) is None:
            answer.pop(name, None)
            if _allows(schema, field, None):
                answer[name] = None
            elif name in schema.get("required", ()):
                answer[name] = []
    return answer


def _allows(schema: dict[str, Any], field: Any, value: Any) -> bool:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema).evolve(schema=field).is_valid(value)
