"""Buffers, limits and the validator's own state."""

import mmap
import pickle
import subprocess
import sys
import tracemalloc
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest

from groundwire.errors import GroundwireError
from groundwire.validator import Violation, compile_schema, limits, machine
from tests.validator.support import violation_in

ANY = compile_schema(True)


@pytest.mark.parametrize(
    "wrap",
    [bytes, bytearray, memoryview, lambda d: array("H", d), lambda d: memoryview(d).cast("c")],
)
def test_any_buffer_is_read(wrap):
    compiled = compile_schema({"additionalProperties": {"maximum": 20}})
    assert violation_in(compiled.validator(), [wrap(b'{"ab":12'), wrap(b" }")]) is None
    assert violation_in(compiled.validator(), [wrap(b'{"ab":12'), wrap(b"3}")]).offset == 9


def test_a_mapped_file_is_read_in_place_and_let_go(tmp_path):
    path = tmp_path / "long.json"
    path.write_bytes(b'["' + b"a" * 300_000 + b'", 12')
    validator = ANY.validator()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        tracemalloc.start()
        validator.feed(mapped)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 100_000
    assert violation_in(validator, [b"]"]) is None


def test_the_buffer_may_be_reused_at_once():
    validator, buffer = compile_schema({"items": {"const": 12}}).validator(), bytearray(b"[1")
    validator.feed(memoryview(buffer))
    buffer[:] = b"2]    "
    assert violation_in(validator, [buffer]) is None


def test_a_violation_does_not_pin_the_buffer():
    buffer = bytearray(b"[x")
    with pytest.raises(Violation) as caught:
        ANY.validator().feed(memoryview(buffer))
    buffer.clear()
    assert caught.value.offset == 1


def test_text_is_refused_as_a_type_error():
    with pytest.raises(TypeError, match="bytes-like"):
        ANY.validator().feed("{}")


def test_a_failure_is_final():
    validator = ANY.validator()
    first = violation_in(validator, [b'{"a":x'])
    assert isinstance(first, GroundwireError)
    assert (
        str(violation_in(validator, [b"1}"]))
        == str(first)
        == str(violation_in(validator.copy(), []))
    )
    assert str(pickle.loads(pickle.dumps(first))) == "syntax at byte 5 in /a: expected a JSON value"
    assert (validator.offset, validator.completion()) == (5, None)


def test_a_bare_number_closes_only_at_the_end():
    validator = ANY.validator()
    validator.feed(b"12")
    assert not validator.done
    validator.finish()
    assert validator.done


@pytest.mark.parametrize(
    ("start", "filler", "limit"),
    [
        (b"", b"[", limits.MAX_DEPTH),
        (b'{"a":', b"\n", limits.MAX_WHITESPACE),
        (b"[", b"1", limits.MAX_NUMBER_BYTES),
    ],
)
def test_a_runaway_is_cut_off(start, filler, limit):
    violation = violation_in(ANY.validator(), [start + filler * 100_000])
    assert (violation.kind, violation.offset) == ("limit", len(start) + limit)


def test_size_is_limited_at_the_same_byte_for_any_cut(monkeypatch):
    monkeypatch.setattr(machine, "MAX_BYTES", 10)
    for chunks in ([b'"' + b"a" * 20], [b'"'] + [b"aaa"] * 9):
        violation = violation_in(ANY.validator(), chunks)
        assert (violation.kind, violation.offset) == ("limit", 10)
    assert violation_in(ANY.validator(), [b"[1,]" + b" " * 20]).offset == 3


def test_a_long_value_is_held_whole_until_it_can_be_judged():
    compiled = compile_schema({"contains": {"const": "a" * 5000}, "uniqueItems": True})
    for last, kind in ((b'"' + b"a" * 5000 + b'"', None), (b"1", "unique"), (b"-1", "contains")):
        data = b"[" + b"".join(b"%d," % n for n in range(2000)) + last + b"]"
        violation = violation_in(
            compiled.validator(), [data[n : n + 7] for n in range(0, len(data), 7)]
        )
        assert (violation and violation.kind) == kind


@pytest.mark.parametrize("size", [255, 256, 257, 512, 1000])
@pytest.mark.parametrize("character", ["a", "日", "\\n"])
def test_long_strings_are_counted_exactly(size, character):
    compiled = compile_schema({"items": {"minLength": size, "maxLength": size}})
    for count, kind in ((size - 1, "length"), (size, None), (size + 1, "length")):
        data = f'["{character * size}","{character * count}"]'.encode()
        violation = violation_in(compiled.validator(), [data])
        assert (violation and (violation.kind, violation.path)) == (kind and (kind, "/1"))


def test_recursive_unions_do_not_multiply():
    branches = [{"type": "array", "items": {"$ref": "#"}, "maxItems": n} for n in (1, 2, 3)]
    data = b"[" * limits.MAX_DEPTH + b"]" * limits.MAX_DEPTH
    assert violation_in(compile_schema({"anyOf": branches}).validator(), [data]) is None


@pytest.mark.parametrize(
    ("pattern", "kind"), [("^(a|a)+$", "pattern"), ("(a*)*b", "pattern"), (r"^(a|a)+\1$", "limit")]
)
def test_a_catastrophic_pattern_does_not_hang(pattern, kind):
    validator = compile_schema({"pattern": pattern}).validator()
    assert violation_in(validator, [b'"' + b"a" * 5000 + b'!"']).kind == kind


@pytest.mark.parametrize(
    ("pattern", "text", "kind"),
    [
        (r"^(\w+\s?){1,500}$", "lorem ipsum dolor " * 100, None),
        (r"^(\w+\s?){1,500}$", "lorem ipsum dolor " * 100 + "!", "limit"),
        (".{1000}", "a" * 1000, None),
        (".{1000}", "a" * 999, "pattern"),
    ],
    ids=["words", "not words", "long", "too short"],
)
def test_a_pattern_with_too_many_ways_to_match_is_decided_at_the_close(pattern, text, kind):
    violation = violation_in(
        compile_schema({"pattern": pattern}).validator(), [f'"{text}"'.encode()]
    )
    assert (violation and violation.kind) == kind


def test_threads_share_a_compiled_schema():
    compiled = compile_schema({"items": {"maxLength": 300, "pattern": "^a*$"}})

    def offset(size):
        violation = violation_in(compiled.validator(), [b'["', b"a" * size, b'b"]'])
        return violation.offset

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(offset, range(300))) == list(range(2, 302))


def test_the_import_is_light():
    code = "import sys, groundwire.validator; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "jsonschema", "regex", "numpy", "langchain_core"} & set(loaded)


@pytest.mark.parametrize("count", [70, 450])
def test_each_of_many_keys_is_required_once(count):
    keys = [f"k{number}" for number in range(count)]
    schema = {"properties": dict.fromkeys(keys, True), "required": keys}
    most = ("{" + ",".join(f'"{key}":0' for key in keys[:0:-1])).encode()

    def outcome(compiled, ending):
        violation = violation_in(compiled.validator(), [most, ending])
        return violation and (violation.kind, violation.offset - len(most))

    roomy, closed = compile_schema(schema), compile_schema(schema | {"additionalProperties": False})
    assert outcome(roomy, b',"x":0,"k0":0}') is outcome(closed, b',"k0":0}') is None
    assert outcome(roomy, b"}") == outcome(closed, b"}") == ("required", 0)
    assert outcome(roomy, b',"k1":0}') == ("duplicate", 4)
    assert outcome(closed, b',"k1":0}') == ("key", 3)
