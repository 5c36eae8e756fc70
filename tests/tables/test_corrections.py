"""What a person typed stays in its cell, and nothing else is taken for a correction."""

import shutil
from pathlib import Path

import pytest

from groundwire import InputError
from groundwire.tables.spellings import Change, change_of
from tests.tables.desk import KINDS, USUAL, column, renamed, without
from tests.tables.office import read_csv

EDITED = {"amount": "edited"}
OURS = ("groundwire_row", "groundwire_probe")


def begin(desk, names="abc"):
    """The first row's amount is corrected to 99, which no run has seen yet."""
    for number, name in enumerate(names, 1):
        desk.record(name, amount=number + 0.5, text=f"text of {name}")
    desk.run()
    with desk.editing() as rows:
        rows[0]["amount"] = "99"


@pytest.mark.parametrize(
    ("field", "written", "typed"),
    [
        ("amount", 1.25, "1,250"),
        ("amount", 9.9, "9.900"),
        ("text", "4.10", "4.1"),
        ("text", "0042", "42"),
        ("day", "2021-03-24", "21/3/2024"),
        ("day", "2024-03-15", "15/3/1924"),
    ],
)
def test_a_correction_that_resembles_the_answer_stands(desk, field, written, typed):
    desk.record("a", **{field: written})
    desk.run()
    with desk.editing() as rows:
        rows[0][field] = typed
    filled = desk.run()
    assert (column(filled, field), filled.marks) == ([typed], [{field: "edited"}])
    both = f"'{field}' of records/a.txt was '{written}' and is saved as '{typed}'"
    assert (both in desk.said) != desk.is_workbook
    assert column(desk.run(again=1), field) == [desk.rows()[0][field]] == [typed]


def test_a_number_typed_over_text_in_a_workbook_stands(book_desk):
    book_desk.record("a", text="4.10")
    book_desk.record("b", text="0042")
    book_desk.run()
    with book_desk.workbook() as book:
        book["Table"]["B2"], book["Table"]["B3"] = 4.1, 42
    assert column(book_desk.run(), "text") == [4.1, 42]


@pytest.mark.parametrize(("old", "new"), [("2024-03-04", "2024-04-03"), ("007", "7")])
def test_a_new_row_never_gets_the_correction_of_one_that_resembles_it(desk, old, new):
    desk.facts = {old: USUAL, new: USUAL | {"amount": 2.5}}
    desk.run([old])
    with desk.editing() as rows:
        rows[0]["amount"] = "99"
    filled = desk.run([new])
    assert (column(filled, "amount"), filled.marks) == ([2.5], [{}])
    assert filled.unplaced == [(old, "amount", "99")]
    assert f"'99' in 'amount' of {old}" in desk.said
    filled = desk.run([new, old])
    assert (column(filled, "amount"), filled.unplaced) == ([2.5, "99"], [])


@pytest.mark.parametrize("deleted", [(), OURS])
@pytest.mark.parametrize(
    "spellings", [{"2024-03-04": "04/03/2024", "2024-04-03": "03/04/2024"}, {"007": "7", "7": "7"}]
)
def test_respelled_and_sorted_rows_keep_their_own_values(csv_desk, spellings, deleted):
    csv_desk.facts = {name: USUAL | {"amount": n + 0.5} for n, name in enumerate(spellings)}
    csv_desk.run(spellings)
    rows = [row | {"name": spellings[row["name"]]} for row in csv_desk.rows()]
    csv_desk.save(without(rows[::-1], *deleted))
    filled = csv_desk.run(spellings)
    assert (column(filled, "amount"), filled.marks) == ([0.5, 1.5], [{}, {}])


@pytest.mark.parametrize(
    ("written", "saved"), [("4006381333931", "4.00638E+12"), ("3-4", "04-Mar")]
)
def test_what_only_a_spreadsheet_writes_is_no_edit(csv_desk, written, saved):
    csv_desk.record("a", text=written)
    csv_desk.run()
    with csv_desk.editing() as rows:
        rows[0]["text"] = saved
    filled = csv_desk.run()
    assert (column(filled, "text"), filled.marks) == ([written], [{}])
    assert f"was '{written}' and is saved as '{saved}'" in csv_desk.said


def test_zeros_that_a_spreadsheet_dropped_everywhere_come_back_and_both_readings_stay(csv_desk):
    csv_desk.record("a", text="0042")
    csv_desk.run()
    with csv_desk.editing() as rows:
        rows[0] |= {"text": "42", "groundwire_probe": "7"}
    filled = csv_desk.run()
    assert (column(filled, "text"), filled.marks) == (["0042"], [{}])
    assert "was '0042' and is saved as '42'" in csv_desk.said
    assert read_csv("out.earlier-1.csv")[0]["text"] == "42"


def test_a_date_in_another_order_than_the_rest_of_the_file_was_typed(csv_desk):
    for name, day in zip("abc", ("2024-03-04", "2024-05-06", "2024-07-28"), strict=True):
        csv_desk.record(name, day=day)
    csv_desk.run()
    with csv_desk.editing() as rows:
        for row, day in zip(rows, ("4/3/2024", "5/6/2024", "7/28/2024"), strict=True):
            row["day"] = day
    assert column(csv_desk.run(), "day") == ["4/3/2024", "2024-05-06", "2024-07-28"]


@pytest.mark.parametrize(
    ("was", "now", "is_number", "change"),
    [
        ("=1", "'=1", False, Change.NONE),
        ("10.50", "10,5", True, Change.SPELLING),
        ("1234.5", "1.234,50", True, Change.SPELLING),
        ("1e-05", "0.00001", True, Change.SPELLING),
        ("True", "WAHR", False, Change.SPELLING),
        ("12:30", "12:30:00 PM", False, Change.SPELLING),
        ("2024-03-15", "3/15/24", False, Change.SPELLING),
        ("2024-03-04", "04.03.2024", False, Change.SPELLING),
        ("2024-03-04", "4-Mar-24", False, Change.SPELLING),
        ("2024-03-14T15:30:12", "3/14/2024 15:30", False, Change.SPELLING),
        ("2024-03-04", "3/4/2024", False, Change.SWAPPABLE),
        ("12345678901234567", "12345678901234500", False, Change.MANGLED),
        ("4006381333931", "4,00638E+12", True, Change.MANGLED),
        ("0.30000000000000004", "0.3", True, Change.MANGLED),
        ("12E3", "1.20E+04", False, Change.MANGLED),
        ("10.5", "10. Mai", True, Change.MANGLED),
        ("1.25", "Jan 25", True, Change.MANGLED),
        ("SEPT2", "2-Sep", False, Change.MANGLED),
        ("May 2014", "May-14", False, Change.MANGLED),
        ("Dvořák", "DvoÅ™Ã¡k", False, Change.MANGLED),
        ("2024-03-04", "45355", False, Change.MANGLED),
        ("-3.5", "−3,5", True, Change.SPELLING),
        ("Söhne", "So\u0308hne", False, Change.NONE),
        ("3-4", "03/04/26", False, Change.EITHER),
        ("5%", "5.00%", False, Change.EITHER),
        ("(5)", "-5", False, Change.EITHER),
        ("1.125", "1,125", True, Change.EITHER),
        ("1.250", "1250", True, Change.EITHER),
        ("1234567.891", "1234567891", True, Change.EITHER),
        ("0.123456789123", "0.123456789", True, Change.EITHER),
        ("42", "0042", True, Change.ALIKE),
        ("2024-03-04", "03.04.2024", False, Change.ALIKE),
        ("2024-03-04", "2024-04-03", False, Change.ALIKE),
        ("03/04/2024", "04/03/2024", False, Change.ALIKE),
        ("4006381333931", "4006381333930", False, Change.TYPED),
        ("12345678901234567", "12345678901234568", False, Change.ALIKE),
        ("10.54", "10.5", True, Change.TYPED),
        ("5", "-5", True, Change.TYPED),
        ("May 2014", "7 May 2014", False, Change.TYPED),
        ("Marks 5", "March 5", False, Change.TYPED),
        ("Mar 5", "March 5", False, Change.EITHER),
        ("acme", "Acme", False, Change.TYPED),
        ("12:30", "12:31", False, Change.TYPED),
        ("1", "", True, Change.TYPED),
    ],
)
def test_whose_a_change_can_be(was, now, is_number, change):
    assert change_of(was, now, is_number) is change


@pytest.mark.parametrize("deleted", [(), OURS])
def test_a_window_that_stayed_open_brings_only_its_own_edit(desk, deleted):
    begin(desk)
    window = without(desk.rows(), *deleted)
    desk.record("b", amount=45)
    desk.record("d")
    desk.run()
    window[2]["text"] = "mine"
    desk.save(window)
    filled = desk.run()
    assert column(filled, "amount") == ["99", 45, 3.5, 1.5]
    assert filled.marks == [EDITED, {}, {"text": "edited"}, {}]


def test_an_old_window_takes_back_no_later_correction(desk):
    begin(desk)
    window = desk.rows()
    desk.run()
    with desk.editing() as rows:
        rows[0]["amount"], rows[1]["amount"] = "100", "7"
    desk.run()
    desk.save(window)
    assert column(desk.run(), "amount") == ["100", "7", 3.5]
    window[1]["amount"] = "8"
    desk.save(window)
    assert column(desk.run(), "amount") == ["100", "8", 3.5]
    assert "'8' takes the place of '7'" in desk.said


@pytest.mark.parametrize("is_seen", [False, True])
def test_a_correction_follows_its_document(desk, is_seen):
    begin(desk)
    if is_seen:
        desk.run()
    Path("records/old").mkdir()
    Path("records/a.txt").rename("records/old/first.txt")
    Path("records/b.txt").rename("records/a.txt")
    filled = desk.run()
    assert column(filled, "file") == ["records/a.txt", "records/c.txt", "records/old/first.txt"]
    assert (column(filled, "amount"), filled.marks) == ([2.5, 3.5, "99"], [{}, {}, EDITED])
    assert {row["file"]: row["amount"] for row in desk.rows()}["records/old/first.txt"] == "99"


def test_a_correction_outlasts_its_field_and_the_file_of_the_table(desk):
    begin(desk)
    filled = desk.run(kinds=without([KINDS], "amount")[0])
    assert filled.unplaced == [("records/a.txt", "amount", "99")]
    assert "amount" not in desk.rows()[0]
    if not desk.is_workbook:
        assert read_csv("out.evidence.csv")[-1]["verdict"] == "unplaced"
    desk.path.unlink()
    assert column(desk.run(), "amount") == ["99", 2.5, 3.5]


def test_a_renamed_column_stays_its_fields(desk):
    begin(desk)
    desk.save(renamed(desk.rows(), amount="Sum", file="Document", groundwire_row="id"))
    desk.record("b", amount=45)
    for _ in range(2):
        filled = desk.run()
        assert (column(filled, "amount"), filled.marks) == (["99", 45, 3.5], [EDITED, {}, {}])
    assert [str(row["Sum"]) for row in desk.rows()] == ["99", "45", "3.5"]
    assert not {"amount", "file"} & desk.rows()[0].keys()


def test_a_column_that_cannot_be_matched_is_kept_and_named(desk):
    begin(desk, "a")
    desk.save(renamed(desk.rows(), amount="Sum"))
    filled = desk.run()
    assert (column(filled, "amount"), column(filled, "Sum")) == ([1.5], ["99"])
    assert "lacks 'amount'" in desk.said and "'Sum' is kept" in desk.said


def test_stamps_may_be_moved_deleted_or_left_behind_by_a_sort(desk):
    begin(desk)
    rows = desk.rows()
    stamps = [{"groundwire_row": row["groundwire_row"]} for row in rows]
    for changed in (
        [stamp | row for stamp, row in zip(stamps, rows, strict=True)],
        without(rows[::-1], *OURS),
        [row | stamp for row, stamp in zip(rows[::-1], stamps, strict=True)],
    ):
        desk.save(changed)
        filled = desk.run()
        assert (column(filled, "amount"), filled.marks) == (["99", 2.5, 3.5], [EDITED, {}, {}])
        assert all(row["groundwire_row"] for row in desk.rows())


def test_deleting_a_row_takes_back_its_corrections_and_says_so(desk):
    begin(desk)
    desk.run()
    desk.save(desk.rows()[1:])
    assert column(desk.run(), "amount") == [1.5, 2.5, 3.5]
    assert "takes back your '99' in 'amount'" in desk.said


@pytest.mark.parametrize("backup", [False, True])
def test_corrections_outlast_the_progress_file(desk, backup):
    begin(desk)
    progress = Path(f"{desk.path}.progress")
    shutil.copy(progress, "backup")
    desk.record("c", amount=30)
    desk.run()
    with desk.editing() as rows:
        rows[1]["text"] = "mine"
    Path("backup").replace(progress) if backup else progress.unlink()
    desk.record("c", amount=45)
    for _ in range(2):
        filled = desk.run()
        assert (column(filled, "amount"), filled.rows[1]["text"]) == (["99", 2.5, 45], "mine")
        assert filled.marks == [EDITED, {"text": "edited"}, {}]


def test_a_table_with_neither_stamps_nor_progress_is_left_alone(desk):
    begin(desk)
    desk.save(without(desk.rows(), *OURS))
    if desk.is_workbook:
        with desk.workbook() as book:
            del book["Groundwire"]
    Path(f"{desk.path}.progress").unlink()
    with pytest.raises(InputError, match="already exists"):
        desk.run()


def test_a_comma_typed_without_quotes_moves_no_cell(csv_desk):
    begin(csv_desk)
    csv_desk.path.write_bytes(csv_desk.path.read_bytes().replace(b",99,", b",1,250,"))
    with pytest.raises(InputError, match="Put double quotes"):
        csv_desk.run()
