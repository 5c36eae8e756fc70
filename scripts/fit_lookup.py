"""Fit the weights by which a value is found by its label: a choice among entries, or of none.

python -m scripts.fit_lookup tatqa=PAGES receipts=CHECKOUT invoices=FOLDER reports=CHECKOUT \\
    real_invoices=CHECKOUT

`benchmarks.document_sets` describes the sets. Only their tuning parts are seen. Each case is used
a second time without its right entries, so that the weights learn when to give nothing.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.document_sets import SETS, Case, tatqa_pages
from benchmarks.no_key_documents import is_right
from groundwire.documents.excerpts import layout_of
from groundwire.documents.reading import read_document
from groundwire.fields import in_words, root_field
from groundwire.language.dates import Date
from groundwire.language.figures import Figure
from groundwire.language.numbers import numbers_in
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence
from groundwire.verification.lookup import WEIGHTS, Lookup
from groundwire.verification.lookup.asks import Kind, asks_for
from groundwire.verification.lookup.entries import Entry
from groundwire.verification.lookup.signals import Signals

FORMS = Path(__file__).with_name("lookup_forms.txt")
ABSENT: dict[str, Kind] = {
    **dict.fromkeys(
        ["warranty", "contract number", "bank branch", "department", "project"], "text"
    ),
    **dict.fromkeys(["approver", "tracking number", "carrier", "job title", "region"], "text"),
    **dict.fromkeys(["late fee", "interest rate", "credit limit", "tip", "weight"], "number"),
    **dict.fromkeys(["renewal date", "approval date"], "date"),
}
DECAY = 0.5
WORTH_WITHOUT_THE_ANSWER, WORTH_OF_A_WRONG_VALUE = 0.25, 4
# A signal counts only in its own direction, so that no chance pattern in the data turns it round.
FOR = re.compile(
    "covered.*|exact.*|with_tax|hinted|likeness|legal_form|trade|over_an_address|own_domain"
)
EITHER = re.compile("bias|question|from_.*|is_total|repeated|unrelated")


class Choice(NamedTuple):
    group: str
    about: str
    entries: list[Entry]
    signals: list[Signals]
    right: list[bool]
    worth: float = 1


def lookup_in(file: Path | str) -> Lookup:
    source = {"url": "document", "title": "", "text": file}
    if isinstance(file, Path):
        document = read_document(file)
        source |= {"text": document.text, "layout": layout_of(document)}
    return Lookup(Evidence([source]), [source])


def choices(
    group: str, lookup: Lookup, about: Assertion, kind: Kind, gold: Any
) -> Iterator[Choice]:
    ask = asks_for(about, kind)[0]
    matches = [each for each in lookup.matches(ask) if not each.is_of_another_time]
    wrong = [each for each in matches if not _gives(each.entry, gold)]
    for kept, worth in ((matches, 1), (wrong, WORTH_WITHOUT_THE_ANSWER))[: 1 + (wrong != matches)]:
        found = lookup.signals(ask, kept)
        right = [_gives(entry, gold) for entry in found]
        yield Choice(group, f"{ask.words} = {gold}", [*found], [*found.values()], right, worth)


def _gives(entry: Entry, gold: Any) -> bool:
    if gold is None or isinstance(gold, range):
        return bool(gold) and entry.line.start in gold
    if isinstance(entry.quantity, Figure) and not isinstance(gold, str):
        return is_right(entry.quantity.value, gold)
    if isinstance(entry.quantity, Date):
        days = (
            "{year}-{month:02}-{day:02}".format_map(Counter(dict(e)))
            for e in entry.quantity.readings
        )
        return gold in days or gold == entry.mention.text
    return is_right(entry.mention.text, gold)


def of_a_case(group: str, case: Case) -> Iterator[Choice]:
    lookup = lookup_in(case.file)
    if case.question:
        gold = case.gold[""] if case.neighbours else None
        yield from choices(group, lookup, Assertion("", "", case.question), "text", gold)
        return
    if group in ("receipts", "invoices", "real_invoices"):
        for name, absent in random.Random(case.file.name).sample(sorted(ABSENT.items()), 2):
            about = Assertion("", "", fields=(name,))
            yield from choices("absent", lookup, about, absent, None)
    for name, field in root_field(case.schema.model_json_schema()).members.items():
        if not field.item and name in case.gold:
            kind: Kind = (
                "date" if field.formats else "number" if "number" in field.types else "text"
            )
            about = Assertion(case.file.name, "").of(field)
            yield from choices(
                f"{group} {name}" if group == "receipts" else group,
                lookup,
                about,
                kind,
                case.gold[name],
            )


def more_of_tatqa(file: Path, work: Path) -> Iterator[Choice]:
    """Questions that no cell answers, and cells asked for as fields."""
    chance, earlier = random.Random(0), "total assets"
    for page, path in list(tatqa_pages(file, work))[::2]:
        lookup = lookup_in(path)
        for asked in page["questions"]:
            if asked["answer_type"] == "arithmetic" or asked["answer_from"] == "text":
                about = Assertion("", "", asked["question"])
                for each in choices("tatqa, no cell", lookup, about, "text", None):
                    yield each._replace(worth=0.5)
        entries = (each for line in lookup.evidence.lines for each in lookup.entries(line))
        cells = [e for e in entries if isinstance(e.quantity, Figure) and e.periods and e.is_whole]
        labels = Counter((each.label, each.periods[0]) for each in cells)
        if own := [
            each for each in cells if each.label and labels[each.label, each.periods[0]] == 1
        ]:
            cell = chance.choice(own)
            assert isinstance(cell.quantity, Figure)
            name = re.sub(r"\(.*?\)|[^\w ]", "", cell.label).lower().strip()
            field = Assertion("", "", fields=(name,), description=f"For {cell.column}")
            if name and cell.quantity.kind != "percentage":
                yield from choices("tatqa fields", lookup, field, "number", cell.quantity.value)
                if not any(earlier in each.label.lower() for each in cells):
                    other = Assertion("", "", fields=(earlier,))
                    yield from choices("tatqa fields", lookup, other, "number", None)
                earlier = name


def of_the_forms() -> Iterator[Choice]:
    for form in FORMS.read_text("utf-8").strip().split("\n\n")[1:]:
        *rows, lacks = form.splitlines()
        lines = [row.partition(" = ") for row in rows]
        lookup, start = lookup_in("\n".join(line for line, *_ in lines)), 0
        for line, _, names in lines:
            for name in names.split():
                about = Assertion("", "", fields=(in_words(name),))
                place = range(start, start + len(line))
                yield from choices("forms", lookup, about, _kind(line, name), place)
            start += len(line) + 1
        for name, _, mark in (each.partition("=") for each in lacks.split()[1:]):
            kind: Kind = "number" if mark == "0" else "date" if mark else "text"
            about = Assertion("", "", fields=(in_words(name),))
            for each in choices("forms", lookup, about, kind, None):
                yield each._replace(worth=WORTH_OF_A_WRONG_VALUE)


def _kind(line: str, name: str) -> Kind:
    value = re.split("[:：]", line)[-1].strip()
    if re.search("date|start", name) and re.search(r"\d{4}", value) and "balance" not in name:
        return "date"
    figures = [each for each in numbers_in(value) if each.kind != "year"]
    is_one = len(figures) == 1 and (
        figures[0].unit or not re.search(r"[^\d., ]", value) or value == line
    )
    return "number" if is_one and not re.search("seller|vendor", name) else "text"


def fit(found: Iterable[Choice]) -> dict[str, float]:
    """A softmax with one more option, "none". Sets count by the roots of their sizes."""
    kept = [each for each in found if each.entries]
    names = ["bias", *sorted({name for each in kept for own in each.signals for name in own})]
    rows = [{"bias": 1, **own} for each in kept for own in each.signals]
    x = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    right = np.array([flag for each in kept for flag in each.right], float)
    owner = np.repeat(np.arange(len(kept)), [len(each.entries) for each in kept])
    sizes = Counter(each.group for each in kept)
    worth = np.array([each.worth / sizes[each.group] ** 0.5 for each in kept])
    worth *= len(kept) / worth.sum()
    signs = np.array([1 if FOR.fullmatch(e) else 0 if EITHER.fullmatch(e) else -1 for e in names])
    weights = np.zeros(len(names))
    while ((weights := _newton(x, right, owner, worth, weights)) * signs).min() < -1e-3:
        x[:, (weights * signs).argmin()] = 0
    return dict(zip(names, (weights.round(2) + 0).tolist(), strict=True))


def _newton(
    x: np.ndarray, right: np.ndarray, owner: np.ndarray, worth: np.ndarray, start: np.ndarray
) -> np.ndarray:
    weights = start * x.any(0)
    for _ in range(12 if start.any() else 30):
        odds = np.exp((x @ weights).clip(-60, 60))
        chance = odds / (1 + np.bincount(owner, odds))[owner]
        wanted = right * odds / np.bincount(owner, right * odds).clip(1e-300)[owner]
        slope = x.T @ (worth[owner] * (chance - wanted)) + DECAY * weights
        means = np.stack([np.bincount(owner, chance * each) for each in x.T], 1)
        curve = (x.T * worth[owner] * chance) @ x - (means.T * worth) @ means
        weights -= 0.5 * np.linalg.solve(curve + DECAY * np.eye(len(weights)), slope)
    return weights


def all_choices(paths: dict[str, Path], work: Path) -> Iterator[Choice]:
    yield from of_the_forms()
    yield from more_of_tatqa(paths["tatqa"], work / "tatqa")
    for name, path in paths.items():
        for case in SETS[name](path, work / name):
            yield from () if case.is_held_out else of_a_case(name, case)


def main() -> None:
    paths = {name: Path(path) for name, path in (each.split("=") for each in sys.argv[1:])}
    with TemporaryDirectory() as work:
        weights = fit(all_choices(paths, Path(work)))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
