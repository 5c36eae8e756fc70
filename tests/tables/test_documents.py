"""A row for each file, and a file for each row."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from groundwire import InputError, fill_table
from groundwire.cli import main
from tests.release.scene import FOUNDING, TEMPLATE, flags, know_firms
from tests.standins.chat import failure
from tests.standins.world import verdicts
from tests.tables.office import Deal, contract, read_csv, write_csv


def command(office, *more):
    given = ["--schema", "tests.tables.office:Deal", *flags(office.settings()), *more]
    return CliRunner().invoke(main, ["extract", *given], catch_exceptions=False)


def test_each_file_gets_a_row_and_a_damaged_one_costs_only_its_own(office):
    for number in range(12):  # More in a row than would pass for an outage.
        Path(f"contracts/0{number}.pdf").write_text("Not a PDF")
    ended = command(office, "contracts", "-o", "out.csv")
    assert (ended.exit_code, ended.stdout.splitlines()[0]) == (1, "out.csv: 3 answered, 12 failed")
    rows = read_csv("out.csv")
    assert "00.pdf" in rows[0]["error"]
    assert [(row["file"], row["party"]) for row in rows[12:]] == [
        (f"contracts/{number}.txt", f"Buyer{number}") for number in (1, 2, 3)
    ]
    assert office.buyers() == ["Buyer1", "Buyer2", "Buyer3"]


def test_a_row_that_runs_over_the_budget_fails_alone_and_is_read_under_a_larger_one(office):
    with Path("contracts/2.txt").open("a") as file:
        file.writelines(f"\n\nClause {n} binds the buyer as to fee and date." for n in range(200))
    ended = command(office, "contracts", "-o", "out.csv", "--budget-tokens=1500")
    assert (ended.exit_code, ended.stdout.splitlines()[0]) == (1, "out.csv: 2 answered, 1 failed")
    rows = read_csv("out.csv")
    assert [row["party"] for row in rows] == ["Buyer1", "", "Buyer3"]
    assert "1,500 tokens" in rows[1]["error"]
    assert office.buyers() == ["Buyer1", "Buyer3"]
    assert command(office, "contracts", "-o", "out.csv").exit_code == 0
    assert office.buyers() == ["Buyer2"]


def test_without_an_output_rows_are_printed_and_nothing_is_left_behind(office):
    ended = command(office, "contracts/1.txt", "contracts/[2].txt")
    rows = [json.loads(line) for line in ended.stdout.splitlines()]
    assert (ended.exit_code, [row["party"] for row in rows]) == (0, ["Buyer1", "Buyer2"])
    assert [path.name for path in Path().iterdir()] == ["contracts"]


def test_only_a_file_whose_content_changed_is_read_again(office, monkeypatch):
    office.extract("contracts/out.csv")
    office.asked()
    contract(2, fee="99")
    os.utime("contracts/1.txt", (0, 0))
    monkeypatch.chdir("contracts")
    filled = office.extract("out.csv", paths=".")
    assert office.buyers() == ["Buyer2"]
    assert [(row["file"], row["fee"]) for row in filled.rows] == [
        ("1.txt", "10.50"),
        ("2.txt", "99"),
        ("3.txt", "10.50"),
    ]


@pytest.mark.parametrize("more", [["nowhere"], ["contracts/*.pdf"], ["contracts", "--docs=."]])
def test_wrong_usage_of_extract_asks_nothing(office, more):
    assert (command(office, *more).exit_code, office.asked()) == (2, [])


@pytest.mark.parametrize("docs", ["contracts/{id}.txt", "contracts/{id}.*"])
def test_no_row_sees_the_document_of_another(office, docs):
    rows = [{"id": name} for name in (2, 1, "*", "[13]", "", 9, "../contracts/3")]
    filled = fill_table(rows, "Who buys?", Deal, **office.settings(docs=docs, cache="c.sqlite"))
    assert [row["party"] for row in filled.rows[:2]] == ["Buyer2", "Buyer1"]
    assert filled.statuses == {"answered": 2, "skipped": 5}
    assert office.buyers() == ["Buyer1", "Buyer2"]


@pytest.mark.parametrize("docs", ["contracts/{file}", "{file}"])
def test_a_cell_cannot_name_the_whole_folder(office, docs):
    rows = [{"file": name} for name in (".", "..", "./", "/")]
    assert fill_table(rows, "Who?", Deal, **office.settings(docs=docs)).statuses == {"skipped": 4}


def test_a_dataframe_keeps_its_rows_and_their_places(world):
    know_firms(world)
    frame = pd.DataFrame({"company": ["Firm2", None, "Firm0"], 7: [1.5, float("nan"), 2]})
    frame["seen"] = pd.to_datetime(["2031-03-14T12:00Z", None, None])
    filled = fill_table(frame, TEMPLATE, FOUNDING, output="out.xlsx", **world.settings())
    assert [(row["7"], row["year"]) for row in filled.rows] == [
        (1.5, 1902),
        (None, None),
        (2, 1900),
    ]
    assert list(pd.DataFrame(filled.rows)["status"]) == ["answered", "skipped", "answered"]


@pytest.mark.parametrize(("table", "message"), [([1], "list of dicts"), ([{"a": 1}], "no column")])
def test_rows_in_memory_are_checked(world, table, message):
    with pytest.raises(InputError, match=message):
        fill_table(table, TEMPLATE, **world.settings())


def test_a_placeholder_can_be_optional(world):
    know_firms(world)
    rows = [{"company": "Firm0", "city": "Oslo", "old?": "y"}, {"company": "Firm2", "old?": "n"}]
    rows.append({"company": "Firm3", "city": "Rome"})
    filled = fill_table(rows, "{company} {city?} {old?}", FOUNDING, **world.settings())
    assert sorted(world.search.queries) == ["Firm0 Oslo y", "Firm2 n"]
    assert filled.rows[2]["status"] == "skipped"


def test_a_row_with_its_own_document_is_asked_though_every_optional_cell_is_empty(office):
    rows = [{"file": "1.txt", "hint": ""}, {"file": "", "hint": "Any"}]
    filled = fill_table(
        rows, "Who buys? {hint?}", Deal, docs="contracts/{file?}", **office.settings()
    )
    assert [(row["party"], row["status"]) for row in filled.rows] == [
        ("Buyer1", "answered"),
        (None, "skipped"),
    ]


def test_another_filled_table_is_no_document_unless_it_is_named(office):
    office.extract("contracts/first.csv")
    assert len(office.extract("second.csv").rows) == 3
    assert len(office.extract(None, paths="contracts/first.csv").rows) == 1
    as_a_shell_gives = sorted(Path("contracts").iterdir())
    assert office.extract("contracts/first.csv", paths=as_a_shell_gives).resumed == 3


def test_a_document_that_is_named_is_never_the_output(office):
    Path("fees.csv").write_text("fee\n10\n")
    with pytest.raises(InputError, match="would replace the input"):
        office.extract("fees.csv", paths=["fees.csv", "contracts"], overwrite=True)
    assert Path("fees.csv").read_text() == "fee\n10\n"


def test_a_named_file_of_an_unknown_format_gets_a_failed_row(office):
    Path("contracts/old.pages").write_text("The buyer is Buyer9.")
    ended = command(office, "contracts/1.txt", "contracts/old.pages", "-o", "out.csv")
    assert (ended.exit_code, [row["status"] for row in read_csv("out.csv")]) == (
        1,
        ["answered", "failed"],
    )
    assert "old.pages" in read_csv("out.csv")[1]["error"]
    own = fill_table(
        [{"file": "old.pages"}], "Who?", Deal, **office.settings(docs="contracts/{file}")
    )
    assert own.statuses == {"failed": 1}
    assert office.extract("all.csv").statuses == {"answered": 3}


def test_rows_are_asked_again_when_shared_documents_change_and_only_then(office):
    def fee(folder="contracts"):
        settings = office.settings(docs=folder, output="contracts/out.csv", cache="c.sqlite")
        filled = fill_table([{"buyer": "Buyer1"}], "What does {buyer} pay?", Deal, **settings)
        return filled.rows[0]["fee"], len(office.asked())

    for number in (2, 3):
        Path(f"contracts/{number}.txt").unlink()
    contract(1, fee="30")
    assert [fee(), fee()] == [("30", 1), ("30", 0)]
    contract(1, fee="45")
    assert fee() == ("45", 1)
    shutil.copytree("contracts", "copy", ignore=shutil.ignore_patterns("out.*"))
    assert fee("copy") == ("45", 0)


def test_a_correction_follows_a_rows_own_document_to_its_new_name(office):
    def fill(*files):
        rows = [{"file": file, "topic": topic} for file in files for topic in ("fee", "date")]
        settings = office.settings(docs="contracts/{file}", output="out.csv")
        return [row["fee"] for row in fill_table(rows, "The {topic}?", Deal, **settings).rows]

    fill("1.txt", "2.txt")
    rows = read_csv("out.csv")
    rows[1]["fee"] = "11"
    write_csv("out.csv", rows)
    Path("contracts/1.txt").rename("contracts/first.txt")
    assert fill("2.txt", "first.txt") == ["10.50", "10.50", "10.50", "11"]


@pytest.mark.parametrize(("status", "left_as"), [(402, "pending"), (429, "failed")])
def test_a_row_whose_check_failed_has_no_value_and_is_asked_again(office, status, left_as):
    office.lie("Buyer2", fee="977")
    office.world.replies["verify"] = lambda call: (
        failure(status) if "Buyer2" in call.prompt else verdicts()(call)
    )
    given = ["contracts/[12].txt", "-oout.csv", "--concurrency=1", "--verifier=model"]
    given += ["--context-tokens=4000"]
    assert command(office, *given).exit_code == 1
    assert [(row["fee"], row["status"]) for row in read_csv("out.csv")] == [
        ("10.50", "answered"),
        ("", left_as),
    ]
    office.asked()
    office.world.replies["verify"] = verdicts("977")
    assert (command(office, *given).exit_code, office.buyers()) == (0, ["Buyer2"])
    assert [(row["fee"], row["reason"]) for row in read_csv("out.csv")][1] == ("", "withheld")
