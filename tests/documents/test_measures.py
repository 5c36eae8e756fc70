from pathlib import Path

import pytest

from groundwire.documents.blocks import is_total
from groundwire.documents.measures import measure_of
from groundwire.documents.reading import read_document
from groundwire.language.numbers import numbers_in

PER_SHARE = "In millions of dollars, except per share amounts"
APPLE = "(In millions, except number of shares, which are in thousands, and per-share amounts)"


def read(html):
    Path("a.html").write_text(html, encoding="utf-8")
    return read_document(Path("a.html"))


def scale_of(cell):
    return numbers_in(cell.text, given=measure_of(cell))[0].scale


def table(*rows):
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


@pytest.mark.parametrize(
    ("note", "row", "column", "figure", "scale"),
    [
        (PER_SHARE, "Revenue", "2024", "4,310", 1e6),
        (PER_SHARE, "Earnings per share", "2024", "(0.42)", 1),
        (PER_SHARE, "Net income per diluted common share", "2024", "1.42", 1),
        (PER_SHARE, "Shares used in per-share calculation", "2024", "3,981", 1e6),
        (PER_SHARE, "Margin", "2024", "12.5%", 1),
        (PER_SHARE, "Revenue", "% Change", "7", 1),
        (PER_SHARE, "3.375% notes due 2030", "2024", "1,000", 1e6),
        (PER_SHARE, "Borrowings (in billions)", "2024", "4.5", 1e9),
        (PER_SHARE, "Maturity", "2024", "2 days", 1),
        (PER_SHARE, "Revenue", "2024", "4,310 USD", 1e6),
        (APPLE, "Weighted average shares", "2024", "15,115", 1e3),
        (APPLE, "Net sales", "2024", "94,930", 1e6),
        ("(Dollars in millions, shares in thousands)", "Shares sold", "2024", "310", 1e3),
        ("(Dollars in millions, shares in thousands)", "Sales", "2024", "310", 1e6),
        ("(in thousands, except number of stores)", "Stores at year end", "2024", "310", 1),
        ("(in thousands, except number of stores)", "Rent", "2024", "310", 1e3),
        ("Our results", "Revenue", "2024", "310", 1),
    ],
)
def test_a_cell_has_the_scale_that_is_meant_for_it(note, row, column, figure, scale):
    document = read(f"<p>{note}</p>" + table(("", column, "2023"), (row, figure, "1")))
    assert scale_of(document.cells[1]) == scale


def test_units_that_are_said_of_all_tables_hold_until_a_table_has_its_own():
    rows = table(("", "2024", "2023"), ("Rent", "5", "4"), ("Total", "5", "4"))
    prose = "<p>Some words.</p>" * 6
    document = read(
        f"<p>(in billions)</p>{rows}{prose}{rows}<p>(Tabular dollars in millions)</p>{prose}{rows}"
        f"<p>(in thousands)</p>{rows}{prose}{rows}"
    )
    totals = [block for block in document.blocks if is_total(block)]
    assert [scale_of(row.cells[1]) for row in totals] == [1e9, 1, 1e6, 1e3, 1e6]
