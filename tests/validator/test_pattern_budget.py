"""A few bytes of pattern can stand for a great many, so each schema has a budget."""

import gc
import json
import tracemalloc

import pytest

from groundwire.validator import SchemaError, compile_schema
from tests.validator.support import violation_in


def schema_of(patterns):
    fields = {f"f{n}": {"type": "string", "pattern": each} for n, each in enumerate(patterns)}
    return {"type": "object", "properties": fields}


@pytest.mark.parametrize(
    "patterns",
    [
        [f"^(a{{300}}){{{290 - n}}}$" for n in range(90)],
        ["(?=(a{400}){400})"],
        ["(a{400})(?#){400}"],
        ["(?x)(a{400}) {400}"],
        ["(" * 18 + "a" + ")+" * 18],
    ],
    ids=["many", "look-ahead", "comment", "verbose", "nested"],
)
def test_patterns_that_would_take_much_memory_are_refused(patterns):
    with pytest.raises(SchemaError, match=r"repeats? more than"):
        compile_schema(schema_of(patterns))


def test_schemas_that_are_kept_hold_little_and_still_check():
    tracemalloc.start()
    try:
        kept = [compile_schema(schema_of([f"^(a{{200}}){{{40 + n}}}$"])) for n in range(8)]
        kept.append(compile_schema(schema_of(f"^b{{1,{4000 + n}}}$" for n in range(60))))
        kept[-1].validator().feed(json.dumps({f"f{n}": "b" for n in range(60)}).encode())
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 15_000_000
    for schema, field, letter, size in ((kept[0], "f0", "a", 8000), (kept[-1], "f59", "b", 4059)):
        for extra in (0, 1):
            document = f'{{"{field}": "{letter * (size + extra)}"}}'.encode()
            assert bool(violation_in(schema.validator(), [document])) == bool(extra)
