import csv
import json
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from groundwire.errors import InputError
from groundwire.spreadsheets import as_text, read_table
from groundwire.spreadsheets.table_writer import encode_table

ROWS = [{"company": "Nestlé, SA", "zip": "01800"}, {"company": "Société Générale", "zip": "75009"}]
CLEAN = 'company,zip\n"Nestlé, SA",01800\nSociété Générale,75009\n'
SEMICOLONS = "company;zip\nNestlé, SA;01800\nSociété Générale;75009\n"


def saved(content, name="in.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("required", [["Company"], []])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "|"),
        "sep=;\r\n" + SEMICOLONS,
        CLEAN.encode("utf-8-sig"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n\r\n,\r\n"),
        CLEAN.replace("\n", ",,\n"),
        "Customers\n\n" + CLEAN,
        "Company,\n,\n" + CLEAN,
        "Customers, by size, 2031\n" + SEMICOLONS,
        CLEAN.replace("company,zip", " company , zip "),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content, required):
    assert read_table(saved(content), required).rows == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Société Générale", "cp1252"),
        ("中国石油天然气集团有限公司", "gbk"),
        ("Revo 👨‍🔬 ✅", "utf-8"),
    ],
)
def test_the_encoding_is_inferred(text, encoding):
    assert read_table(saved(f"company\n{text}\n".encode(encoding))).rows == [{"company": text}]


def test_one_column_is_not_cut_at_a_comma():
    table = read_table(saved('company\nNestlé, SA\nTesla, Inc.\n"A; B"\n'), ["company"])
    assert [row["company"] for row in table.rows] == ["Nestlé, SA", "Tesla, Inc.", "A; B"]


def test_a_column_is_found_whatever_its_case():
    table = read_table(saved("Company Name,zip\nAcme,1\n"), ["company_name"])
    assert table.column(" COMPANY name") == "Company Name"
    assert table.find("city") is None


def test_blank_and_repeated_headers_and_short_rows_lose_nothing():
    table = read_table(saved("a,note,,Note,note (2)\n1,2,3,4,5\n6\n"), ["a"])
    assert table.columns == ["a", "note", "column 3", "Note (3)", "note (2)"]
    assert [list(row.values()) for row in table.rows] == [list("12345"), ["6", "", "", "", ""]]


def test_long_cells_and_line_breaks_survive():
    text = "one\ntwo " * 50_000
    assert read_table(saved(f'a,b\n1,"{text}"\n')).rows == [{"a": "1", "b": text}]


def test_tsv_may_hold_bare_quotes():
    table = read_table(saved('a\tb\n"Hi" he said\t1\n"open\t2\n', "in.tsv"), ["a"])
    assert [row["a"] for row in table.rows] == ['"Hi" he said', '"open']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "Title\nname;zip\nA;1\nB;2\n", "no column 'company'.*are 'name', 'zip'"),
        ("in.csv", "company,zip\nA,1\n\nTesla, Inc.,2\n", "Line 4 .* 3 cells"),
        ("in.csv", 'company,zip\n"A,1\nB,2\n', "Line 2 .* double quote"),
        ("in.csv", "company,COMPANY\nA,B\n", "more than one column"),
        ("in.csv", "\n,,\n", "is empty"),
        ("in.xls", "x", "Save .* as .xlsx"),
        ("in.xlsx", "company\nA\n", "not an xlsx workbook"),
        ("in.jsonl", '{"company": "A"}\n\n{"company": }\n', "Line 3 .* not a JSON object"),
        ("in.jsonl", '{"company": "A"}\n7\n', "Line 2 .* not a JSON object"),
        ("in.jsonl", "[" * 100_000, "Line 1 .* not a JSON object"),
        ("in.csv", "company" + ",x" * 1_000, "over 1,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name), ["company"])


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("groundwire.spreadsheets.limits.MAX_ROWS", 2)
    assert len(read_table(saved("a\n1\n2\n")).rows) == 2
    with pytest.raises(InputError, match="over 2 rows"):
        read_table(saved("a\n1\n2\n3\n"))


def test_a_workbook_gives_the_sheet_with_the_columns_and_the_values_as_shown():
    rows = [
        ["Customers"],
        [],
        [None, "Company", "zip", "since", "seen", "staff", "share"],
        [None, "Acme", 1800, datetime(1999, 1, 31), datetime(2031, 3, 14, 9, 30), 12.0, 0.25],
    ]
    book = workbook(notes=[["Read me"]], data=rows)
    book["data"]["C4"].number_format = "00000"
    book.save("in.xlsx")
    assert read_table("in.xlsx", ["company"]).rows == [
        {
            "Company": "Acme",
            "zip": "01800",
            "since": date(1999, 1, 31),
            "seen": datetime(2031, 3, 14, 9, 30),
            "staff": 12,
            "share": 0.25,
        }
    ]


def test_json_lines_keep_their_types_and_share_their_columns():
    content = '{"Q": "a\u2028b", "n": [1]}\r\n\r\n{"q": "c", "more": true}\r\n'
    assert read_table(saved(content, "in.jsonl"), ["q"]).rows == [
        {"Q": "a\u2028b", "n": [1], "more": None},
        {"Q": "c", "n": None, "more": True},
    ]


def test_a_cell_reads_as_one_would_type_it():
    cells = [" a ", None, 12.0, 1e300, date(2031, 3, 14), ["é"]]
    assert list(map(as_text, cells)) == ["a", "", "12", "1e+300", "2031-03-14", '["é"]']


def test_a_sheet_is_not_scanned_without_end(monkeypatch):
    monkeypatch.setattr("groundwire.spreadsheets.workbook.MAX_CELLS", 100)
    book = workbook(data=[["a"], [1]])
    book["data"]["ZZ2"].number_format = "0"
    book.save("in.xlsx")
    with pytest.raises(InputError, match="over 100 cells"):
        read_table("in.xlsx")


def write_table(path, columns, rows):
    path.write_bytes(encode_table(path, columns, rows))


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_a_formula_is_written_as_text_and_a_negative_number_is_not(name):
    cells = [*FORMULAS, -5, "-1.5e3", "a=b"]
    write_table(Path(name), ["=head", "n"], [{"=head": cell, "n": 1} for cell in cells])
    written = [row["'=head"] for row in read_table(name).rows]
    assert [cell.replace("\t'", "\t") for cell in written] == [
        *(f"'{formula}" for formula in FORMULAS),
        "-5",
        "-1.5e3",
        "a=b",
    ]


def test_a_workbook_holds_no_formula_and_keeps_types():
    cells = [*FORMULAS, "#N/A", -5, 2.5, True, 10**17 + 1, "bell\x07", ["a"]]
    write_table(Path("out.xlsx"), ["a"], [{"a": cell} for cell in cells])
    _, *written = openpyxl.load_workbook("out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in written] == [
        *((text, "s") for text in [*FORMULAS, "#N/A"]),
        *[(-5, "n"), (2.5, "n"), (True, "b")],
        *((text, "s") for text in ["100000000000000001", "bell", '["a"]']),
    ]


def test_json_lines_are_written_as_they_are():
    write_table(Path("out.jsonl"), ["a", "b"], [{"b": date(2031, 3, 14), "a": "=é\ud800"}])
    assert json.loads(Path("out.jsonl").read_text("utf-8")) == {"a": "=é\ud800", "b": "2031-03-14"}


@pytest.mark.parametrize(
    "lines",
    [
        [["A", "x"], ["B", '"'], ["C", '"'], ["D", "y"]],
        [["A", "x"], ["B", '"'], ["C", "y"], ["D", '"']],
        [['"', "x"], ['"', "y"]],
        [["A", "x", "y"], ["B", '"', '"']],
        [["A", '"big'], ["B", 'pipe, 5"']],
    ],
)
def test_ditto_and_inch_marks_in_tsv_swallow_no_row(lines):
    content = "".join("\t".join(line) + "\n" for line in [list("abc")[: len(lines[0])], *lines])
    assert [list(row.values()) for row in read_table(saved(content, "in.tsv")).rows] == lines


def test_ditto_marks_in_csv_are_refused():
    with pytest.raises(InputError, match=r"Line 3 .* double quote"):
        read_table(saved('a,b\nA,x\nB,"\nC,"\n'))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_real_line_breaks_and_separators_in_a_cell_survive(name):
    rows = [{"a": "1", "b": cell} for cell in ("x\ny, z", "x;y", "x\ty", '"', ",", "[1,-2]")]
    write_table(Path(name), ["a", "b"], rows)
    assert read_table(name).rows == rows


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("separator", ";,\t")
def test_no_other_separator_reveals_a_formula(name, separator):
    cells = [f"x{cut}{formula}" for cut in ";,\t\n" for formula in ("=1+1", '"=1', "-2+3", "@A")]
    write_table(Path(name), ["a", "b"], [{"a": cell, "b": cell} for cell in cells])
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        seen = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert [cell for cell in seen if cell.startswith(tuple("=+-@"))] == []


def test_a_formula_with_no_saved_value_is_warned_of(caplog):
    workbook(data=[["a", "b"], [1, "=A2+1"], [2, None]]).save("in.xlsx")
    assert read_table("in.xlsx").rows[0] == {"a": 1, "b": ""}
    assert "no saved value" in caplog.text and "1, the first in B2" in caplog.text


def test_a_json_array_is_refused_without_being_read_whole(monkeypatch):
    monkeypatch.setattr("groundwire.spreadsheets.records.MAX_ROWS", 2)
    monkeypatch.setattr("groundwire.spreadsheets.limits.MAX_ROWS", 2)
    assert len(read_table(saved('[{"a": {}},\n {"a": {}}]', "in.json")).rows) == 2
    with pytest.raises(InputError, match="over 2 rows"):
        read_table(saved('[{"a": 1}, {"a": 2}, {"a": 3}, never reached', "in.json"))
    with pytest.raises(InputError, match="array does not end"):
        read_table(saved('[{"a": 1},', "in.json"))
