"""Each document must die at the byte after its ‸, however it is cut."""

import pytest

from tests.validator.support import marked, verdict

PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer", "minimum": 0}},
    "required": ["name"],
    "additionalProperties": False,
}
PETS = {
    "oneOf": [
        {"properties": {"kind": {"const": "cat"}, "size": {"type": "integer"}}},
        {"properties": {"kind": {"const": "cow"}, "size": {"type": "string"}}},
    ]
}
TREE = {"type": "array", "items": {"$ref": "#"}}
MARK = "‸".encode()

CASES = [
    (True, "[1,‸]", "syntax", "/1"),
    (True, '{"a":1,‸}', "syntax", ""),
    (True, '{"a" ‸1}', "syntax", "/a"),
    (True, "[1 ‸2]", "syntax", ""),
    (True, "0‸1", "syntax", ""),
    (True, "1.‸e", "syntax", ""),
    (True, "-‸Infinity", "syntax", ""),
    (True, "‸NaN", "syntax", ""),
    (True, "nu‸x", "syntax", ""),
    (True, "{} ‸x", "syntax", ""),
    (True, '"a‸\n"', "syntax", ""),
    (True, '"\\‸x"', "syntax", ""),
    (True, '"\\u00‸g0"', "syntax", ""),
    (True, '"\\ud‸c00"', "encoding", ""),
    (True, '"\\ud83d‸"', "encoding", ""),
    (True, '"\\ud83d\\u‸0041"', "encoding", ""),
    (True, b'"' + MARK + b'\xc0\x80"', "encoding", ""),
    (True, b'"\xe0' + MARK + b'\x80\x80"', "encoding", ""),
    (True, b'"\xed' + MARK + b'\xa0\x80"', "encoding", ""),
    (True, b'"\xf4' + MARK + b'\x90\x80\x80"', "encoding", ""),
    (True, b'"\xe6\x97' + MARK + b'"', "encoding", ""),
    (True, '{"a":1,"\\u0061‸":2}', "duplicate", ""),
    (True, '{"a/~":[0,‸', "incomplete", "/a~1~0/1"),
    (True, "‸", "incomplete", ""),
    (True, "1e‸", "incomplete", ""),
    (PERSON, "‸[]", "type", ""),
    (PERSON, '{"age":‸"3"}', "type", "/age"),
    (PERSON, '{"age":1.5‸}', "type", "/age"),
    (PERSON, '{"age":-1‸}', "bound", "/age"),
    (PERSON, '{"na‸ive":1}', "key", ""),
    (PERSON, '{"nam‸":1}', "key", ""),
    (PERSON, '{"age":1,"‸age":2}', "key", ""),
    (PERSON, '{"age":1‸}', "required", ""),
    (PERSON, '{"age":1,"name":""‸,', "key", ""),
    (PETS, '{"kind":"c‸ub"}', "enum", "/kind"),
    (PETS, '{"size":1,"kind":"c‸ow"}', "enum", "/kind"),
    (PETS, '{"kind":"cow","size":‸1}', "type", "/size"),
    (PETS, "{‸}", "oneOf", ""),
    (TREE, "[[],[[‸0]]]", "type", "/1/0/0"),
    ({"enum": ["é"]}, b'"\xc3' + MARK + b'\xa8"', "enum", ""),
    ({"enum": ["é"]}, '"‸日"', "enum", ""),
    ({"enum": ["é"]}, '"\\u0‸1"', "enum", ""),
    ({"enum": [12, 30]}, "1‸3", "enum", ""),
    ({"enum": [12, 30]}, "‸-12", "enum", ""),
    ({"enum": [12, 30]}, "120‸ ", "enum", ""),
    ({"enum": [True]}, "‸false", "type", ""),
    ({"const": {"a": [1, 2]}}, '{"a":[1‸]}', "count", "/a"),
    ({"maxLength": 2}, '"日😀‸語"', "length", ""),
    ({"maxLength": 1}, '"\\ud83d\\ude00‸\\n"', "length", ""),
    ({"minLength": 2}, '"日‸"', "length", ""),
    ({"enum": ["ab", "cde"], "maxLength": 2}, '"‸cde"', "enum", ""),
    ({"allOf": [{"enum": ["a", "b"]}, {"enum": ["b", "c"]}]}, '"‸a"', "enum", ""),
    ({"pattern": r"^\d{2}-[A-Z]+$"}, '"12-A‸b"', "pattern", ""),
    ({"pattern": "^[a-z]+$"}, '"a‸é"', "pattern", ""),
    ({"pattern": "^a$"}, '"a‸\\n"', "pattern", ""),
    ({"pattern": "x"}, '"abc‸"', "pattern", ""),
    ({"pattern": "^(?=.*1)[a-z1]+$"}, '"ab‸"', "pattern", ""),
    ({"pattern": "^(?=.*1)[a-z1]+$"}, '"a‸B1"', "pattern", ""),
    ({"maxItems": 2}, "[1,2‸,3]", "count", ""),
    ({"maxItems": 0}, "[ ‸1]", "count", ""),
    ({"prefixItems": [True], "items": False}, "[1‸,2]", "count", ""),
    ({"uniqueItems": True}, '[{"a":1},2,{"a":1.0‸},3]', "unique", "/2"),
    ({"contains": {"const": 1}}, "[2‸]", "contains", ""),
    ({"maxProperties": 1}, '{"a":1‸,"b":2}', "count", ""),
    ({"maxProperties": 1, "required": ["a"]}, '{"‸b":2}', "key", ""),
    ({"propertyNames": {"maxLength": 2}}, '{"ab‸c":1}', "key", ""),
    ({"patternProperties": {"^x": True}, "additionalProperties": False}, '{"‸y":1}', "key", ""),
    ({"properties": {"a": False}}, '{"ab":1,"a‸":1}', "key", ""),
    ({"properties": {"a": False}, "required": ["a"]}, "‸{}", "type", ""),
    ({"dependentRequired": {"a": ["b"]}}, '{"a":1‸}', "required", ""),
    ({"if": {"type": "array"}, "then": {"maxItems": 1}, "else": False}, "[1‸,", "count", ""),
    ({"not": {"required": ["a"]}}, '{"a":1‸}', "not", ""),
    ({"unevaluatedProperties": False}, '{"a":1‸}', "unevaluated", ""),
]


@pytest.mark.parametrize(("schema", "document", "kind", "path"), CASES)
def test_a_document_dies_at_its_first_hopeless_byte(schema, document, kind, path):
    data, offset = marked(document)
    violation = verdict(schema, data)
    assert (violation.offset, violation.kind, violation.path) == (offset, kind, path)


@pytest.mark.parametrize(
    ("schema", "document", "expected"),
    [
        (PERSON, '{"age":"3"}', "an integer that is at least 0"),
        (PERSON, '{"x":1}', 'one of the keys "name", "age"'),
        (PERSON, "{}", 'the key "name"'),
        (PETS, '{"kind":"cab"}', 'one of "cat", "cow"'),
        ({"anyOf": [PERSON, {"type": "null"}]}, "3", 'an object with "name" or null'),
        ({"maxLength": 1}, '"ab"', "a string of at most 1 character"),
        ({"not": {"const": "a"}}, '"a"', 'anything but "a"'),
    ],
)
def test_what_is_expected_can_be_acted_on(schema, document, expected):
    assert verdict(schema, document).expected == expected


def test_a_long_enum_is_named_by_the_values_nearest_to_what_was_written():
    expected = verdict({"enum": [f"depot-{n}" for n in range(5000)]}, '"depot-432x"').expected
    assert '"depot-4329"' in expected
    assert len(expected) < 600


@pytest.mark.parametrize(
    ("schema", "document"),
    [
        ({"type": "integer"}, "1.5e1"),
        ({"maximum": 10}, "999e-2"),
        ({"enum": [12]}, "0.0120E+3"),
        ({"enum": [0]}, "-0.0"),
        ({"enum": [0.3]}, "0.29999999999999999"),
        ({"multipleOf": 0.01}, "19.99"),
        (PERSON, '{"\\u0061ge":1,"n\\u0061me":"\\ud83d\\uDE00\\/"}'),
    ],
)
def test_an_unusual_spelling_is_not_stopped(schema, document):
    assert verdict(schema, document) is None
