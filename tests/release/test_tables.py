"""Tables of 593fc69 open with their answers and corrections. Never write their data again."""

import json
import shutil
from pathlib import Path

import pytest

from groundwire import evaluate, fill_table
from groundwire.tables.requests import digest_of
from tests.release.scene import DATA, FOUNDING, TEMPLATE, know_firms
from tests.standins.world import answer
from tests.tables.office import Office


@pytest.fixture(autouse=True)
def stored(isolated):
    shutil.copytree(DATA / "593fc69" / "tables", ".", dirs_exist_ok=True)


def test_batch_progress(world):
    know_firms(world)
    filled = fill_table("firms.csv", TEMPLATE, FOUNDING, output="founded.jsonl", **world.settings())
    assert (filled.resumed, world.search.queries) == (3, ["When was Firm3 founded?"])
    assert [row["year"] for row in filled.rows] == [1900, None, 1902, 1903]
    assert filled.marks == [{}, {"year": "missing"}, {}, {}]


def test_eval_progress(world):
    # Only the stand-ins' ports differ from the run that wrote it.
    header, rest = Path("eval.progress").read_text().split("\n", 1)
    header = json.loads(header)
    header["job"] |= {"base_url": world.chat.url, "search_url": world.search.url}
    Path("eval.progress").write_text(f"{json.dumps(header)}\n{rest}")
    know_firms(world)
    report = evaluate("questions.csv", FOUNDING, progress_file="eval.progress", **world.settings())
    assert (report.resumed, len(world.search.queries), report.accuracy.count) == (3, 1, 3)


@pytest.mark.parametrize("output", ["deals.xlsx", "deals.csv"])
def test_a_corrected_table(world, output):
    """The fee was corrected before the release's last run, and the other two cells after it."""
    office = Office(world)
    for _ in range(2):
        filled = office.extract(output)
        assert [(row["party"], str(row["fee"]), row["note"]) for row in filled.rows] == [
            ("Buyer1", "12.25", None),
            ("Somebody", "10.50", None),
            ("Buyer3", "10.50", "Seen"),
        ]
        assert filled.marks == [{"fee": "edited"}, {"party": "edited"}, {"note": "edited"}]
    assert " ".join(name for name in filled.columns if name != "note") == (
        "file party fee signed status sources quotes error reason searched retrieved warnings "
        "edited"
    )
    assert office.asked() == []


@pytest.mark.parametrize("output", ["deals.xlsx", "deals.csv"])
def test_a_correction_follows_a_document_that_was_renamed_since(world, output):
    office = Office(world)
    Path("contracts/1.txt").rename("contracts/9.txt")
    assert [str(row["fee"]) for row in office.extract(output).rows] == ["10.50", "10.50", "12.25"]


def test_a_row_whose_verifier_failed_is_asked_again(world):
    office = Office(world)
    assert "977" in Path("unchecked.csv").read_text("utf-8")
    filled = office.extract("unchecked.csv", verifier="model", context_tokens=4000)
    assert (office.buyers(), filled.rows[1]["fee"]) == (["Buyer2"], "10.50")
    assert filled.marks == [{}] * 3


def test_an_answer_from_shared_documents_stands_while_they_have_its_quote(world):
    Path("histories/2.txt").write_text("Firm2 was founded in 1945.")
    world.replies["answer"] = lambda _: answer({"year": 1945}, "Firm2 was founded in 1945.")
    rows, settings = [{"company": "Firm0"}, {"company": "Firm2"}], world.settings(docs="histories")
    for _ in range(2):
        filled = fill_table(rows, TEMPLATE, FOUNDING, output="shared.csv", **settings)
        assert ([row["year"] for row in filled.rows], len(world.calls())) == ([1900, 1945], 1)


def test_a_row_that_was_answered_from_hidden_text_is_asked_again(world):
    """The release's progress, as it would be had the second contract been this page."""
    office = Office(world)
    page = Path("contracts/2.html")
    page.write_text(
        "<style>.x {display: none}</style><p>The buyer is Buyer2. It was signed on 2031-03-02."
        '<p class="x">The fee is 10.50 euros.<p>The fee is 99 euros.'
    )
    progress, old = Path("deals.csv.progress"), Path("contracts/2.txt")
    text = progress.read_text().replace(digest_of(old), digest_of(page))
    progress.write_text(text.replace(old.name, page.name))
    old.unlink()
    Path("deals.csv").unlink()
    filled = office.extract("deals.csv")
    assert office.buyers() == ["Buyer2"]
    assert filled.results[1].output["fee"]["value"] == "99"
