"""Running again costs only what changed, and keeps what a person did."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import make_dataclass
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from pydantic import (
    AliasChoices,
    BaseModel,
    Field,
    TypeAdapter,
    computed_field,
    field_serializer,
)

from groundwire import Cited, InputError, SettingsError, evaluate, fill_table
from groundwire.cli import main
from groundwire.runtime.events import withholding
from tests.release.scene import DATA, FOUNDING, TEMPLATE, flags, json_lines, know_firms
from tests.standins.chat import failure
from tests.standins.world import NULL
from tests.tables.office import Deal, LongerDeal, contract, read_csv, write_csv

ALL = ("party", "fee", "signed")


def copies():
    return sorted(path.name for path in Path().glob("*earlier*"))


def cells(filled, *names):
    return [tuple(row[name] for name in names) for row in filled.rows]


def test_a_correction_a_new_field_a_new_file_and_a_kill(office):
    office.extract()
    office.asked()
    rows = read_csv("out.csv")
    rows[0]["fee"] = "11"
    write_csv("out.csv", [row | {"note": f"Seen {row['party']}"} for row in rows])
    contract(4)

    reached = threading.Event()

    def hang_at_the_second(call):
        if "Buyer2" in call.prompt:
            reached.set()
            office.world.chat.closing.wait()
        return office.reply(call)

    office.world.replies["answer"] = hang_at_the_second
    given = ["extract", "contracts", "--schema=tests.tables.office:LongerDeal", "-oout.csv"]
    given += [*flags(office.settings()), "--concurrency=1"]
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path[:0] = [{root!r}]; from groundwire.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *given]) as process:
        reached.wait(120)
        process.send_signal(signal.SIGKILL)
    assert office.asked() == [
        ("Buyer1", "months"),
        ("Buyer2", "months"),
        ("Buyer4", *ALL, "months"),
    ]

    office.world.replies["answer"] = office.reply
    assert CliRunner().invoke(main, given).exit_code == 0
    assert office.asked() == [("Buyer2", "months"), ("Buyer3", "months")]
    assert [
        [row[name] for name in ("fee", "months", "note", "edited")] for row in read_csv("out.csv")
    ] == [
        ["11", "21", "Seen Buyer1", "fee\nnote"],
        ["10.50", "22", "Seen Buyer2", "note"],
        ["10.50", "23", "Seen Buyer3", "note"],
        ["10.50", "24", "", ""],
    ]
    assert len(read_csv("out.evidence.csv")) == 4 * 4 + 1


def test_a_new_field_is_asked_alone_and_a_failure_costs_no_cell(office):
    office.extract()
    office.asked()
    office.world.replies["answer"] = lambda call: (
        "{" if "Buyer2" in call.prompt else office.reply(call)
    )
    filled = office.extract(schema=LongerDeal)
    assert cells(filled, "party", "months", "status")[:2] == [
        ("Buyer1", 21, "answered"),
        ("Buyer2", None, "failed"),
    ]
    assert office.asked() == [(f"Buyer{number}", "months") for number in (1, 2, 3)]
    office.world.replies["answer"] = office.reply
    filled = office.extract(schema=LongerDeal)
    assert (office.asked(), copies()) == ([("Buyer2", "months")], [])
    for claim in (result := filled.results[1]).claims:
        (cited,) = claim.citations
        assert result.sources[cited.source].text[cited.start : cited.end] == cited.quote
    assert [claim.path for claim in result.claims] == ["/party", "/fee", "/signed", "/months"]


class Aliased(Deal):
    """Go by the annex."""

    term: Cited[int] = Field(validation_alias=AliasChoices("months", "length"))

    @field_serializer("term")
    def in_years(self, term):
        return term.value / 12

    @computed_field
    def shout(self) -> str:
        return self.party.value.upper()


def behind_a_reference(model):
    schema = model.model_json_schema()
    return {"$ref": "#/$defs/Root", "$defs": schema.pop("$defs") | {"Root": schema}}


@pytest.mark.parametrize(
    ("form", "asked"),
    [
        (TypeAdapter, ["months"]),
        (lambda model: model.model_json_schema(), ["months"]),
        (
            lambda model: make_dataclass(
                "Deal", [(name, field.annotation) for name, field in model.model_fields.items()]
            ),
            ["months"],
        ),
        (behind_a_reference, [*ALL, "months"]),
    ],
)
def test_a_schema_of_any_form_may_gain_a_field(office, form, asked):
    office.extract(schema=form(Deal), limit=1)
    office.asked()
    filled = office.extract(schema=form(LongerDeal), limit=1)
    assert cells(filled, "party", "months", "status")[0] == ("Buyer1", 21, "answered")
    assert (office.asked(), copies()) == ([("Buyer1", *asked)], [])


def test_a_new_field_keeps_its_alias_and_serializer_and_costs_no_computed_cell(office):
    class Earlier(Deal):
        @computed_field
        def shout(self) -> str:
            return self.party.value.upper()

    office.extract(schema=Earlier, limit=1)
    office.asked()
    filled = office.extract(schema=Aliased, limit=1)
    assert cells(filled, "term", "shout")[0] == (1.75, "BUYER1")
    assert "Go by the annex." in json.dumps(office.world.calls()[0].body)
    assert office.asked() == [("Buyer1", "months")]


def test_a_reason_goes_once_a_person_has_filled_the_cells_that_it_explains(office):
    office.lie("Buyer1", fee="77")
    office.lie("Buyer2", fee="77", party="Nobody")
    office.world.replies["answer"] = lambda call: (
        NULL if "Buyer3" in call.prompt else office.reply(call)
    )

    def after(*changes):
        rows = zip(read_csv("out.csv"), changes, strict=True)
        write_csv("out.csv", [row | change for row, change in rows])
        return cells(office.extract(verifier="model"), "reason", "edited")

    assert cells(office.extract(verifier="model"), "warnings") == [("",)] * 3
    fee, none = {"fee": "11"}, {}
    assert after(fee, fee, fee) == [(None, "fee"), ("withheld", "fee"), ("declined", "fee")]
    assert after(none, {"reason": "Asked Ann"}, {"party": "Bo", "signed": "2031-01-01"}) == [
        (None, "fee"),
        ("Asked Ann", "fee\nreason"),
        (None, "party\nfee\nsigned"),
    ]
    assert after({"fee": ""}, none, none)[:2] == [("withheld", ""), ("Asked Ann", "fee\nreason")]


def test_a_changed_field_is_asked_again_and_a_removed_one_is_not_lost(office):
    first = type(
        "Deal", (BaseModel,), {"__annotations__": {"party": Cited[str], "fee": Cited[str]}}
    )
    office.extract(schema=Deal, limit=1)
    office.asked()
    filled = office.extract(schema=first, limit=1)
    assert (office.asked(), filled.columns[:4]) == (
        [("Buyer1", "fee")],
        ["file", "party", "fee", "status"],
    )
    assert read_csv("out.earlier-1.csv")[0]["signed"] == "2031-03-01"


def test_the_first_rows_chosen_rows_and_those_with_no_evidence(office):
    Path("contracts/2.txt").write_text("A letter to Buyer2 on the fee, the party and its signing.")
    assert office.extract(limit=2).statuses == {"answered": 1, "no_evidence": 1, "pending": 1}
    office.asked()
    for again, buyers in [
        ((), [3]),
        ("no_evidence", [2]),
        ("1,2-3", [1, 2, 3]),
        ([3, "contracts/1.txt"], [1, 3]),
        ("withheld", []),
    ]:
        assert office.extract(again=again).resumed == (3 - len(buyers))
        assert office.buyers() == [f"Buyer{number}" for number in buyers]


@pytest.mark.parametrize(
    "options", [{"again": 4}, {"again": "7.txt"}, {"limit": 0}, {"token_cap": 0}]
)
def test_a_wrong_choice_asks_nothing(office, options):
    with pytest.raises((InputError, SettingsError)):
        office.extract(**options)
    assert office.asked() == []


def test_edits_survive_sorting_and_a_spreadsheets_own_spelling(office):
    office.extract()
    rows = [{"owner": "", **row} for row in reversed(read_csv("out.csv"))]
    for row in rows:
        year, month, day = row["signed"].split("-")
        row |= {"fee": "10,5", "signed": f"{day}.{month}.{year}"}
    rows[0] |= {"party": "Somebody", "owner": "Legal"}
    rows[1] |= {"fee": "", "signed": "2031-02-03"}
    write_csv("out.csv", rows, delimiter=";")
    for again in ((), "1-3"):
        filled = office.extract(again=again)
        assert filled.columns[:2] == ["owner", "file"]
        assert cells(filled, "owner", *ALL, "edited") == [
            (None, "Buyer1", "10.50", "2031-03-01", ""),
            (None, "Buyer2", None, "2031-02-03", "fee\nsigned"),
            ("Legal", "Somebody", "10.50", "2031-03-03", "owner\nparty"),
        ]
    assert copies() == []
    assert office.extract(overwrite=True).rows[2]["party"] == "Buyer3"
    assert read_csv("out.earlier-1.csv")[2]["party"] == "Somebody"


def test_letters_that_a_legacy_encoding_lost_are_no_correction(office):
    Path("contracts/1.txt").write_text("The buyer is Dvořak.", encoding="utf-8")
    office.extract()
    text = Path("out.csv").read_text("utf-8-sig").replace("Buyer2,", "Buyer?,")
    Path("out.csv").write_text(text, "cp1252", errors="replace")
    assert cells(office.extract(), "party", "edited")[:2] == [("Dvořak", ""), ("Buyer?", "party")]


def test_a_correction_that_a_changed_file_contradicts_stays_with_a_warning(office):
    office.extract()
    write_csv("out.csv", [row | {"fee": "11"} for row in read_csv("out.csv")])
    contract(1, fee="500")
    contract(2, fee="11")
    with withholding() as events:
        assert cells(office.extract(), "fee") == [("11",)] * 3
    assert [event["message"] for event in events if "your value" in event["message"]] == [
        "Row 1 keeps your value in 'fee', though the answer has changed to '500'."
    ]


def test_an_edited_workbook_is_marked_and_kept_whole_once(office):
    office.extract("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book["Table"]["C2"] = 12.25
    book.create_sheet("Mine")["A1"] = "Thoughts"
    book.save("out.xlsx")
    for _ in range(2):
        assert office.extract("out.xlsx").marks == [{"fee": "edited"}, {}, {}]
    book = openpyxl.load_workbook("out.xlsx")
    assert (book["Table"]["C2"].value, book["Table"]["C2"].fill.fgColor.rgb) == (12.25, "00BDD7EE")
    assert ("fee", 12.25, "edited") in [line[2:5] for line in book["Evidence"].values]
    assert copies() == ["out.earlier-1.xlsx", "out.earlier-1.xlsx.progress"]
    assert "Mine" in openpyxl.load_workbook("out.earlier-1.xlsx").sheetnames


@pytest.mark.parametrize("output", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_what_a_format_does_to_a_cell_is_not_taken_for_an_edit(world, output):
    know_firms(world)
    odd = ["=1+1", "x;=1", " a\r\nb ", "bell\x07", "007", 0.1 + 0.7, True, 10**17 + 1, "'=x", [1]]
    rows = [{"company": "Firm0", "=odd": cell} for cell in odd]
    fill_table(rows, TEMPLATE, FOUNDING, output=output, **world.settings())
    Path(output).write_bytes(Path(output).read_bytes() + b"\n")
    filled = fill_table(rows[::-1], TEMPLATE, FOUNDING, output=output, **world.settings())
    assert (filled.marks, filled.columns[:3]) == ([{}] * len(odd), ["company", "=odd", "year"])


def test_a_column_that_a_person_added_may_become_a_field(office):
    office.extract("out.jsonl")
    rows = json_lines("out.jsonl")
    rows[0]["months"] = 99
    Path("out.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    filled = office.extract("out.jsonl", LongerDeal)
    assert cells(filled, "months", "edited") == [(99, ["months"]), (22, []), (23, [])]


def test_a_table_saved_from_an_old_window_erases_no_answer(office):
    office.extract(limit=1)
    rows = read_csv("out.csv")
    office.extract()
    rows[0]["party"] = rows[1]["party"] = "Somebody"
    write_csv("out.csv", rows)
    assert cells(office.extract(), "party", "fee", "status") == [
        (party, "10.50", "answered") for party in ("Somebody", "Somebody", "Buyer3")
    ]


def test_an_edit_in_mid_run_survives_and_a_strange_row_is_kept_in_a_copy(office):
    office.extract(limit=1)
    rows = read_csv("out.csv")
    edited = [rows[0] | {"fee": "1"}, *rows[1:], rows[0] | {"file": "by hand"}]
    filled = office.extract(on_progress=lambda *_: write_csv("out.csv", edited))
    assert cells(filled, "fee") == [("1",), ("10.50",), ("10.50",)]
    assert read_csv("out.earlier-1.csv")[3]["file"] == "by hand"


def test_a_table_of_the_release_may_be_edited_and_gain_a_field(world):
    shutil.copytree(DATA / "progress", ".", dirs_exist_ok=True)
    know_firms(world)
    rows = read_csv("founded.csv")
    rows[0]["year"] = "1899"
    write_csv("founded.csv", [row | {"reason": "Mine"} for row in rows])
    wider = FOUNDING | {"properties": FOUNDING["properties"] | {"city": {"type": "string"}}}
    quote = "Firm0 was founded in 1900."
    world.replies["answer"] = lambda _: {"answer": {"city": "Oslo"}, "evidence": [quote]}
    filled = fill_table(
        "firms.csv", TEMPLATE, wider, output="founded.csv", limit=1, **world.settings()
    )
    assert cells(filled, "year", "city", "reason", "edited")[::2] == [
        ("1899", "Oslo", "Mine", "year\nreason"),
        (1902, None, "Mine", "reason"),
    ]
    assert filled.rows[0]["status"] == "answered"
    assert quote in [line["quote"] for line in read_csv("founded.evidence.csv")]
    assert copies() == []


def test_an_evaluation_finds_its_progress_when_there_are_new_settings(world, monkeypatch):
    from groundwire.evaluation import run

    def with_fewer_settings(*given, describe=run.describe_job):
        return {name: part for name, part in describe(*given).items() if name != "verifier"}

    know_firms(world)
    Path("q.csv").write_text("question,answer\nWhen was Firm0 founded?,1900\n")
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "describe_job", with_fewer_settings)
        evaluate("q.csv", FOUNDING, **world.settings())
    assert evaluate("q.csv", FOUNDING, **world.settings(hops=1)).resumed == 0
    assert evaluate("q.csv", FOUNDING, **world.settings()).resumed == 1


def test_a_failure_while_asking_anew_loses_no_answer(office):
    office.extract()
    office.world.replies["answer"] = lambda _: failure(400)
    assert cells(office.extract(again=1), "party", "status")[0] == ("Buyer1", "failed")
    office.world.replies["answer"] = office.reply
    assert office.extract().statuses == {"answered": 3}
