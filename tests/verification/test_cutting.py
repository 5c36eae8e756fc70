from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter

from groundwire import Cited
from groundwire.fields import root_field
from groundwire.verification.cutting import cut, cut_prose


class Tower(BaseModel):
    height_m: Cited[int] = Field(description="To the tip")
    name: str
    use: Literal["radio", "offices"] | None = None


class City(BaseModel):
    towers: list[Tower]
    rivers: Cited[list[str]]
    mayor: str | None = None


def by_path(value, kind=None, question=None):
    schema = kind if isinstance(kind, dict | None) else TypeAdapter(kind).json_schema()
    return {assertion.path: assertion for assertion in cut(value, root_field(schema), question)}


def test_each_leaf_keeps_what_it_answers():
    tower = {"height_m": {"quote": "634 m", "value": 634}, "name": "Skytree", "use": "radio"}
    rivers = {"quote": "the Sumida", "value": ["Sumida"], "url": "u", "page": 2}
    found = by_path({"towers": [tower], "rivers": rivers, "mayor": None}, City, "Tokyo?")
    assert list(found) == [
        "/towers/0/height_m",
        "/towers/0/name",
        "/towers/0/use",
        "/rivers/value/0",
    ]
    height = found["/towers/0/height_m"]
    assert (height.value, height.quote, height.question) == (634, "634 m", "Tokyo?")
    assert (height.fields, height.description) == (("towers", "height m"), "To the tip")
    assert (height.subject, height.siblings) == ("Skytree", (("name", "Skytree"), ("use", "radio")))
    assert found["/towers/0/name"].subject == ""
    assert found["/towers/0/use"].choices == ("radio", "offices")
    assert (found["/rivers/value/0"].fields, found["/rivers/value/0"].quote) == (
        ("rivers",),
        "the Sumida",
    )


def test_nothing_asserts_nothing_but_false_and_zero_do():
    value = {"a": None, "b": [], "c": {}, "d": " ", "e": {"quote": "q", "value": None}}
    assert list(by_path(value | {"f": False, "a/b~": 0})) == ["/f", "/a~1b~0"]


def test_a_quote_field_of_a_json_schema_is_a_hint_and_no_claim():
    schema = {"properties": {"proof": {"type": "string", "x-quote": True}}}
    found = by_path({"proof": "It is 634 m.", "height": 634}, schema)
    assert [(path, each.quote) for path, each in found.items()] == [("/height", "It is 634 m.")]


def test_a_union_lends_the_descriptions_of_the_branch_that_was_taken():
    def branch(kind):
        return {"properties": {"kind": {"const": kind}, "size": {"description": f"Of the {kind}"}}}

    schema = {"oneOf": [branch("cat"), branch("dog")]}
    assert by_path({"kind": "dog", "size": 3}, schema)["/size"].description == "Of the dog"


def test_a_schema_that_refers_to_itself_ends():
    schema = {"anyOf": [{"$ref": "#"}, {"items": {"$ref": "#"}}]}
    assert list(by_path([[1], 2], schema)) == ["/0/0", "/1"]


def test_statements_are_numbered():
    assert [each.path for each in cut_prose(["One.", "Two."], None)] == ["/0", "/1"]
