"""Planted faults through the whole graph: a scripted model insists on a wrong value, beside a real
quote, and the local verifier has to withhold it.

Run as `python -m benchmarks.planted_faults [--seed N]`. It takes the cases of planted_cases.toml
that the verifier was not tuned on, with the faults that the seed adds to theirs.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from unittest.mock import patch

from langchain_core.documents import Document

from benchmarks.claim_sets import Example, planted
from groundwire import Claim, ScriptedModel, ask, extract
from groundwire.models.reader import Reader
from groundwire.verification.cutting import Assertion
from groundwire.verification.local.inquiry import Inquiry


def claims_of(example: Example) -> list[Claim]:
    docs = [Document(each["text"], metadata={"title": each["title"]}) for each in example.sources]
    model = ScriptedModel(example.value[0] if example.prose else example.value)
    settings = {"model": model, "verifier": "local", "cache": "off", "retries": 0, "hops": 1}
    if example.prose:
        return ask(example.question, docs=docs, **settings).claims
    return extract(docs, example.schema, example.question, **settings).claims


def outcomes(example: Example) -> Iterator[tuple[str, bool]]:
    """The groups that each value counts in, and whether it was withheld."""
    kept = [_identity(claim) for claim in claims_of(example) if not claim.withheld]
    for assertion in example.assertions():
        withheld = _identity(assertion) not in kept
        if example.right:
            yield "right", withheld
        elif example.labels(assertion.path):
            yield from (("wrong", withheld), (f"wrong: {example.kind}", withheld))
        else:
            yield "right, beside a fault", withheld


def _identity(claim: Claim | Assertion) -> tuple[str, object]:
    """A list's values move up when one is withheld, so they are not known by their index."""
    return re.sub(r"/\d+$", "", claim.path), claim.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    examples = [each for each in planted(parser.parse_args().seed) if not each.fitted]
    # A case's faults differ in one value, so the others would be read again and again.
    read = cache(lambda question, passage: Reader().read(question, [passage])[0])
    with patch.object(Inquiry, "read", staticmethod(read)):
        found = Counter(outcome for example in examples for outcome in outcomes(example))
    for group in sorted({group for group, _ in found}):
        withheld, count = found[group, True], found[group, True] + found[group, False]
        print(f"{group:22}{withheld:5} of {count:4} withheld{withheld / count:7.1%}")


if __name__ == "__main__":
    main()
