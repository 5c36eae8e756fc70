import json
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Annotated

import openpyxl
import pytest
from click.testing import CliRunner
from pydantic import BaseModel, Field, computed_field

from groundwire import Cited, Resource
from groundwire.cli import main
from groundwire.errors import GroundwireError, InputError, UsageError
from groundwire.spreadsheets import read_table
from groundwire.tables import fill_table
from groundwire.tables.runner import MAX_OUTAGE
from tests.standins.chat import chat_server, failure
from tests.standins.search import Tavily, page

QUESTION = "When was {company} founded?"
YEAR = {"type": "object", "properties": {"year": {"type": "integer"}}, "required": ["year"]}
DIRECT = {"retrieve": "never", "cache": "off", "reranker": "off", "retries": "0"}


def firm(call):
    return int(re.search(r"Firm(\d+)", call.prompt)[1])


def year(call):
    return {"year": 1900 + firm(call)}


def firms(count):
    Path("in.csv").write_text("Company,n\n" + "".join(f"Firm{n},{n}\n" for n in range(count)))


def column(name, path="out.csv"):
    return [row[name] for row in read_table(path).rows]


@pytest.fixture
def chat():
    firms(3)
    with chat_server(year) as server:
        yield server


def fill(chat, question=QUESTION, schema=YEAR, table="in.csv", **options):
    return fill_table(
        table, question, schema, **DIRECT | chat.settings | {"output": "out.csv"} | options
    )


def arguments(chat, *more):
    Path("year.json").write_text(json.dumps(YEAR))
    flags = [
        f"--{name.replace('_', '-')}={value}" for name, value in (DIRECT | chat.settings).items()
    ]
    return [
        "batch",
        "in.csv",
        "--question",
        QUESTION,
        "--schema=year.json",
        "-oout.csv",
        *flags,
        *more,
    ]


def test_each_row_gets_its_fields_status_sources_and_quotes(chat):
    class Founding(BaseModel):
        year: Cited[int]
        tags: list[str]

    def pages(query):
        name = re.search(r"Firm\d", query)[0]
        return (
            []
            if name == "Firm1"
            else [page(f"{name} began in 190{name[-1]}.", f"https://a.org/{name}")]
        )

    def reply(call):
        cited = {"quote": f"began in 190{firm(call)}", "value": 1900 + firm(call)}
        return {"answer": {"year": cited, "tags": ["old"]}}

    chat.script = reply
    with Tavily(pages) as web:
        search = {
            "verifier": "off",
            "retrieve": "always",
            "search_url": web.url,
            "subquestions": 0,
            "hops": 1,
        }
        filled = fill(chat, schema=Founding, **search)
        fill(chat, schema=Founding, output="out.jsonl", **search)
    lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert lines[0].endswith(",warnings,edited,groundwire_row,groundwire_probe")
    assert filled.columns[-6:] == ["error", "reason", "searched", "retrieved", "warnings", "edited"]
    assert [",".join(line.split(",")[:8]) for line in lines] == [
        "Company,n,year,tags,status,sources,quotes,error",
        'Firm0,0,1900,"[""old""]",answered,https://a.org/Firm0,began in 1900,',
        "Firm1,1,,,no_evidence,,,",
        'Firm2,2,1902,"[""old""]",answered,https://a.org/Firm2,began in 1902,',
    ]
    assert column("sources", "out.jsonl") == [["https://a.org/Firm0"], [], ["https://a.org/Firm2"]]
    assert (filled.usage.searches, filled.usage.input_tokens) == (3, 200)


def test_the_order_is_kept_and_concurrency_is_bounded(chat):
    firms(9)
    together, running, most = threading.Barrier(3, timeout=30), set(), []

    def reply(call):
        running.add(firm(call))
        most.append(len(running))
        together.wait()
        time.sleep(0.02 * (2 - firm(call) % 3))
        running.remove(firm(call))
        return year(call)

    chat.script = reply
    assert [row["year"] for row in fill(chat, concurrency=3).rows] == list(range(1900, 1909))
    assert max(most) == 3


def test_a_failed_row_stops_nothing_and_alone_is_asked_again(chat):
    chat.script = lambda call: {"year": "long ago"} if firm(call) == 1 else year(call)
    run = CliRunner().invoke(main, arguments(chat))
    assert (run.exit_code, run.stdout.splitlines()[0]) == (1, "out.csv: 2 answered, 1 failed")
    assert [bool(error) for error in column("error")] == [False, True, False]
    chat.script, chat.calls = year, []
    run = CliRunner().invoke(main, arguments(chat, "--retries=1"))
    assert (run.exit_code, list(map(firm, chat.calls))) == (0, [1])
    assert "begun with another retries" in run.stderr
    assert column("year") == ["1900", "1901", "1902"]


def test_only_new_questions_of_a_changed_table_are_asked_and_each_once(chat):
    fill(chat)
    Path("in.csv").write_text("n;COMPANY\na;Firm7\nb;Firm0\nc;\nd;Firm7\n")
    chat.calls.clear()
    filled = fill(chat)
    assert (list(map(firm, chat.calls)), filled.resumed) == ([7], 1)
    assert column("year") == ["1907", "1900", "", "1907"]
    assert column("status")[2] == "skipped"
    assert column("error")[2] == "The cell in the column 'COMPANY' is empty."


@pytest.mark.parametrize(
    "change", [{"question": "{company}?"}, {"schema": YEAR | {"minProperties": 1}}]
)
def test_another_question_or_schema_needs_a_restart(chat, change):
    fill(chat)
    with pytest.raises(InputError, match=f"answers for another {next(iter(change))}"):
        fill(chat, **change)
    assert fill(chat, restart=True, **change).resumed == 0
    assert fill(chat, **change).resumed == 3
    assert len(chat.calls) == 6


def test_no_file_is_overwritten_in_silence(chat):
    Path("link.csv").symlink_to("in.csv")
    with pytest.raises(InputError, match="would replace the input"):
        fill(chat, output="link.csv", overwrite=True)
    Path("out.csv").write_text("precious")
    with pytest.raises(InputError, match="already exists"):
        fill(chat)
    assert not chat.calls
    fill(chat, overwrite=True)
    Path("out.csv").write_text("corrected")
    with pytest.raises(InputError, match="has been changed"):
        fill(chat, restart=True)
    assert Path("out.csv").read_text() == "corrected"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("notes", "not a progress file"),
        ('{"format": "groundwire-progress", "version": 9}', "version 9"),
    ],
)
def test_a_foreign_progress_file_is_left_alone(chat, content, message):
    Path("out.csv.progress").write_text(content)
    with pytest.raises(InputError, match=message):
        fill(chat, restart=True, overwrite=True)
    assert Path("out.csv.progress").read_text() == content


def test_a_line_cut_by_a_kill_costs_only_its_own_row(chat):
    fill(chat, concurrency=1, api_key="sk-secret", search_url=f"{chat.url}?key=sk-secret")
    Path("out.csv").unlink()
    progress = Path("out.csv.progress")
    assert "sk-secret" not in progress.read_text()
    progress.write_text("".join(progress.read_text().splitlines(keepends=True)[:4])[:-40])
    assert [fill(chat).resumed, fill(chat).resumed] == [2, 3]
    assert column("year") == ["1900", "1901", "1902"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_after_ctrl_c_or_a_kill_only_what_is_left_is_done(chat, stop):
    firms(4)
    reached = threading.Event()

    def reply(call):
        if firm(call) == 2:
            reached.set()
            chat.closing.wait()
        return year(call)

    chat.script = reply
    # A shell that starts the tests in the background has them ignore Ctrl-C.
    program = (
        "import signal, groundwire.cli; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); groundwire.cli.main()"
    )
    command = [sys.executable, "-c", program, *arguments(chat, "--concurrency=1")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert reached.wait(120)
            with pytest.raises(InputError, match="Another run"):
                fill(chat)
        finally:
            process.send_signal(stop)
        messages = process.communicate(timeout=60)[1]
    if stop == signal.SIGINT:
        assert (process.returncode, "Traceback" in messages) == (130, False)
        assert column("status") == ["answered", "answered", "pending", "pending"]
    chat.script, chat.calls = year, []
    assert CliRunner().invoke(main, arguments(chat)).exit_code == 0
    assert sorted(map(firm, chat.calls)) == [2, 3]
    assert column("year") == ["1900", "1901", "1902", "1903"]


def test_an_outage_stops_the_run_and_loses_nothing(chat):
    firms(MAX_OUTAGE + 3)
    chat.script = lambda call: failure(500, f"Wait {firm(call)} s.") if firm(call) else year(call)
    with pytest.raises(GroundwireError, match="failures in a row"):
        fill(chat, concurrency=1)
    assert column("status") == ["answered", *["failed"] * MAX_OUTAGE, "pending", "pending"]


def test_rows_that_always_fail_do_not_hold_up_the_others_for_good(chat):
    firms(MAX_OUTAGE + 1)
    chat.script = lambda call: failure(500) if firm(call) < MAX_OUTAGE else year(call)
    with pytest.raises(GroundwireError, match="failures in a row"):
        fill(chat, concurrency=1)
    assert fill(chat, concurrency=1).statuses == {"failed": MAX_OUTAGE, "answered": 1}
    assert {path.name for path in Path().iterdir()} == {
        "in.csv",
        "out.csv",
        "out.evidence.csv",
        "out.csv.progress",
    }


def test_a_refused_key_stops_the_run_at_once(chat):
    chat.script = lambda _: failure(401)
    run = CliRunner().invoke(main, arguments(chat, "--concurrency=1"))
    assert (run.exit_code, len(chat.calls)) == (1, 1)


def test_a_usage_error_stops_the_run_at_once(chat):
    class Stored(BaseModel):
        year: int
        db: Annotated[object, Resource("db")]

    with pytest.raises(UsageError, match="db"):
        fill(chat, schema=Stored)
    assert not chat.calls
    assert not Path("out.csv").exists()
    assert "db" not in fill(chat, schema=Stored, resources={"db": object()}).rows[0]


def test_a_resource_function_that_raises_fails_only_its_row(chat):
    class Dated(BaseModel):
        year: int
        era: Annotated[str, Resource("eras", key="year")]

    eras = {1901: "Edwardian", 1902: "Edwardian"}.__getitem__
    filled = fill(chat, schema=Dated, resources={"eras": eras}, concurrency=1)
    assert [row["status"] for row in filled.rows] == ["failed", "answered", "answered"]
    assert "KeyError for year=1900" in filled.rows[0]["error"]


@pytest.mark.parametrize("names", [["quote", "value"], ["quote", "value", "url"]])
def test_fields_that_only_look_like_a_cited_keep_their_columns(chat, names):
    chat.script = lambda _: {name: name.upper() for name in names}
    row = fill(chat, schema={"type": "object", "properties": dict.fromkeys(names, True)}).rows[0]
    assert [row[name] for name in names] == [name.upper() for name in names]


@pytest.mark.parametrize(
    "schema", [{"$ref": "#/definitions/Y", "definitions": {"Y": YEAR}}, {"allOf": [YEAR]}]
)
def test_fields_behind_a_reference_or_all_of_get_columns(chat, schema):
    chat.script = lambda call: {"answer": year(call)}
    assert fill(chat, schema={"type": ["object", "null"], **schema}).rows[0]["year"] == 1900


def test_a_cell_that_cannot_be_asked_about_costs_only_its_row(chat):
    Path("in.csv").write_text(f"company\n{'x' * 500_000}\n#N/A\nFirm1\n")
    assert fill(chat).statuses == {"skipped": 2, "answered": 1}


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--question=When?", "columns in braces"),
        ("--question={company} {", "columns in braces"),
        ("--question={name}", "no column 'name'"),
        ("--output=out.txt", "must end in"),
        ("--concurrency=0", "from 1 to"),
        ("--top-n=0", "top_n"),
    ],
)
def test_wrong_usage_asks_nothing(chat, flag, message):
    run = CliRunner().invoke(main, arguments(chat, flag))
    assert (run.exit_code, chat.calls) == (2, [])
    assert message in run.stderr


def test_braces_and_dots_are_only_text(chat):
    Path("in.csv").write_text("a.b: c,d\nFirm1 {d},x\n")
    fill(chat, question="{{{A.B: C}}}?")
    assert "{Firm1 {d}}?" in chat.calls[0].prompt


def test_no_column_replaces_another(chat):
    class Clashing(BaseModel):
        company: str
        status: str
        staff: int = Field(alias="headCount")

        @computed_field
        def big(self) -> bool:
            return self.staff > 9

    chat.script = lambda _: {"company": "Firm Ltd", "status": "open", "headCount": 10}
    row = fill(chat, schema=Clashing).rows[0]
    assert list(row.items())[:7] == [
        ("Company", "Firm0"),
        ("n", "0"),
        ("company (2)", "Firm Ltd"),
        ("status", "open"),
        ("headCount", 10),
        ("big", True),
        ("status (2)", "answered"),
    ]


def test_a_field_has_one_column_under_the_name_that_it_is_dumped_with(chat):
    class Aliased(BaseModel):
        staff: int = Field(serialization_alias="headCount")
        year: int = Field(validation_alias="founded")
        note: str = Field(exclude=True)

    chat.script = lambda _: {"staff": 10, "founded": 1900, "note": "Hidden"}
    row = fill(chat, schema=Aliased).rows[0]
    assert list(row.items())[2:5] == [("headCount", 10), ("year", 1900), ("status", "answered")]


def test_a_workbook_keeps_types_and_gains_no_formula(chat):
    book = openpyxl.Workbook()
    for row in (["company", "debt"], ["Firm0", -2.5]):
        book.active.append(row)
    book.save("in.xlsx")
    chat.script = lambda _: {"answer": "=1+1"}
    fill(chat, schema=str, table="in.xlsx", output="out.xlsx")
    header, row = openpyxl.load_workbook("out.xlsx").active["A1:C2"]
    assert [cell.value for cell in header] == ["company", "debt", "answer"]
    assert [(cell.value, cell.data_type) for cell in row[1:]] == [(-2.5, "n"), ("=1+1", "s")]
