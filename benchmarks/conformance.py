"""The validator's verdicts on the JSON Schema Test Suite and on MaskBench.

python -m benchmarks.conformance suite SUITE.jsonl
python -m benchmarks.conformance maskbench DATA_FOLDER [--sample N]

Each instance is read whole, and again with its keys reversed, all escaped, in random chunks.
"""

import argparse
import json
import random
import time
import warnings
from collections import Counter
from pathlib import Path

import jsonschema
import referencing

from groundwire.validator import SchemaError, Violation, compile_schema


def keys_reversed(value):
    if isinstance(value, dict):
        return {key: keys_reversed(value[key]) for key in reversed(value)}
    return [keys_reversed(item) for item in value] if isinstance(value, list) else value


def accepts(compiled, chunks):
    validator = compiled.validator()
    try:
        for chunk in chunks:
            validator.feed(chunk)
        validator.finish()
    except Violation:
        return False
    return True


def random_chunks(document, rng):
    while document:
        size = rng.randint(1, 12)
        yield document[:size]
        document = document[size:]


def verdicts(compiled, instance, rng):
    plain = json.dumps(instance, ensure_ascii=False).encode(errors="surrogatepass")
    backwards = memoryview(json.dumps(keys_reversed(instance)).encode())
    return {accepts(compiled, [plain]), accepts(compiled, random_chunks(backwards, rng))}


def suite_cases(path, _sample):
    for line in path.read_text(encoding="utf-8").splitlines():
        group = json.loads(line)
        yield group["id"], group["schema"], group["tests"]


def maskbench_cases(folder, sample):
    files = sorted(folder.glob("*.json"))
    for file in random.Random(0).sample(files, sample) if sample else files:
        case = json.loads(file.read_bytes())
        yield file.stem, case["schema"], case.get("tests", [])


def library_verdict(schema, instance):
    """None where the library fails. An empty registry keeps it from fetching anything."""
    try:
        cls = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
        return cls(schema, registry=referencing.Registry()).is_valid(instance)
    except Exception:
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["suite", "maskbench"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--sample", type=int, help="this many MaskBench schemas, drawn with seed 0")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    cases = suite_cases if options.set == "suite" else maskbench_cases
    rng, tally, seconds = random.Random(0), Counter(), []
    for name, schema, tests in cases(options.path, options.sample):
        tally["schemas"] += 1
        began = time.process_time()
        try:
            compiled = compile_schema(schema)
        except SchemaError as error:
            print(f"not compiled  {name}: {error}"[:220])
            continue
        seconds.append(time.process_time() - began)
        for number, test in enumerate(tests):
            # MaskBench's own labels assert `format`, so the library is the reference there.
            by_label = options.set == "suite"
            expected = test["valid"] if by_label else library_verdict(schema, test["data"])
            ours = verdicts(compiled, test["data"], rng)
            tally["instances"] += 1
            if expected is None:
                tally["with no verdict from the library"] += 1
                tally["of those, unlike the label"] += ours != {test["valid"]}
            elif ours != {expected}:
                tally["differing verdicts"] += 1
                print(f"differs  {name} #{number}: {ours}, not {expected}; label {test['valid']}")
    seconds.sort()
    print(f"compiled: {len(seconds)} ({len(seconds) / tally['schemas']:.2%})")
    print(
        f"compile time: median {seconds[len(seconds) // 2] * 1e3:.2f} ms, most {seconds[-1]:.2f} s"
    )
    for label, count in {"differing verdicts": 0, **tally}.items():
        print(f"{label}: {count}")


if __name__ == "__main__":
    main()
