"""Seeded comparisons with jsonschema, json and re on generated and mutated documents."""

import random
import re

import pytest
from jsonschema import Draft7Validator, Draft202012Validator

from groundwire.validator import Violation, compile_schema, shapes, states
from tests.validator.support import (
    STRINGS,
    everyday_schema,
    mutated,
    parsed,
    random_chunks,
    random_schema,
    random_value,
    seeds,
    spelled,
    violation_in,
)

DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def library_accepts(library, data):
    try:
        return library.is_valid(parsed(data))
    except ValueError:
        return False


def compare(rng, schema, library, documents):
    compiled, accepted = compile_schema(schema), 0
    for _ in range(documents):
        data = spelled(rng, random_value(rng)).encode()
        data = mutated(rng, data) if rng.random() < 0.3 else data
        whole = violation_in(compiled.validator(), [data])
        cut = violation_in(compiled.validator(), random_chunks(rng, data))
        assert str(whole) == str(cut), (schema, data)
        assert (whole is None) == library_accepts(library, data), (schema, data, whole)
        accepted += whole is None
    return accepted


@pytest.mark.parametrize("seed", seeds(8))
def test_verdicts_are_those_of_jsonschema(seed):
    rng = random.Random(seed)
    schemas = [random_schema(rng) for _ in range(60)]
    accepted = sum(compare(rng, schema, Draft202012Validator(schema), 20) for schema in schemas)
    assert 150 < accepted < 1050


@pytest.mark.filterwarnings("ignore:.*is ignored, since the draft")
@pytest.mark.parametrize("seed", seeds(2))
def test_verdicts_are_those_of_jsonschema_in_draft_7(seed):
    rng = random.Random(seed)
    schemas = [{"$schema": DRAFT_7, "allOf": [random_schema(rng)]} for _ in range(60)]
    assert 150 < sum(compare(rng, schema, Draft7Validator(schema), 20) for schema in schemas) < 1050


@pytest.mark.parametrize("seed", seeds(2))
def test_verdicts_hold_when_unions_are_deferred_and_states_are_forgotten(seed, monkeypatch):
    monkeypatch.setattr(shapes, "_MOST_BRANCHES", 2)
    monkeypatch.setattr(states, "_MOST_STATES", 5)
    rng, accepted = random.Random(seed), 0
    for _ in range(40):
        unions = [{kind: [random_schema(rng, 2) for _ in range(3)]} for kind in ("anyOf", "oneOf")]
        schema = {"allOf": unions}
        accepted += compare(rng, schema, Draft202012Validator(schema), 15)
    assert accepted > 30


@pytest.mark.parametrize("seed", seeds(4))
def test_syntax_is_that_of_the_json_module(seed):
    compare(random.Random(seed), True, Draft202012Validator(True), 600)


def stumble(rng, validator, steps):
    """Feeds random bytes that the validator takes, and yields each new state."""
    moves = [bytes([b]) for b in b'{}[]"""",,::\\u0de123459.-abcxntf ' + "é日本😀".encode()]
    written = b""
    for _ in range(steps):
        suggested = [(validator.completion() or b" ")[:1]] * 12
        for move in rng.sample(moves + suggested, len(moves)):
            attempt = validator.copy()
            try:
                attempt.feed(move)
            except Violation:
                continue
            validator, written = attempt, written + move
            yield validator, written
            break
        if validator.done:
            return


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("strict", [False, True])
def test_whatever_is_let_through_can_still_be_finished(seed, strict):
    rng = random.Random(seed)
    for _ in range(20):
        schema = everyday_schema(rng)
        library = Draft202012Validator(schema)
        for validator, written in stumble(rng, compile_schema(schema).validator(strict=strict), 40):
            ending = validator.completion()
            if ending is None and not strict and re.search(rb"[-\d][\d.e-]*$", written):
                break  # a number may be out of bounds until it ends
            assert ending is not None, (schema, written)
            assert library_accepts(library, written + ending), (schema, written, ending)


@pytest.mark.parametrize("seed", seeds(3))
def test_a_copy_and_its_original_do_not_affect_each_other(seed):
    rng = random.Random(seed)
    for _ in range(150):
        compiled = compile_schema(random_schema(rng, 2))
        data = spelled(rng, random_value(rng, 3)).encode()
        cut = rng.randrange(len(data))
        tails = [data[cut:], mutated(rng, data[cut:])]
        original = compiled.validator()
        try:
            original.feed(data[:cut])
        except Violation:
            continue
        readers = rng.sample([original, original.copy()], 2)
        for reader, tail in zip(readers, tails, strict=True):
            alone = violation_in(compiled.validator(), [data[:cut] + tail])
            assert str(violation_in(reader, random_chunks(rng, tail))) == str(alone)


def random_pattern(rng, depth=3):
    kind = rng.randrange(6) if depth else 0
    if kind == 0:
        return rng.choice(
            ["a", "b", ".", "[^a]", r"\d", r"[\w-]", "é", "(?:^)", "(?:$)", r"(?:\b)"]
        )
    left, right = random_pattern(rng, depth - 1), random_pattern(rng, depth - 1)
    repeat = rng.choice(["*", "+", "?", "{2}", "{1,3}", "{2,}", "*?"])
    look = rng.choice(["?=", "?!", "?:", "?:"])
    forms = [left + right, f"{left}|{right}", f"({left}){repeat}", f"({look}{left}){right}"]
    return [*forms, f"^(?:{left})$"][kind - 1]


@pytest.mark.parametrize("seed", seeds(3))
def test_patterns_match_as_they_do_in_re(seed):
    rng = random.Random(seed)
    for _ in range(100):
        pattern = random_pattern(rng)
        compiled = compile_schema({"pattern": pattern})
        for text in filter(None, STRINGS):
            accepted = not violation_in(compiled.validator(), [spelled(rng, text).encode()])
            assert accepted == bool(re.search(pattern, text, re.ASCII)), (pattern, text)
