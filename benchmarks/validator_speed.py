"""CPU time per 4-byte chunk through `Reply`, beside llguidance and the parsers that start again.

python -m benchmarks.validator_speed [--plot FILE.svg]

Needs the `bench` dependency group. The documents are generated from a seed. Compiling is not
timed, but preparing the sources is. Each figure is the best of several rounds, in which the
contenders take turns. Every round reads a new document and prepares its sources anew.
"""

import argparse
import json
import math
import random
import time
from contextlib import suppress
from itertools import pairwise, product
from pathlib import Path
from typing import Literal

import llguidance
from instructor import Partial
from langchain_core.output_parsers import JsonOutputParser
from langchain_core.outputs import Generation
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from groundwire import Cited
from groundwire.generation.forms import form_for
from groundwire.generation.target import Target
from groundwire.validator import CompiledSchema, Reply
from groundwire.validator.sources import prepared

CHUNK = 4
SIZES = (1_000, 10_000, 100_000, 500_000)
# The others take hours on long documents, so they are timed on this many evenly spread prefixes.
PREFIXES = 24


class Claim(BaseModel):
    statement: str
    source: str
    year: int
    stance: Literal["supports", "refutes", "neutral"]
    confidence: float = Field(ge=0, le=1)


class BoundedClaim(Claim):
    statement: str = Field(min_length=5, max_length=300)
    source: str = Field(pattern=r"^[a-z ]+$")


class QuotedClaim(Claim):
    statement: str = Field(json_schema_extra={"x-quote": True})


class Finding(BaseModel):
    name: str
    year: Cited[int]


class Figure(BaseModel):
    statement: str
    amount: float
    unit: Literal["m", "kg", "s"]


class Doubt(BaseModel):
    statement: str
    reason: str


def report_of(item):
    class Report(BaseModel):
        answer: list[item]

    return Report


def prose(rng, words, cjk=False):
    if cjk:
        return "".join(chr(rng.randint(0x4E00, 0x59FF)) for _ in range(2 * words))
    letters = "eeettaaooiinnsshrdlcumwfgypbvk"
    return " ".join("".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(words))


SOURCES = [prose(random.Random(seed), 120) for seed in range(8)]


def claim(rng, cjk=False):
    return {
        "statement": prose(rng, rng.randint(6, 16), cjk),
        "source": prose(rng, 3, cjk),
        "year": rng.randint(1900, 2030),
        "stance": rng.choice(["supports", "refutes", "neutral"]),
        "confidence": round(rng.random(), 2),
    }


def quoted_claim(rng):
    words, start = rng.choice(SOURCES).split(), rng.randrange(100)
    return claim(rng) | {"statement": " ".join(words[start : start + rng.randint(6, 16)])}


def finding(rng):
    year = {"quote": quoted_claim(rng)["statement"], "value": rng.randint(1900, 2030)}
    return {"name": prose(rng, 3), "year": year}


def any_of_three(rng):
    figure = {"statement": prose(rng, 10), "amount": round(rng.random() * 1e3, 1), "unit": "kg"}
    return rng.choice([claim(rng), figure, {"statement": prose(rng, 10), "reason": prose(rng, 5)}])


WORKLOADS = {
    "claims with quotes": (QuotedClaim, quoted_claim),
    "Cited values": (Finding, finding),
    "no quotes": (Claim, claim),
    "CJK text": (Claim, lambda rng: claim(rng, cjk=True)),
    "lengths and patterns": (BoundedClaim, claim),
    "union of three": (Claim | Figure | Doubt, any_of_three),
}


def document(make_item, size, seed):
    rng, items, written = random.Random(seed), [], 0
    while written < size:
        items.append(make_item(rng))
        written += len(json.dumps(items[-1], ensure_ascii=False).encode()) + 2
    return json.dumps({"answer": items}, ensure_ascii=False).encode()


def chunked(text):
    return [text[at : at + CHUNK] for at in range(0, len(text), CHUNK)]


def per_call(function, arguments):
    began = time.process_time()
    for argument in arguments:
        function(argument)
    return (time.process_time() - began) / len(arguments) * 1e6


def as_asked(model):
    """With quotes, the schema that `ask` checks: the answer, or null if the sources have none."""
    target = Target(model.model_fields["answer"].annotation)
    return form_for(target, {}, sourced=target.has_quotes).compiled


def groundwire(model, start=Reply, cold=False):
    shared = as_asked(model)

    def measure(text):
        compiled, chunks = as_asked(model) if cold else shared, chunked(text)
        prepared.cache_clear()
        began = time.process_time()
        reader = start(compiled, SOURCES)
        feed = reader.feed
        for chunk in chunks:
            feed(chunk)
        reader.finish()
        return (time.process_time() - began) / len(chunks) * 1e6

    return measure


def guidance(model):
    """With the byte tokenizer. It is only given tokens: it computes no masks."""
    grammar = llguidance.LLMatcher.grammar_from_json_schema(model.model_json_schema())
    shared = llguidance.LLMatcher(llguidance.LLTokenizer("byte"), grammar, log_level=0)

    def measure(text):
        shared.reset()
        microseconds = per_call(shared.consume_tokens, [list(chunk) for chunk in chunked(text)])
        if not shared.is_accepting():
            raise RuntimeError(shared.get_error())
        return microseconds

    return measure


def prefixes(text):
    ends = [len(text) * (2 * step + 1) // (2 * PREFIXES) for step in range(PREFIXES)]
    return [text[:end].decode(errors="ignore") for end in ends]


def pydantic_partial(model):
    adapter = TypeAdapter(model)

    def parse(prefix):
        with suppress(ValidationError):
            adapter.validate_json(prefix, experimental_allow_partial="trailing-strings")

    return lambda text: per_call(parse, prefixes(text))


def instructor_partial(model):
    partial = Partial[model]

    def measure(text):
        grown = ["", *prefixes(text)]
        objects = partial.model_from_chunks(b[len(a) :] for a, b in pairwise(grown))
        return per_call(lambda _: next(objects), grown[1:])

    return measure


def langchain_parser(_model):
    parser = JsonOutputParser()

    def parse(prefix):
        parser.parse_result([Generation(text=prefix)], partial=True)

    return lambda text: per_call(parse, prefixes(text))


STREAMING = {
    "Groundwire": groundwire,
    "llguidance": guidance,
    "Groundwire, first document": lambda model: groundwire(model, cold=True),
    "Groundwire, bare Validator": lambda model: groundwire(model, CompiledSchema.validator),
}
REPARSING = {
    "Pydantic partial": pydantic_partial,
    "instructor": instructor_partial,
    "LangChain": langchain_parser,
}


def contest(contenders, cases, rounds):
    """For each case, a workload and a size, each contender's best time."""
    measures = {
        (case, name): prepare(report_of(WORKLOADS[workload][0]))
        for case, (workload, _) in cases.items()
        for name, prepare in contenders.items()
    }
    best = {case: dict.fromkeys(contenders, math.inf) for case in cases}
    for seed, (case, (workload, size)) in product(range(rounds), cases.items()):
        text = document(WORKLOADS[workload][1], size, seed)
        for name in contenders:
            best[case][name] = min(best[case][name], measures[case, name](text))
    return best


def table(columns):
    print("| µs per chunk | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for name in next(iter(columns.values())):
        print(f"| {name} | " + " | ".join(f"{c[name]:,.2f}" for c in columns.values()) + " |")
    print()


def plot(by_size, path):
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(7, 4), layout="constrained")
    axes = canvas.subplots()
    for name in ["Groundwire", "llguidance", *REPARSING]:
        times = [column[name] for column in by_size.values()]
        axes.loglog([size / 1000 for size in SIZES], times, marker="o", label=name)
    axes.set(xlabel="Document size, KB", ylabel="CPU per 4-byte chunk, µs")
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        canvas.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    sizes = {f"{size // 1000} KB": ("claims with quotes", size) for size in SIZES}
    streaming, reparsing = contest(STREAMING, sizes, 10), contest(REPARSING, sizes, 2)
    by_size = {size: streaming[size] | reparsing[size] for size in sizes}
    table(by_size)
    table(contest(STREAMING, {name: (name, 10_000) for name in WORKLOADS}, 20))
    short, long = by_size["10 KB"], by_size["500 KB"]
    print(f"Groundwire / llguidance at 10 KB: {short['Groundwire'] / short['llguidance']:.2f}")
    print(f"Groundwire at 500 KB / at 10 KB: {long['Groundwire'] / short['Groundwire']:.2f}")
    if options.plot:
        plot(by_size, options.plot)


if __name__ == "__main__":
    main()
