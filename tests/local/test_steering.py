"""Steering, with a vocabulary of single bytes and models that follow a script."""

import json

import numpy as np
import pytest
from jsonschema import validate
from tokenizers import Tokenizer, decoders, models

from groundwire.errors import TruncationError
from groundwire.models.embedded.steering import Steering
from groundwire.models.embedded.vocabulary import Vocabulary
from groundwire.runtime.events import listening
from groundwire.validator import compile_schema

SOURCE = "The Île de Ré bridge is 2.9 km long, 东京 is far."
TEXT, QUOTE = {"type": "string"}, {"type": "string", "x-quote": True}


def byte_vocabulary():
    tokenizer = Tokenizer(models.BPE({f"<0x{n:02X}>": n for n in range(256)}, []))
    tokenizer.decoder = decoders.ByteFallback()
    return Vocabulary(tokenizer)


def record(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def steer(schema, prefer, budget=4096, prompt=b"go", sources=(SOURCE,)):
    """`prefer` scores each byte, given the reply so far. Gives the reply, warnings and passes."""
    passes, events = [], []

    def predict(tokens, count):
        passes.append(count)
        ends = range(len(tokens) - count + 1, len(tokens) + 1)
        return np.stack([prefer(bytes(tokens[len(prompt) : end])) for end in ends])

    validator = compile_schema(schema).validator(sources, strict=True)
    steering = Steering(validator, byte_vocabulary(), budget, sources)
    with listening(events.append):
        reply = bytes(steering.write(list(prompt), predict))
    return reply, " ".join(event["message"] for event in events), len(passes)


def wanting(script, then=b'"]},'):
    """Wants the script's next byte while the reply follows it, and otherwise to be done."""

    def prefer(reply):
        scores = np.zeros(256)
        scores[list(then)] = np.arange(len(then), 0, -1.0)
        if script.startswith(reply) and script != reply:
            scores[script[len(reply)]] = 99
        return scores

    return prefer


def test_a_valid_reply_is_left_as_the_model_wants_it():
    script = '{"said": "a \\"b\\"  c\\\\", "quote": "Île de Ré bridge"}'.encode()
    assert steer(record(said=TEXT, quote=QUOTE), wanting(script))[:2] == (script, "")


def test_a_quote_cannot_leave_its_source():
    reply, warned, _ = steer(record(quote=QUOTE), wanting(b'{"quote": "bridge is 7 km long"}'))
    assert (json.loads(reply)["quote"].strip(), warned) == ("bridge is", "")


TALL, LIT = 'The "Île" light is 1,041.5 m tall.', "It was lit in 1887."
BUILT = "Dr. Venn built it of iron and glass."


@pytest.mark.parametrize(
    ("value", "limits", "quote"),
    [
        (1041.5, {}, TALL),
        ("venn", {}, BUILT),
        (["glass", "iron"], {}, BUILT),
        (12, {}, "The pier has 12 posts."),
        (41.5, {}, LIT),
        ("Ven", {}, LIT),
        (True, {}, LIT),
        ("Île", {"pattern": "^It"}, LIT),
    ],
)
def test_a_value_that_a_source_states_picks_its_own_quote(value, limits, quote):
    sources = [f"{TALL} {LIT} {BUILT}", "The pier has 12\nposts. Its iron and glass are new."]
    script = json.dumps({"value": value, "quote": LIT}, ensure_ascii=False).encode()
    schema = record(quote=QUOTE | limits, value={})
    reply, warned, _ = steer(schema, wanting(script, then=b"}"), sources=sources)
    assert (json.loads(reply), warned) == ({"value": value, "quote": quote}, "")


@pytest.mark.parametrize(
    ("value", "meant", "decoy"),
    [
        (3, "It has three floors.", "It opened on 3 May."),
        (2, "It has a pair of runways.", "The hall covers 900 m2."),
        (-5, "The low is \N{MINUS SIGN}5 degrees.", "The town has 5 schools."),
        ("US", "It is an American firm.", "Contact us for more."),
        ("北京", "中国的首都是北京。", "图片来源：北京，某年摄。"),
        ("Oslo", "It is in Norway's capital.", "\n- Old Bergen is a branch\n- Oslo"),
    ],
)
def test_a_look_alike_does_not_take_the_quote(value, meant, decoy):
    script = json.dumps({"value": value, "quote": meant}, ensure_ascii=False).encode()
    schema = record(quote=QUOTE, value={})
    reply, _, _ = steer(schema, wanting(script, then=b"}"), sources=[f"{meant} {decoy}"])
    assert json.loads(reply)["quote"] == meant


def test_text_from_the_prompt_takes_few_passes():
    script = json.dumps({"quote": SOURCE}, ensure_ascii=False).encode()
    prompt = b'{"quote": <quote>} ' + SOURCE.encode()
    reply, _, passes = steer(record(quote=QUOTE), wanting(script), prompt=prompt)
    assert reply == script
    assert passes < len(script) / 4


def test_a_model_cannot_idle_in_whitespace():
    reply, warned, _ = steer(record(a=TEXT), wanting(b"", then=b'\n\t"} :'))
    assert (json.loads(reply), warned) == ({"a": ""}, "")
    assert len(reply) < 15


@pytest.mark.parametrize("seed", range(25))
def test_any_model_ends_validly_within_any_budget(seed):
    schema = record(
        name={"type": "string", "minLength": 2},
        year={"type": "integer", "minimum": 1900, "maximum": 2000},
        use={"enum": ["radio", "homes"]},
        quotes={"type": "array", "items": QUOTE, "minItems": 1},
    )
    noise, budget = np.random.default_rng(seed), 70 + 5 * seed
    reply, _, _ = steer(schema, lambda _: noise.random(256), budget)
    validate(json.loads(reply), schema)
    compile_schema(schema).validator([SOURCE]).feed(reply)
    assert len(reply) <= budget


@pytest.mark.parametrize(
    ("field", "runaway"),
    [
        (TEXT, b'"' + b"and so on, " * 300),
        (TEXT, b'"' + " ".join(map(str, range(1000))).encode()),
        ({"type": "array"}, b"[" + b'{"name": "the same"}, ' * 40),
        ({"type": "array"}, json.dumps(list(range(900))).encode()),
        ({"type": "number"}, b"1" * 200),
    ],
    ids=["looping text", "long text", "looping list", "long list", "number"],
)
def test_a_runaway_is_cut_short_with_a_warning(field, runaway):
    reply, warned, _ = steer(record(a=field), wanting(b'{"a": ' + runaway))
    validate(json.loads(reply), record(a=field))
    assert len(reply) < len(runaway) * 0.6
    assert "cut short" in warned


def test_short_items_may_repeat():
    script = json.dumps({"a": [0, 0, 0, 0, "yes", "yes", "yes", "yes"]}).encode()
    assert steer(record(a={"type": "array"}), wanting(script))[:2] == (script, "")


def test_a_long_text_leaves_room_for_the_models_own_values():
    story = b'{"story": "' + " ".join(map(str, range(99))).encode()

    def prefer(reply):
        written, closed, _ = reply[11:].partition(b'"')
        return wanting(reply[:11] + written + b'", "n": 42}' if closed else story)(reply)

    reply, warned, _ = steer(record(story=TEXT, n={"type": "integer"}), prefer, budget=80)
    assert json.loads(reply)["n"] == 42
    assert "cut short" in warned
    assert "filler" not in warned


def test_filler_is_named_in_the_warning():
    schema = record(a=TEXT, n={"type": "integer"})
    reply, warned, _ = steer(schema, wanting(b'{"a":"abcdefgh","n":42}'), budget=18)
    assert reply == b'{"a":"abcd","n":0}'
    assert 'filler that only satisfies the schema: ","n":0}' in warned


def test_a_budget_that_no_reply_fits_is_an_error():
    with pytest.raises(TruncationError, match="Raise max_tokens"):
        steer(record(a_rather_long_key=TEXT), wanting(b""), budget=16)
