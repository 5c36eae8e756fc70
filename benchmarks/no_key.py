"""How well the defaults with no key fill a type, and answer real search questions.

python -m benchmarks.no_key e2e devel-fixed.no-ol.csv [--skip N] [--limit N]
python -m benchmarks.no_key ndas KLEISTER_NDA_CHECKOUT [--skip N] [--limit N]
python -m benchmarks.no_key clapnq questions.jsonl [--skip N] [--limit N]
"""

import argparse
import csv
import json
import random
import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from langchain_core.documents import Document
from pydantic import BaseModel, Field

from benchmarks.agreements import Nda, ndas
from groundwire import ask, evaluate
from groundwire.evaluation.matching import stands_in

Food = Literal["Chinese", "English", "Fast food", "French", "Indian", "Italian", "Japanese"]
Price = Literal["cheap", "moderate", "high", "less than £20", "£20-25", "more than £30"]
Rating = Literal["low", "average", "high", "1 out of 5", "3 out of 5", "5 out of 5"]


class Venue(BaseModel):
    name: str | None = Field(None, description="The name of the venue")
    venue_type: Literal["coffee shop", "pub", "restaurant"] | None = None
    food: Food | None = Field(None, description="The kind of food that it serves")
    price_range: Price | None = None
    customer_rating: Rating | None = None
    area: Literal["city centre", "riverside"] | None = None
    family_friendly: bool | None = None
    near: str | None = Field(None, description="What the venue is near")


_E2E_NAMES = {
    "eatType": "venue_type",
    "priceRange": "price_range",
    "customer rating": "customer_rating",
    "familyFriendly": "family_friendly",
}


def venues(file):
    with file.open(encoding="utf-8", newline="") as rows:
        for row in csv.DictReader(rows):
            pairs = re.findall(r"(\w[\w ]*)\[(.*?)\]", row["mr"])
            gold = {_E2E_NAMES.get(name, name): value for name, value in pairs}
            yield {"text": row["ref"], "answer": dict.fromkeys(Venue.model_fields) | gold}


def agreements(checkout):
    for case in ndas(checkout.resolve()):
        yield {"file": str(case.file), "answer": dict.fromkeys(Nda.model_fields) | case.gold}


def scored(rows, schema, skip, limit):
    with TemporaryDirectory() as folder:
        questions, progress = Path(folder, "questions.jsonl"), Path(folder, "progress.jsonl")
        questions.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return evaluate(questions, schema, skip=skip, limit=limit, progress_file=progress)


def show_fields(report):
    for name, score in {**report.fields, "all": report.all_fields}.items():
        print(
            f"{name:16} F1 {score.f1 or 0:.3f}; right {score.right} of {score.given} given and "
            f"{score.expected} expected; filled {score.filled} of {score.absent} absent"
        )
    print(f"{report.failed.count} failed; median {report.median_seconds:.1f} s")


def search_questions(file, skip, limit):
    """A short answer is right if it stands in a sentence that the annotators chose."""
    cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    random.Random(0).shuffle(cases)
    counts = Counter()
    for case in cases[skip:][:limit]:
        source = Document(case["source"], metadata={"title": case["title"]})
        result = ask(case["question"], str, docs=source, cache="off")
        kind = "answerable" if case["answerable"] else "unanswerable"
        counts[kind] += 1
        for claim in result.claims[:1]:
            right = any(stands_in(claim.value, each) for each in case["sentences"])
            fate = "withheld" if claim.withheld else "given"
            counts[f"{kind}, {fate}, {'right' if right else 'wrong'}"] += 1
    for name, count in sorted(counts.items()):
        print(f"{count:4} {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["e2e", "ndas", "clapnq"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--limit", type=int)
    given = parser.parse_args()
    if given.data == "clapnq":
        search_questions(given.path, given.skip, given.limit)
    else:
        rows, schema = (venues, Venue) if given.data == "e2e" else (agreements, Nda)
        show_fields(scored(rows(given.path), schema, given.skip, given.limit))
