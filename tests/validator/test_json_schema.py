"""Drafts, references, formats, and schemas that cannot be enforced."""

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from groundwire.validator import SchemaError, compile_schema
from tests.validator.support import verdict, violation_in

DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
DRAFT_2019 = {"$schema": "https://json-schema.org/draft/2019-09/schema"}
WHOLE = {"type": "integer"}
LIST = {
    "$id": "list",
    "items": {"$dynamicRef": "#item"},
    "$defs": {"x": {"$dynamicAnchor": "item"}},
}
NEST = {"$id": "nest", "$recursiveAnchor": True, "items": {"$recursiveRef": "#"}}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (DRAFT_4 | {"maximum": 3, "exclusiveMaximum": True}, "2.9", "3"),
        (DRAFT_4 | WHOLE, "1", "1.0"),
        (
            DRAFT_4 | {"items": {"$ref": "#n"}, "definitions": {"a": WHOLE | {"id": "#n"}}},
            "[1]",
            "[[]]",
        ),
        (DRAFT_7 | {"items": [WHOLE], "additionalItems": False}, "[1]", "[1,2]"),
        (DRAFT_7 | {"dependencies": {"a": ["b"], "c": False}}, '{"a":1,"b":1}', '{"c":1}'),
        (
            DRAFT_7 | {"$ref": "#/definitions/n", "maximum": 0, "definitions": {"n": WHOLE}},
            "5",
            "[]",
        ),
        ({"$ref": "#/$defs/n", "maximum": 0, "$defs": {"n": WHOLE}}, "0", "5"),
        ({"$ref": "#/$defs/a~1b%25", "$defs": {"a/b%": WHOLE}}, "0", "[]"),
        ({"$ref": "inner#n", "$defs": {"a": WHOLE | {"$id": "inner", "$anchor": "n"}}}, "0", "[]"),
        (
            {"$ref": "list", "$defs": {"a": LIST, "b": WHOLE | {"$dynamicAnchor": "item"}}},
            "[1]",
            "[[]]",
        ),
        (
            DRAFT_2019
            | {"$recursiveAnchor": True, "$ref": "nest", "maxItems": 1, "$defs": {"a": NEST}},
            "[[1]]",
            "[[1,2]]",
        ),
        ({"pattern": r"^\d\w$"}, '"1a"', '"٣é"'),
        ({"pattern": r"^\p{Letter}[\s-.]\u{1F600}$"}, '"é-😀"', '"1-😀"'),
        ({"pattern": "^/{i}[^]$"}, '"/{i}\\n"', '"/a"'),
        ({"pattern": "^(a{1,900}b){1,900}$"}, '"aabab"', '"' + "a" * 901 + 'b"'),
    ],
)
def test_keywords_mean_what_their_draft_says(schema, good, bad):
    assert verdict(schema, good) is None
    assert verdict(schema, bad) is not None


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"$ref": "https://example.com/a.json"}, "never fetched"),
        ({"items": {"$ref": "#/$defs/gone"}}, "#/items has a .ref that leads nowhere"),
        ({"anyOf": [{"$ref": "#"}]}, "leads back to itself"),
        ({"dependentSchemas": {"a": {"$ref": "#"}}}, "leads back to itself"),
        ({"type": "text"}, "unknown type 'text'"),
        (
            {"properties": {"a": {"required": True}}},
            "#/properties/a needs a list of strings for required",
        ),
        ({"properties": {"a": "string"}}, "must be an object or a boolean"),
        ({"minLength": -1}, "minLength"),
        ({"maximum": "3"}, "a number for maximum"),
        ({"minimum": True}, "a number for minimum"),
        ({"patternProperties": {1: {}}}, "keys in a JSON Schema are strings"),
        ({"x-quote": True, "items": {"type": "string"}}, "strings only"),
        ({"multipleOf": 0}, "multipleOf"),
        ({"enum": [{1}]}, "JSON values for enum"),
        ({"pattern": "("}, "pattern '\\('"),
        ({"pattern": r"(a{9999}){9999}\1"}, "repeats more than"),
        ({"type": "array", "x-quote": True}, "x-quote"),
        ({"$schema": "http://json-schema.org/draft-03/schema#"}, "draft 4 or later"),
        ('{"type": "object"}', "a type or a JSON Schema"),
        (type("Opaque", (), {}), "cannot be used as a schema"),
    ],
)
def test_what_cannot_be_enforced_is_named(schema, message):
    with pytest.raises(SchemaError, match=message):
        compile_schema(schema)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date", "2000-02-29", "1900-02-29"),
        ("date-time", "2024-12-31T23:59:59.5+01:00", "2024-12-31T23:59:59"),
        ("time", "08:30:00Z", "24:00:00Z"),
        ("duration", "P1Y2DT3S", "P1H"),
        ("email", "a.b+c@example.com", "a..b@example.com"),
        ("hostname", "a-b.example", "-a.example"),
        ("ipv4", "10.0.0.255", "10.0.0.256"),
        ("ipv6", "fe80::1:10.0.0.1", "1::2::3"),
        ("uri", "https://example.com/a%20b?c#d", "example.com"),
        ("uuid", "12345678-abcd-ABCD-1234-123456789abc", "12345678"),
    ],
)
def test_format_is_an_annotation_unless_asked_for(name, good, bad):
    def kind(text, **options):
        validator = compile_schema({"format": name}, **options).validator()
        violation = violation_in(validator, [f'"{text}"'.encode()])
        return violation and violation.kind

    assert [kind(bad), kind(good, formats=True), kind(bad, formats=True)] == [None, None, "format"]


def test_a_keyword_of_another_draft_is_not_ignored_in_silence():
    with pytest.warns(UserWarning, match="const is ignored"):
        assert verdict(DRAFT_4 | {"const": 1}, "2") is None


def test_changing_a_schema_does_not_change_what_was_compiled():
    schema = {"items": {"type": "integer"}}
    compiled = compile_schema(schema)
    schema["items"]["type"] = "string"
    assert compiled.json_schema == {"items": {"type": "integer"}}
    assert verdict(compiled, "[1]", strict=True) is None


def test_chained_unions_do_not_multiply():
    chain = {"0": {"type": "object"}}
    for n in range(1, 31):
        below = {"$ref": f"#/$defs/{n - 1}"}
        chain[str(n)] = {"anyOf": [below | {"required": [key]} for key in ("a", f"b{n}")]}
    compiled = compile_schema({"$ref": "#/$defs/30", "$defs": chain})
    assert violation_in(compiled.validator(), [b'{"a":1}']) is None
    assert violation_in(compiled.validator(), [b'{"b30":1}']) is not None


def test_an_unknown_format_cannot_be_asked_for():
    with pytest.raises(SchemaError, match="postcode"):
        compile_schema({"format": "postcode"}, formats=True)


class Node(BaseModel):
    size: int
    next: "Node | None" = None


def test_a_compiled_schema_keeps_its_references_draft_and_leniency_inside_another():
    old = compile_schema(DRAFT_4 | {"type": ["array", "integer"], "items": {"$ref": "#"}})
    outer = {"type": "object", "properties": {"node": compile_schema(Node), "old": old}}
    lax = '{"node":{"size":"1","next":{"size":2}},"old":[[1]]}'
    assert verdict(outer, lax) is None
    assert verdict(outer, lax, strict=True).path == "/node/size"
    assert verdict(outer, '{"old":[[1.0]]}').path == "/old/0/0"
    shown = Draft202012Validator(compile_schema({"items": compile_schema(Node)}).json_schema)
    assert shown.is_valid([{"size": 1, "next": {"size": 2}}])
    assert not shown.is_valid([{"size": 1, "next": {}}])
