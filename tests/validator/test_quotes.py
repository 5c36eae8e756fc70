"""Strings that must come from a source."""

import json
import random

import pytest

from groundwire.validator import Violation, compile_schema
from tests.validator.support import marked, random_chunks, seeds, spelled, verdict, violation_in

QUOTE = {"type": "string", "x-quote": True}
SOURCES = [
    "The tower is old.",
    "  The Tower\n  is 634 metres — “very” tall… C:\\Straße ends",
    "东京晴空塔\n高 634 米，是最高的塔。",
    "Yes.",
    "An inter\xadnational\u200b mast",
]


def quoted(schema, document, sources=SOURCES):
    assert verdict(schema, document, sources) is None
    validator = compile_schema(schema).validator(sources)
    validator.feed(document.encode())
    return [(q.path, q.source, sources[q.source][q.start : q.end]) for q in validator.quotes]


@pytest.mark.parametrize(
    ("quote", "source", "text"),
    [
        ("The tower is", 0, "The tower is"),
        (" the TOWER is  634 ", 1, "The Tower\n  is 634"),
        ('metres - "very" tall...', 1, "metres — “very” tall…"),
        ("c:\\STRASSE", 1, "C:\\Straße"),
        ("晴空塔高634米", 2, "晴空塔\n高 634 米"),
        ("最高的塔", 2, "最高的塔"),
        ("米,是最高的塔.", 2, "米，是最高的塔。"),
        ("international mast", 4, "inter\xadnational\u200b mast"),
        ("inter\xadnational", 4, "inter\xadnational"),
        ("yes.", 3, "Yes."),
    ],
)
@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_a_quote_is_placed_in_its_sources_own_text(quote, source, text, ensure_ascii):
    assert quoted(QUOTE, json.dumps(quote, ensure_ascii=ensure_ascii)) == [("", source, text)]


@pytest.mark.parametrize(
    "document",
    [
        '"The tower is ‸700 metres"',
        '"tower is old. ‸The Tower"',
        '"The tower‸is old"',
        '"东京晴空塔‸矮"',
        '"东京晴空塔\\u9‸000"',
        '"tower‸"',
        '"最高的‸"',
        '"Yes‸"',
        '"          ‸"',
    ],
)
def test_an_invented_or_trifling_quote_dies_at_its_first_hopeless_byte(document):
    data, offset = marked(document)
    violation = verdict(QUOTE, data, SOURCES)
    assert (violation.offset, violation.kind) == (offset, "quote")


def test_the_model_is_told_how_the_source_goes_on():
    assert 'goes on "34 metres' in verdict(QUOTE, '"tower is 600"', SOURCES).expected


def test_without_sources_a_quote_cannot_begin():
    assert verdict(QUOTE, '"Yes."').offset == 0


def test_quotes_are_those_of_the_surviving_branch_in_document_order():
    def branch(tag, quoted_key):
        return {"properties": {quoted_key: {"items": QUOTE}, "tag": {"const": tag}, "z": QUOTE}}

    schema = {"items": {"anyOf": [branch(1, "a"), branch(2, "b")]}}
    item = '{"z":"Yes.","a":["tower is old"],"b":["634 metres"],"tag":%d}'
    assert [(path, text) for path, _, text in quoted(schema, f"[{item % 2},{item % 1}]")] == [
        ("/0/z", "Yes."),
        ("/0/b/0", "634 metres"),
        ("/1/z", "Yes."),
        ("/1/a/0", "tower is old"),
    ]


def test_a_string_that_need_not_be_a_quote_is_reported_only_if_it_is_one():
    schema = {"items": {"anyOf": [{"type": "string"}, QUOTE]}}
    assert quoted(schema, '["tower is new","tower is old"]') == [("/1", 0, "tower is old")]


def test_finished_quotes_can_be_read_in_mid_stream_and_are_not_shared_with_copies():
    validator = compile_schema({"items": {"items": QUOTE}}).validator(SOURCES)
    validator.feed(b'[["Yes."],["634 metres","The tow')
    twin = validator.copy()
    twin.feed(b'er is old"')
    assert [quote.path for quote in validator.quotes] == ["/0/0", "/1/0"]
    assert [quote.path for quote in twin.quotes] == ["/0/0", "/1/0", "/1/1"]


def test_any_long_enough_piece_of_a_source_is_found():
    rng, compiled = random.Random(0), compile_schema(QUOTE)
    for _ in range(300):
        sources = ["".join(rng.choices('aAb  \n\\"’—…ßİé日本😀\x01', k=40)) for _ in range(2)]
        start = rng.randrange(15)
        piece = rng.choice(sources)[start : start + 25]
        validator = compiled.validator(sources)
        assert violation_in(validator, random_chunks(rng, spelled(rng, piece).encode())) is None
        (quote,) = validator.quotes
        assert sources[quote.source][quote.start : quote.end] == piece.strip()


@pytest.mark.parametrize("sources", [SOURCES, ["ab ab abc"], ["a", "ab", "b c"], ["日本 語x y"]])
@pytest.mark.parametrize("seed", seeds(4))
def test_a_steered_quote_is_never_stuck(sources, seed):
    rng, compiled = random.Random(seed), compile_schema(QUOTE)
    alphabet = sorted(set("".join(sources).encode()) | set(b' "\\n'))
    for _ in range(10):
        validator = compiled.validator(sources, strict=True)
        while not validator.done:
            assert validator.completion() is not None
            for byte in rng.sample(alphabet, len(alphabet)) + list(validator.completion()[:1]):
                attempt = validator.copy()
                try:
                    attempt.feed(bytes([byte]))
                except Violation:
                    continue
                validator = attempt
                break
        assert len(validator.quotes) == 1
