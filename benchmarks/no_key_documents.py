"""How well the defaults with no key read tables, forms and contracts.

python -m benchmarks.no_key_documents SET PATH [--tuning] [--limit N] [--misses]

`benchmarks.document_sets` names the sets. A figure must be the gold one, sign and all. A text may
add a few words to the gold one, or lack a few, as in `groundwire eval`.
"""

import argparse
import re
from collections import Counter, defaultdict
from math import isclose
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.document_sets import SETS
from groundwire import ask, extract, verify
from groundwire.evaluation.matching import same_value


def is_right(value, gold):
    if isinstance(gold, dict):
        return all(is_right(value.get(key), each) for key, each in gold.items())
    if isinstance(gold, int | float):
        return isinstance(value, int | float) and isclose(value, gold, rel_tol=1e-9)
    if not re.search(r"[^\W\d]", gold):
        return _signed_digits(str(value)) == _signed_digits(gold)
    return same_value(value, gold)


def _signed_digits(text):
    return re.findall(r"\d[\d.]*(?<!\.)", text.replace(",", "")), bool(re.match(r"\W*[(-]", text))


def answered(case):
    if case.question:
        return {"": ask(case.question, case.schema, docs=case.file, cache="off").output}
    output = extract(case.file, case.schema, cache="off").output
    return output.model_dump(mode="json") if output else {}


def count(counts, case, output, misses=False):
    for name, gold in case.gold.items():
        given, wanted = (
            each if isinstance(each, list) else [each] * (each is not None)
            for each in (output.get(name), gold)
        )
        own = counts[name or ("a figure" if case.neighbours else "a header or words")]
        own.update(given=len(given), expected=len(wanted))
        left = list(wanted)
        for value in given:
            if match := [each for each in left if is_right(value, each)]:
                left.remove(match[0])
                own["right"] += 1
        if misses and (left or len(given) > len(wanted)):
            print(case.file.name, case.question or name, f"gave {given} for {wanted}"[:300])


def show(counts):
    for name, each in {**counts, "all": sum(counts.values(), Counter())}.items():
        right, given, expected = each["right"], each["given"], each["expected"]
        print(
            f"{name:22} {right} right of {given} given ({right / (given or 1):.1%}) and "
            f"{expected} expected ({right / (expected or 1):.1%}); "
            f"F1 {2 * right / (given + expected or 1):.3f}"
        )


def verified(cases, misses=False):
    counts = Counter()
    for case in (case for case in cases if case.neighbours):
        values = [("right", case.gold[""]), *(("neighbouring", each) for each in case.neighbours)]
        for kind, value in values:
            page = case.file.with_suffix(".md").read_text("utf-8")
            (claim,) = verify(value, page, question=case.question)
            counts.update([kind, f"{kind} kept"] if not claim.withheld else [kind])
            if misses and claim.withheld == (kind == "right"):
                print(case.file.name, case.question, kind, value, claim.confidence, claim.reason)
    for kind in ("right", "neighbouring"):
        print(f"verify keeps {counts[f'{kind} kept']} of {counts[kind]} {kind} cells")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("path", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the part that is not held out")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    counts, seconds = defaultdict(Counter), []
    with TemporaryDirectory() as work:
        cases = SETS[given.set](given.path.resolve(), Path(work))
        cases = [case for case in cases if case.is_held_out != given.tuning][: given.limit]
        for case in cases:
            start = perf_counter()
            output = answered(case)
            seconds.append(perf_counter() - start)
            count(counts, case, output, given.misses)
        show(counts)
        print(f"median {median(seconds):.2f} s")
        if given.set == "tatqa":
            verified(cases, given.misses)


if __name__ == "__main__":
    main()
