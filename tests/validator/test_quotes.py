"""Strings that must come from a source."""

import json
import random
from unicodedata import normalize

import pytest

from groundwire.validator import Reply, Violation, compile_schema
from groundwire.validator.sources import Sources
from tests.validator.support import marked, random_chunks, seeds, spelled, verdict, violation_in

QUOTE = {"type": "string", "x-quote": True}
SOURCES = [
    "The tower is old.",
    "  The Tower\n  is 634 metres — “very” tall… C:\\Straße ends",
    "东京晴空塔\n高 634 米，是最高的塔。",
    "Yes.",
    "An inter\xadnational\u200b mast",
    "It is the \u200eCafe\u0301\u200f of Dvořák, in \u2067Ireland\u2069 at 51.78, -5; 서울특별시",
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
        ("Ireland", 5, "Ireland"),
        ("51.78", 5, "51.78"),
        ("-5", 5, "-5"),
        ("东京", 2, "东京"),
        ("the Café of", 5, "the \u200eCafe\u0301\u200f of"),
        ("of Dvor\u030ca\u0301k, in", 5, "of Dvořák, in"),
        ("\u202bin Ire\u200dland\ufe0f at\u202c", 5, "in \u2067Ireland\u2069 at"),
        ("\u1109\u1165\u110b\u116e\u11af특별시", 5, "서울특별시"),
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
        '"towe‸"',
        '"34‸"',
        '"is‸"',
        '"The‸"',
        '"is the‸"',
        '"最‸"',
        '"...‸"',
        '"78‸"',
        '"51‸"',
        '"5‸"',
        '"          ‸"',
        '"of Dvor‸ak"',
    ],
)
def test_an_invented_or_trifling_quote_dies_at_its_first_hopeless_byte(document):
    data, offset = marked(document)
    violation = verdict(QUOTE, data, SOURCES)
    assert (violation.offset, violation.kind) == (offset, "quote")


def test_long_sources_are_indexed_and_give_the_places_that_a_scan_does():
    scanned, indexed = Sources(SOURCES), Sources([*SOURCES, "z" * 20_000])
    for start in range(1, len(scanned.text) - 1):
        if needle := scanned.text[start : start + 3].partition("\0")[0].strip():
            assert list(scanned.at_word_starts(needle)) == sorted(indexed.at_word_starts(needle))
    found = quoted(QUOTE, '"tower is 634 metres"', [*SOURCES, "z" * 20_000])
    assert found == [("", 1, "Tower\n  is 634 metres")]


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


def test_a_quote_is_placed_where_it_is_whole():
    sources = ["It costs 125 euros a day.", "Or 1.25 euros a day.", "Fine (25 euros a day)."]
    assert quoted(QUOTE, '"25 euros a day"', sources) == [("", 2, "25 euros a day")]
    assert quoted(QUOTE, '"25 euros a day"', sources[:1]) == [("", 0, "25 euros a day")]


def test_a_steered_quote_may_copy_invisible_characters_but_not_idle_in_them():
    assert verdict(QUOTE, '"the \u200eCafé\u200f of"', SOURCES, strict=True) is None
    assert verdict(QUOTE, '"the' + "\u200e" * 9, SOURCES, strict=True).kind == "quote"


@pytest.mark.parametrize("seed", seeds(8))
def test_a_reply_takes_just_the_quotes_that_its_sources_hold_however_it_is_cut(seed):
    rng, compiled, taken = random.Random(seed), compile_schema({"additionalProperties": QUOTE}), 0
    letters = [*"aaabbeeEA  \n1.`'é日", "e\u0301", "\u200e"]
    for _ in range(400):
        sources = ["".join(rng.choices(letters, k=60)) for _ in range(3)]
        start = rng.randrange(50)
        piece = rng.choice(sources)[start : start + rng.randrange(20)]
        piece = normalize(rng.choice(["NFC", "NFD"]), piece + rng.choice(["", *letters[:9]]))
        data = b"Here: " + json.dumps({"q": piece}, ensure_ascii=rng.random() < 0.2).encode()
        whole, cut = Reply(compiled, sources), Reply(compiled, sources)
        violation = violation_in(whole, [data])
        assert str(violation) == str(violation_in(cut, random_chunks(rng, data)))
        assert (violation is None) == Sources(sources).holds(piece), (sources, piece)
        assert whole.quotes == cut.quotes
        taken += violation is None
    assert 40 < taken < 360


def test_any_long_enough_piece_of_a_source_is_found():
    rng, compiled = random.Random(0), compile_schema(QUOTE)
    for _ in range(300):
        sources = ["".join(rng.choices('aAb  \n\\"’—…ßİé日本😀\x01\u0301', k=40)) for _ in range(2)]
        start = rng.randrange(15)
        piece = rng.choice(sources)[start : start + 25]
        validator = compiled.validator(sources)
        assert violation_in(validator, random_chunks(rng, spelled(rng, piece).encode())) is None
        (quote,) = validator.quotes
        assert sources[quote.source][quote.start : quote.end].strip(" \n\x01") == piece.strip(
            " \n\x01"
        )


@pytest.mark.parametrize(
    "sources",
    [SOURCES, ["ab ab abc"], ["a", "ab", "b c"], ["日本 語x y"], ["é\u200e 한글 12", "is"]],
)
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
