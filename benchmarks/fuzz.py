"""Coverage-guided fuzzing of the validator and of `Reply`, with Atheris.

python -m benchmarks.fuzz CORPUS_FOLDER -max_total_time=300

Further arguments go to libFuzzer. An input is a schema number, a cut, and a document. The run
stops at any exception but a `Violation`, an input that takes 10 s, a verdict that depends on the
cut, or one that differs from jsonschema's.
"""

import json
import random
import sys
from pathlib import Path

import atheris
from jsonschema import Draft202012Validator

with atheris.instrument_imports(include=["groundwire"]):
    from groundwire.validator import Reply, compile_schema, states

from tests.validator.support import (
    everyday_schema,
    parsed,
    random_schema,
    random_value,
    spelled,
    violation_in,
)

RNG = random.Random(0)
SOURCES = ['The tower is 634 metres — "very" tall.', "东京晴空塔高 634 米。"]
QUOTES = {"additionalProperties": {"x-quote": True}, "items": {"$ref": "#"}}
SCHEMAS = [QUOTES, True, *(make(RNG) for make in [random_schema, everyday_schema] * 15)]
COMPILED = [compile_schema(schema) for schema in SCHEMAS]
LIBRARY = [Draft202012Validator(schema) for schema in SCHEMAS]


def library_accepts(number, document):
    """None where the two are known to differ, or the library fails."""
    try:
        value = parsed(document)
    except ValueError:
        return False
    except RecursionError:
        return None
    written = json.dumps(value, ensure_ascii=False)
    # Python's `$`, `.` and `\d` are not ECMA-262's, and it finds multiples by float division.
    regex_differs = any(mark in written for mark in ("\\n", "\\r", "\u2028", "\u2029"))
    regex_differs |= any(c.isdigit() and not c.isascii() for c in written)
    if number == 0 or regex_differs or beyond_floats(value):
        return None
    return LIBRARY[number].is_valid(value)


def beyond_floats(value):
    if isinstance(value, dict | list):
        return any(map(beyond_floats, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | float) and not (value == 0 or 1e-9 < abs(value) < 1e14)


def check(data):
    if len(data) < 2:
        return
    number, cut, document = data[0] % len(SCHEMAS), data[1], data[2:]
    compiled = COMPILED[number]
    starts = [
        lambda: compiled.validator(SOURCES),
        lambda: compiled.validator(SOURCES, strict=True),
        lambda: Reply(compiled, SOURCES),
    ]
    outcomes = [violation_in(start(), [document]) for start in starts]
    for start, whole in zip(starts, outcomes, strict=True):
        pieces = [document[:cut], document[cut : cut + 1], document[cut + 1 :]]
        assert str(violation_in(start(), pieces)) == str(whole), "the cut matters"
    violation = outcomes[0]
    # An enum number that equals its value only once it is rounded is refused on purpose.
    if violation is None or not (violation.kind == "limit" or rounds(document, violation)):
        assert library_accepts(number, document) in (None, violation is None), violation


def rounds(document, violation):
    rest = document[violation.offset :]
    return violation.kind == "enum" and (b"e-" in rest.lower() or b"9" * 14 in document)


def seed(folder):
    folder.mkdir(parents=True, exist_ok=True)
    documents = [(n, spelled(RNG, random_value(RNG))) for n in range(len(SCHEMAS))]
    documents += [(n, (c.validator().completion() or b"").decode()) for n, c in enumerate(COMPILED)]
    quoting = json.dumps(dict(enumerate(SOURCES)), ensure_ascii=False)
    for wrapper in ("%s", "Sure:\n```json\n%s```", "<think>{}</think>%s", 'So {"a"} </think>%s'):
        documents.append((0, wrapper % quoting))
    for name, (number, document) in enumerate(documents):
        (folder / f"seed-{name}").write_bytes(bytes([number, 5]) + document.encode())


def main():
    # Remembered edges would hide from the fuzzer which code an input needs.
    states._MOST_STATES = 200
    seed(Path(sys.argv[1]))
    atheris.Setup([*sys.argv, "-timeout=10", "-max_len=400", "-print_final_stats=1"], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
