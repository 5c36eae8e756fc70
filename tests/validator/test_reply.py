"""What models wrap their JSON in."""

import pytest

from groundwire.validator import Reply, Violation, compile_schema
from groundwire.validator.limits import MAX_PREAMBLE_BYTES, MAX_THINKING_BYTES
from tests.validator.support import at_every_cut, marked, violation_in

SCHEMA = compile_schema(
    {
        "type": "object",
        "properties": {"n": {"type": "integer"}, "q": {"x-quote": True}, "more": {"$ref": "#"}},
    }
)
OBJECT = b'{"n": 1, "note": "``` </think> <think> {"}'


def fed(text):
    reply = Reply(SCHEMA)
    reply.feed(text)
    return reply


@pytest.mark.parametrize(
    ("before", "after", "done_at_once"),
    [
        ("", "", True),
        ("\ufeff \n", '\nOr {"n": "x"}', True),
        ("```json\n", "\n```\nAnything else?", True),
        ("```JSON", "```", True),
        ("```\n", " " * 5000, True),
        ("Sure! Here it is:\n\n```json\n", "\n```", True),
        ("<tool_call>\n", "\n</tool_call>", True),
        ('<think>Say {"n": 2} or {"n": x</think>\n', "", True),
        ("<think>" + "long " * 2000 + "</think>The answer:\n```json\n", "", True),
        ('Okay, {"n": 2} would do. No.</think>\n\n', "", True),
        ('It wants {"n": <int>}, so\n```json\n{"n": "x"}\n```\n</think>', "", True),
        ('Here I need to try:\n{"n": "unclosed </think>\n', "", True),
        ("</think>", "", True),
        ('<THINK>{"n": 2}</THINK>', "", True),
        ('The format is {"n": 0}. The answer:\n```json\n', '\n```\n```json\n{"n": 3}', False),
        ('<think>x</think>Take {"n": 0}. So:\n```json\n', "", True),
        ("Fill {name} and {} in: ", " Done.", False),
        ('The form is {"n": ...}, so:\n```json\n', "\n```", False),
    ],
)
def test_wrappers_cost_no_retry(before, after, done_at_once):
    text = before.encode() + OBJECT + after.encode()
    assert at_every_cut(lambda: Reply(SCHEMA), text) is None
    reply = fed(text)
    assert reply.done == done_at_once
    reply.finish()
    assert (reply.done, reply.document, reply.received) == (True, OBJECT, text)


@pytest.mark.parametrize(
    "text",
    [
        '{"n": ‸"',
        '```json\n{"n": ‸"',
        "```json\n‸S",
        "‸[{",
        "{‸'",
        'Sure, here is the JSON:\n{"n": ‸"',
        'Based on the sources, the user profile:\n```json\n{"n": ‸"',
        'Answer:\n{"n": ‸"',
        'Here you go!\n```json\n{"n": ‸"',
        '<think>{}</think>Well, I think {"n": ‸"',
    ],
)
def test_a_fault_in_what_is_surely_the_answer_is_raised_at_once(text):
    data, offset = marked(text)
    with pytest.raises(Violation) as caught:
        fed(data)
    assert caught.value.offset == at_every_cut(lambda: Reply(SCHEMA), data).offset == offset


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('I make it {"n": ‸"x", "more": {"n": 1}}', "type"),
        ('I make it {‸“more”: {"n": 1}}', "syntax"),
        ('I make it {"n": 1‸', "incomplete"),
        ('I make it {"n": 1}</think>No idea.‸', "incomplete"),
        ('<think>{"n": 1}‸', "incomplete"),
        ("The capital is London.‸", "incomplete"),
        ('{"‸', "incomplete"),
    ],
)
def test_a_draft_or_a_part_is_never_taken_for_the_answer(text, kind):
    data, offset = marked(text)
    violation = at_every_cut(lambda: Reply(SCHEMA), data)
    assert (violation.offset, violation.kind) == (offset, kind)


@pytest.mark.parametrize("filler", [b" ", b"`", b"words ", b"{", b"\n"])
def test_an_endless_preamble_is_cut_off(filler):
    violation = violation_in(Reply(SCHEMA), [filler * 50] * 100)
    assert violation.offset == (1 if filler == b"{" else MAX_PREAMBLE_BYTES)


def test_endless_thinking_is_cut_off():
    violation = violation_in(Reply(SCHEMA), [b"<think>"] + [b"hm " * 10_000] * 40)
    assert (violation.kind, violation.offset) == ("limit", MAX_THINKING_BYTES)


def test_an_object_on_trial_stands_once_the_prose_passes_its_limit():
    long = b'{"note": "' + b"a" * 9000 + b'"}'
    reply = fed(b"I make it " + long)
    assert not reply.done
    reply.feed(b" " * MAX_PREAMBLE_BYTES)
    assert (reply.done, reply.document) == (True, long)


def test_a_violation_does_not_pin_the_chunk():
    buffer = bytearray(b"{x")
    with pytest.raises(Violation) as caught:
        Reply(SCHEMA).feed(memoryview(buffer))
    buffer.clear()
    assert caught.value.offset == 1


def test_what_is_settled_survives_a_violation():
    reply = Reply(SCHEMA, ["The tower is tall."])
    assert (reply.settled, reply.document) == (b"", b"")
    reply.feed(b'```json\n{"q": "tower is tall", "more": {"n": 12')
    assert reply.settled == b'{"q": "tower is tall"'
    assert violation_in(reply, [b', "q": "x']).path == "/more/q"
    assert reply.settled == b'{"q": "tower is tall", "more": {"n": 12'
    assert reply.settled_size == len(reply.settled)
    assert reply.document == reply.settled + b', "q": "'
    assert [tuple(quote) for quote in reply.quotes] == [("/q", 0, 4, 17)]


def test_a_reply_says_what_it_would_take_and_stays_as_it_was():
    reply = Reply(compile_schema({"additionalProperties": {"maximum": 200}}))
    assert not reply.would_take(b"{")
    for chunk in (b'Here: {"a"', b": 1", bytearray(b"2")):
        reply.feed(chunk)
    assert reply.would_take(b"3}")
    assert not reply.would_take(b"34}")
    assert violation_in(reply, [b"}"]) is None
    assert reply.document == b'{"a": 12}'


def test_a_reply_is_limited_in_size_as_a_document_is(monkeypatch):
    monkeypatch.setattr("groundwire.validator.machine.MAX_BYTES", 20)
    monkeypatch.setattr("groundwire.validator.reply.MAX_BYTES", 20)
    violation = violation_in(Reply(compile_schema(True)), [b'Here: {"', *[b"aaa"] * 9])
    assert (violation.kind, violation.offset) == ("limit", 26)
