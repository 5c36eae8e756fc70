"""A table that a real spreadsheet has opened and saved."""

import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.tables.desk import KINDS, column

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed"),
]

TEXTS = ["0042", "4.10", "3-4", "4006381333931", "12345678901234567890", "5%", "1/2", "=1+1"]
TEXTS += ["7 May 2014", "12:30", "Dvořák\nand son", "1,250", "1.2.3", "TRUE", "$5", "1E5"]
AMOUNTS = [1.25, 10.5, 1.125, 0.1 + 0.2, 4006381333931, -3, 1e-7, 1234567.891]
DAYS = ["2024-03-04", "2024-04-03", "2021-03-24", "1899-12-01"]
FIELDS = KINDS | {"paid": {"type": "boolean"}}
LOCALES = {"en-US": (1033, ","), "de-DE": (1031, ";")}
PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale" oor:op="fuse">
<value>{}</value></prop></item></oor:items>"""


def open_and_save(path, locale):
    language, separator = LOCALES[locale]
    Path("profile/user").mkdir(parents=True, exist_ok=True)
    Path("profile/user/registrymodifications.xcu").write_text(PROFILE.format(locale))
    how = ["--convert-to", "xlsx"]
    if path.suffix == ".csv":  # In UTF-8, and with dates and other special numbers detected.
        how = [f"--infilter=CSV:44,34,76,1,,{language},false,true", "--convert-to"]
        how += [f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76,1,,{language},false,true"]
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = ["soffice", profile, "--headless", *how, "--outdir", "saved", path]
    subprocess.run(command, check=True, capture_output=True, timeout=200)
    assert Path("saved", path).read_bytes() != path.read_bytes()
    Path("saved", path).replace(path)


@pytest.mark.parametrize("locale", LOCALES)
def test_only_what_was_typed_is_an_edit(desk, locale):
    for n, text in enumerate(TEXTS):
        desk.record(f"{n:02}", text=text, amount=AMOUNTS[n % 8], day=DAYS[n % 4], paid=n % 2 == 0)
    before = desk.run(kinds=FIELDS)
    with desk.editing() as rows:
        rows[1]["amount"] = "77"
        rows.reverse()
    for _ in range(2):
        open_and_save(desk.path, locale)
        after = desk.run(kinds=FIELDS)
        assert after.marks == [{}, {"amount": "edited"}, *[{}] * 14], desk.said
        assert after.rows[1]["amount"] == "77"
        assert all(column(after, name) == column(before, name) for name in ("text", "day", "paid"))
        assert "cannot keep" not in desk.said


def test_a_spreadsheet_works_out_the_formulas_of_an_updated_workbook(book_desk):
    book_desk.record("a", amount=2)
    book_desk.run()
    with book_desk.workbook() as book:
        book["Table"]["O1"], book["Table"]["O2"] = "double", "=C2*2"
        book.create_sheet("Sums")["A1"] = "=SUM(Table!O:O)"
    open_and_save(book_desk.path, "de-DE")
    book_desk.record("b", amount=3)
    assert column(book_desk.run(), "double") == [4, None]
    open_and_save(book_desk.path, "de-DE")
    assert openpyxl.load_workbook("out.xlsx", data_only=True)["Sums"]["A1"].value == 10
