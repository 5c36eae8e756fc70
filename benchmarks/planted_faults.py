"""Planted faults through the whole graph: a scripted model insists on a wrong value, beside a real
quote, and the local verifier has to withhold it.

Run as `python -m benchmarks.planted_faults [--seed N]`. It takes the cases of planted_cases.toml
that the weights were not fitted to. To their faults the seed adds two for each object: one number
is replaced by another of the same object, and one is changed a little.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from langchain_core.documents import Document

from benchmarks.claim_sets import Example, planted, with_value
from groundwire import Claim, ScriptedModel, ask, extract


def seeded_faults(example: Example, chance: random.Random) -> Iterator[Example]:
    numbers = {e.path: e.value for e in example.assertions() if type(e.value) in (int, float)}
    if len(set(numbers.values())) < 2:
        return
    for kind in ("other field", "altered"):
        path, right = chance.choice(list(numbers.items()))
        others = [each for each in numbers.values() if each != right]
        wrong = chance.choice(others) if kind == "other field" else right + chance.randint(1, 9)
        value = with_value(example.value, path, wrong)
        yield replace(example, value=value, right=False, paths=(path,), kind=kind)


def claims_of(example: Example) -> list[Claim]:
    docs = [Document(each["text"], metadata={"title": each["title"]}) for each in example.sources]
    model = ScriptedModel(example.value[0] if example.prose else example.value)
    settings = {"model": model, "verifier": "local", "cache": "off", "retries": 0, "hops": 1}
    if example.prose:
        return ask(example.question, docs=docs, **settings).claims
    return extract(docs, example.schema, example.question, **settings).claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    chance = random.Random(parser.parse_args().seed)
    examples = [each for each in planted() if not each.fitted]
    examples += [fault for each in examples if each.right for fault in seeded_faults(each, chance)]
    values, withheld = Counter[str](), Counter[str]()
    for example in examples:
        claims = claims_of(example)
        if example.right:
            values["right"] += len(example.assertions())
            withheld["right"] += len(example.assertions()) - sum(not c.withheld for c in claims)
            continue
        # A withheld item is numbered after the kept ones, so it is known by its value.
        (fault,) = (each for each in example.assertions() if example.labels(each.path))
        twins = sum(each.value == fault.value for each in example.assertions())
        kept = [each for each in claims if each.value == fault.value and not each.withheld]
        caught = len(kept) < twins and not any(each.path == fault.path for each in kept)
        for group in ("wrong", f"wrong: {example.kind}"):
            values[group] += 1
            withheld[group] += caught
    for group, count in sorted(values.items()):
        print(f"{group:20}{withheld[group]:4} of {count:3} withheld{withheld[group] / count:7.1%}")


if __name__ == "__main__":
    main()
