import pytest

from groundwire.extraction.reader.blanks import blanks_of
from groundwire.extraction.reader.values import items, value_at
from groundwire.extraction.reader.windows import Windows
from groundwire.fields import root_field
from groundwire.verification.evidence import Evidence
from groundwire.verification.mentions import Mention


def source(text):
    return {"url": "", "title": "", "text": text, "score": None}


def whole(text):
    [line] = Evidence([source(text)]).lines
    return Mention(line, 0, len(line.text))


@pytest.mark.parametrize(
    "text, names",
    [
        ("Lorne and Company and Orvane Ltd", ["Lorne and Company", "Orvane Ltd"]),
        ("Orvane Ltd, 2 Mill Lane, Harwick and Ada Lorne", ["Orvane Ltd", "Ada Lorne"]),
        ("Corporation and Ada Lorne", ["Ada Lorne"]),
        ("Ada Lorne, M.D., Ph.D., and Orvane Ltd", ["Ada Lorne, M.D., Ph.D.", "Orvane Ltd"]),
        (
            "Orvane Ltd, whose office is in Harwick, Kent, and Ada Lorne",
            ["Orvane Ltd", "Ada Lorne"],
        ),
    ],
)
def test_a_degree_or_an_address_is_no_item_of_a_list(text, names):
    [blank] = blanks_of(root_field({"items": {"type": "string"}}), "Who signed?")
    assert [name for each in items(blank, whole(text)) if (name := each.text.strip())] == names


@pytest.mark.parametrize(
    "text, value",
    [
        ("New York contract, and is governed by the law of New York", "New York"),
        ("New York, New York", "New York, New York"),
        ("Commonwealth of", None),
    ],
)
def test_a_span_that_runs_on_is_cut_and_one_that_breaks_off_is_dropped(text, value):
    [blank] = blanks_of(root_field({"type": "string"}), "Which law governs?")
    given = value_at(blank, whole(text))
    assert (given and given[0]) == value


def test_a_term_that_the_document_defines_is_no_name():
    text = "Orvane may tell its Staff (as defined below). “Affiliate” means a firm that it owns."
    windows = Windows([source(text)])
    assert list(filter(windows.is_no_name, ["Orvane", "Staff", "Affiliates"])) == [
        "Staff",
        "Affiliates",
    ]
