"""Labelled claims for the verifier, each set split by source into a part to fit and one to report.

`data` holds claims/{squad2,vitaminc,wice}.jsonl, clapnq/ and xquad-en/. `fields` holds the E2E
set's devel-fixed.no-ol.csv, and Kleister NDA's in.tsv.xz and expected.tsv.
"""

import copy
import csv
import json
import lzma
import random
import re
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from groundwire.fields import root_field
from groundwire.language.dates import dates_in
from groundwire.language.sentences import sentences_of
from groundwire.verification.cutting import Assertion, cut, cut_prose

PLANTED = Path(__file__).with_name("planted_cases.toml")

# What a writer makes up for a common noun and for a name.
INVENTED = (
    ("marketing", "unknown", "general services", "steel", "not specified", "standard"),
    ("Acme Corp", "John Smith", "Springfield", "Unknown", "Global Solutions Ltd", "Zentrix"),
)


@dataclass(frozen=True)
class Example:
    """An answer whose claims at `paths`, or else all of them, are right or wrong."""

    group: str
    fitted: bool
    sources: list[dict[str, str]]
    question: str | None
    value: Any
    right: bool
    schema: dict[str, Any] | None = None
    prose: bool = False
    paths: tuple[str, ...] | None = None
    kind: str = ""

    def assertions(self) -> list[Assertion]:
        if self.prose:
            return cut_prose(self.value, self.question)
        return cut(self.value, root_field(self.schema), self.question)

    def labels(self, path: str) -> bool:
        return self.paths is None or path in self.paths


def all_examples(data: Path, fields: Path | None) -> Iterator[Example]:
    yield from planted()
    for name in ("squad2", "vitaminc", "wice"):
        for row in _rows(data / "claims" / f"{name}.jsonl"):
            place = _place(row["title"], row["source"])
            yield Example(name, *place, row.get("question"), row["value"], row["supported"])
    yield from _clapnq(data)
    yield from _xquad(data)
    if fields:
        yield from _e2e(fields)
        yield from _ndas(fields)


def planted(seed: int = 0) -> Iterator[Example]:
    for case in tomllib.loads(PLANTED.read_text("utf-8"))["case"]:
        sources = [{"title": t, "text": text, "url": ""} for t, text in case["sources"]]
        place, answer = (case.get("fitted", False), sources), json.loads(case["answer"])
        question, schema = case.get("question"), _schema_of(answer, case.get("fields", {}))
        whole = Example("planted", *place, question, answer, True, schema)
        yield whole
        yield from _seeded_faults(whole, random.Random(f"{seed} {case['answer']}"))
        for path, value, kind in case["faults"]:
            wrong = with_value(answer, path, value)
            yield Example("planted", *place, question, wrong, False, schema, False, (path,), kind)
        for question, right, wrong, kind in case.get("asked", ()):
            schema = _schema_of(right, {})
            path = "/1" if isinstance(right, list) else ""
            yield Example("planted", *place, question, right, True, schema)
            yield Example("planted", *place, question, wrong, False, schema, False, (path,), kind)
        for question, right, wrong, kind in case.get("said", ()):
            yield Example("planted", *place, question, [right], True, prose=True)
            yield Example("planted", *place, question, [wrong], False, prose=True, kind=kind)


def _seeded_faults(example: Example, chance: random.Random) -> Iterator[Example]:
    """Two fields' numbers change places, as do two names and two dates. One number is altered,
    and two texts are invented."""
    fields = [each for each in example.assertions() if not (each.member or each.choices)]
    for shape in (r"[\d.]+", r"'[A-Z][a-z]+ [A-Z][\w ]+'", r"'\d{4}-\d\d-\d\d'"):
        alike = [
            each
            for each in fields
            if re.fullmatch(shape, repr(each.value))
            if all(each.value != other.subject for other in fields)
        ]
        if pairs := [(a, b) for a, b in combinations(alike, 2) if a.value != b.value]:
            a, b = chance.choice(pairs)
            value = with_value(with_value(example.value, a.path, b.value), b.path, a.value)
            yield replace(example, value=value, right=False, paths=(a.path, b.path), kind="swapped")
    if numbers := [each for each in fields if type(each.value) is int]:
        number = chance.choice(numbers)
        value = with_value(example.value, number.path, number.value + chance.randint(1, 9))
        yield replace(example, value=value, right=False, paths=(number.path,), kind="altered")
    texts = [e for e in fields if re.fullmatch(r"'[A-Za-z ]+'", repr(e.value))]
    for text in chance.sample(texts, min(len(texts), 2)):
        value = with_value(
            example.value, text.path, chance.choice(INVENTED[text.value[0].isupper()])
        )
        yield replace(example, value=value, right=False, paths=(text.path,), kind="invented")


def _schema_of(value: Any, fields: dict[str, Any], name: str = "") -> dict[str, Any]:
    """Every field may be null, so that a wrong one can be withheld alone."""
    if isinstance(value, dict):
        inner = {key: _schema_of(each, fields, key) for key, each in value.items()}
        return {"type": "object", "properties": inner}
    if isinstance(value, list):
        return {"type": "array", "items": _schema_of(value[0], fields)}
    known = fields.get(name, "")
    if isinstance(known, list):
        return {"enum": [*known, None]}
    kind = {bool: "boolean", str: "string"}.get(type(value), "number")
    return {"type": [kind, "null"] if name else kind} | ({"description": known} if known else {})


def with_value(answer: Any, path: str, value: Any) -> Any:
    changed = part = copy.deepcopy(answer)
    *outer, last = (int(step) if step.isdigit() else step for step in path.split("/")[1:])
    for step in outer:
        part = part[step]
    part[last] = value
    return changed


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _place(title: str, text: str) -> tuple[bool, list[dict[str, str]]]:
    fitted = zlib.crc32((title or text).encode()) % 2 == 0
    return fitted, [{"title": title, "text": text, "url": ""}]


def _clapnq(data: Path) -> Iterator[Example]:
    """Real search questions, each with the sentences that people chose as its answer."""
    for row in _rows(data / "clapnq" / "questions.jsonl"):
        if row["answerable"]:
            place = _place(row["title"], row["source"])
            yield Example("clapnq", *place, row["question"], row["sentences"], True, prose=True)


def _xquad(data: Path) -> Iterator[Example]:
    """As prose: the sentence that holds the answer, a true one from the same paragraph, and the
    first with a number changed."""
    chance = random.Random(0)
    passages = {row["id"]: row for row in _rows(data / "xquad-en" / "corpus.jsonl")}
    for row in chance.sample(_rows(data / "xquad-en" / "questions.jsonl"), 120):
        passage = passages[row["relevant"][0]]
        sentences = sentences_of(passage["text"])
        right = [each for each in sentences if row["answers"][0] in each]
        if len(right) == 1 < len(sentences):
            other = chance.choice([each for each in sentences if each not in right])
            about = "xquad", *_place(passage["title"], passage["text"]), row["question"]
            yield Example(*about, right, True, prose=True)
            yield Example(*about, [other], False, prose=True, kind="beside")
            if numbers := list(re.finditer(r"\b\d+\b", right[0])):
                number = chance.choice(numbers)
                start, end = number.span()
                wrong = f"{right[0][:start]}{int(number[0]) + chance.randint(1, 9)}{right[0][end:]}"
                yield Example(*about, [wrong], False, prose=True, kind="altered")


def _e2e(folder: Path) -> Iterator[Example]:
    """A restaurant's fields, and the same with one of them changed or added."""
    chance = random.Random(0)
    with (folder / "devel-fixed.no-ol.csv").open(encoding="utf-8") as file:
        rows = [
            (row["ref"], dict(re.findall(r"(\w[\w ]*)\[(.*?)\]", row["mr"])))
            for row in csv.DictReader(file)
        ]
    keys = {key for _, row in rows for key in row}
    seen = {key: sorted({row[key] for _, row in rows if key in row}) for key in keys}
    choices = {key: {"enum": seen[key]} for key in seen if key not in ("name", "near")}
    schema = {"properties": choices}
    for text, answer in chance.sample(rows, 80):
        yield Example("e2e", *_place("", text), None, answer, True, schema)
        # Prices and ratings each have two sets of names, so another is not always wrong.
        for key in chance.sample(["area", "familyFriendly", "food", "near"], 2):
            if others := [each for each in seen[key] if each != answer.get(key)]:
                wrong, paths = answer | {key: chance.choice(others)}, (f"/{key}",)
                kind = "altered" if key in answer else "invented"
                yield Example(
                    "e2e", *_place("", text), None, wrong, False, schema, False, paths, kind
                )


def _ndas(folder: Path) -> Iterator[Example]:
    """Whole contracts. A wrong value is another state or date that the same contract names."""
    with lzma.open(folder / "in.tsv.xz", "rt", encoding="utf-8") as file:
        texts = [line.split("\t")[2].replace("\\n", "\n") for line in file]
    labels = (folder / "expected.tsv").read_text("utf-8").replace("_", " ").splitlines()
    pairs = [
        re.findall(
            r"(effective date|jurisdiction|party|term)=(.*?)(?= (?:jurisdiction|party|term)=|$)", e
        )
        for e in labels
    ]
    states = sorted({value for each in pairs for key, value in each if key == "jurisdiction"})
    for text, found in list(zip(texts, pairs, strict=True))[:50]:
        gold = dict(found)
        answer = {
            "effective_date": gold.get("effective date"),
            "governing_law": gold.get("jurisdiction"),
            "parties": [value for key, value in found if key == "party"],
            "term": gold.get("term"),
        }
        place = _place("", text)
        yield Example("nda", *place, None, answer, True)
        days = (
            "{}-{:02}-{:02}".format(*parts)
            for date in dates_in(" ".join(text.split()))
            if all(parts := [date.part(name) for name in ("year", "month", "day")])
        )
        for key, others in (
            ("governing_law", (s for s in states if s in text)),
            ("effective_date", days),
        ):
            if answer[key] and (other := next((e for e in others if e != answer[key]), None)):
                wrong, paths = answer | {key: other}, (f"/{key}",)
                yield Example("nda", *place, None, wrong, False, paths=paths, kind="other field")
