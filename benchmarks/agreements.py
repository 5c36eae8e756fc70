"""Two public sets of contracts with gold values, and schemas as a user would write them.

Kleister NDA (Applica.ai): a checkout of applicaai/kleister-nda, of which `train/` is used.
ExtractBench (Contextual AI): a checkout of ContextualAI/extract-bench, with its own schema.
"""

import json
import lzma
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

CREDIT_AGREEMENTS = ("adbe", "amzn", "ba", "bkrf", "csco")


class Nda(BaseModel):
    effective_date: date | None = Field(
        None, description="The date when the agreement takes effect"
    )
    jurisdiction: str | None = Field(None, description="The state whose law governs the agreement")
    party: list[str] = Field([], description="The names of the parties to the agreement")
    term: str | None = Field(None, description="How long the agreement lasts, such as 2 years")


class Case(NamedTuple):
    file: Path
    schema: Any
    gold: dict[str, Any]


def ndas(checkout: Path) -> Iterator[Case]:
    """A field that the document lacks is not in `gold`."""
    with lzma.open(checkout / "train/in.tsv.xz", "rt", encoding="utf-8", newline="\n") as rows:
        names = [row.partition("\t")[0] for row in rows]
    expected = (checkout / "train/expected.tsv").read_text("utf-8").splitlines()
    for name, line in zip(names, expected, strict=True):
        pairs = [pair.replace("=", "\t", 1).split("\t") for pair in line.split()]
        gold: dict[str, Any] = {key: value.replace("_", " ") for key, value in pairs}
        if "party" in gold:
            gold["party"] = [value.replace("_", " ") for key, value in pairs if key == "party"]
        yield Case(checkout / "documents" / name, Nda, gold)


def credit_agreements(checkout: Path) -> Iterator[Case]:
    folder = checkout / "dataset/finance/credit_agreement"
    schema = _without_scoring(json.loads((folder / "credit_agreement-schema.json").read_bytes()))
    for name in CREDIT_AGREEMENTS:
        [file] = folder.glob(f"pdf+gold/{name}_*.pdf")
        yield Case(file, schema, json.loads(file.with_suffix(".gold.json").read_bytes()))


def _without_scoring(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_scoring(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_scoring(each) for key, each in schema.items() if key != "evaluation_config"
    }
