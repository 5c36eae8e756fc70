"""Tables, labels and tick boxes on a PDF's page."""

from pathlib import Path

import pytest

from groundwire.documents.pdf.direction import Glyph, as_written, shown_words
from groundwire.documents.reading import read_document
from tests.documents.test_pdf import at, lines, table, write_pdf
from tests.documents.views import stated

HEADER = ["Item", "Stock", "Price"]
ROWS = [["Flour", "58", "3.50"], ["Sugar", "61", "4.25"], ["Rye", "7", "2.10"]]
TILES = "".join(at(x, y, "DRAFT") for x in range(60, 500, 52) for y in range(20, 790, 43))
SAID = [f"Item: {item}; Stock: {stock}; Price: {price}" for item, stock, price in ROWS]


def read(*pages):
    return read_document(write_pdf(Path("a.pdf"), *pages))


def said(*pages):
    return stated(read(*pages)).split("\n\n")


def labels(document):
    return [(cell.headers[-1].text, cell.text) for cell in document.cells if cell.headers]


def rule(x, y, to_x, to_y):
    return f"{x} {y} m {to_x} {to_y} l S "


def lattice(xs, ys):
    return [*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)]


def test_rules_give_merged_cells_and_a_header_of_two_levels():
    rules = [
        *lattice([45, 155, 375], [665, 615, 585, 565]),
        *(rule(265, 645, 265, 565), rule(155, 645, 375, 645)),
    ]
    texts = [
        *(at(240, 650, "Quarter"), at(160, 625, "2024"), at(270, 625, "2025")),
        *(at(160, 596, "310"), at(270, 596, "420"), *lines("Net sales", "Europe", top=602)),
        *table(["Rent", "5", "6"], top=570),
    ]
    assert said([*rules, *texts]) == [
        "Net sales Europe; Quarter 2024: 310; Quarter 2025: 420",
        "Rent; Quarter 2024: 5; Quarter 2025: 6",
    ]


@pytest.mark.parametrize("ys", [[662, 646], [662, 646, 600], [646, 632, 618, 604]])
def test_a_table_that_is_ruled_in_part_keeps_its_rows(ys):
    assert said([*lattice([45, 155, 265, 375], ys), *table(HEADER, *ROWS)]) == SAID


@pytest.mark.parametrize("lift", [0, 5, 10])
def test_a_wrapped_cell_is_whole_wherever_its_neighbours_stand(lift):
    wrapped = [at(50, 634, "Barley from"), at(50, 623, "Upper Lorne")]
    drawn = [*table(HEADER), *wrapped, at(160, 623 + lift, "9"), at(270, 623 + lift, "1.50")]
    assert said([*drawn, *table(*ROWS, top=607)]) == [
        "Item: Barley from Upper Lorne; Stock: 9; Price: 1.50",
        *SAID,
    ]


@pytest.mark.parametrize("rest", [1, 2])
def test_rows_on_the_next_page_keep_their_columns(rest):
    first, more = table(HEADER, *ROWS, top=120), [["Oats", "", "9.99"], ROWS[0]][:rest]
    assert said(first, table(*more, top=760)) == [
        *SAID,
        *["Item: Oats; Price: 9.99", SAID[0]][:rest],
    ]


def test_a_table_under_a_line_of_its_own_takes_nothing_from_the_last_page():
    def page(month, top):
        return [at(50, top + 16, f"As of {month} (in thousands)"), *table(HEADER, *ROWS, top=top)]

    last = read(page("November", 120), page("May", 740)).cells[-1]
    assert [note.text for note in last.notes] == ["As of May (in thousands)"]


@pytest.mark.parametrize(
    "mark",
    [
        f"0.8 g {at(130, 615, 'DRAFT', 48)} 0 g ",
        f"1 0 0 rg {at(130, 615, 'DRAFT', 40)} 0 g ",
        f"0.8 g {TILES} 0 g ",
    ],
)
def test_a_watermark_or_a_stamp_is_kept_out_of_a_table(mark):
    assert said([mark, *table(HEADER, *ROWS)]) == [*SAID, "DRAFT"]


def test_blocks_side_by_side_do_not_label_one_another():
    address = lines("Bill to:", "Birch Ltd", "4 Alder Street", "Portland")
    facts = [
        at(x, 650 - 15 * n, text)
        for n, pair in enumerate(
            [("Number", "A-701"), ("Date", "5 May 2025"), ("Terms", "30 days")]
        )
        for x, text in zip((350, 450), pair, strict=True)
    ]
    assert labels(read([*address, *facts])) == [
        ("Bill to", "Birch Ltd"),
        *(("Number", "A-701"), ("Date", "5 May 2025"), ("Terms", "30 days")),
    ]


def test_a_box_of_a_form_has_its_label_in_small_print():
    names = [("Surname", "Lorne"), ("Town", "Bath"), ("Trade", "Miller"), ("Since", "1999")]
    places = [(x, y) for y in (655, 625) for x in (50, 250)]
    drawn = [
        at(x, y, a, 7) + at(x, y - 12, b) for (x, y), (a, b) in zip(places, names, strict=True)
    ]
    assert labels(read([*lattice([45, 245, 445], [665, 635, 605]), *drawn])) == names


def test_sums_under_the_rows_are_no_rows():
    document = read(table(HEADER, *ROWS, ["", "Net", "9.85"], ["", "Tax", "1.97"]))
    assert stated(document).split("\n\n") == [*SAID, "Net: 9.85", "Tax: 1.97"]
    assert document.cells[0].table.rows == 3


@pytest.mark.parametrize("tick", [rule(182, 650, 188, 657), at(182, 650, "x")])
def test_drawn_boxes_have_their_state_and_a_bullet_has_none(tick):
    words = [at(50, 650, "Paid by:"), at(114, 650, "Cheque"), at(194, 650, "Transfer")]
    boxes = "100 648 10 10 re S 180 648 10 10 re S 50 599 8 8 re f "
    document = read([*words, boxes, tick, at(64, 600, "Keep this page.")])
    assert [(cell.text, cell.ticked) for cell in document.cells] == [
        ("Cheque", False),
        ("Transfer", True),
    ]
    assert document.text.endswith("\n\nKeep this page.")


@pytest.mark.parametrize("drawn", [sorted, lambda glyphs: sorted(glyphs, key=lambda e: -e.left)])
def test_hebrew_reads_as_written_in_whichever_order_it_is_drawn(drawn):
    shown = "Acme Ltd תרבחל (17% ללוכ) 1,200 םולשת"
    glyphs = [Glyph(e, 5 * n, 5 * n + 5, 0, 2 * n) for n, e in enumerate(shown) if e != " "]
    words = ("".join(glyph.text for glyph in word) for word in shown_words(drawn(glyphs), 10))
    assert as_written(" ".join(words)) == "תשלום 1,200 (כולל 17%) לחברת Acme Ltd"


def test_a_row_of_two_staggered_lines_keeps_its_columns():
    teams = ["Bath", "The Upper Lorne Masters Club", "Ely"]
    drawn = [at(50, 670, "Rank"), at(160, 670, "Team"), at(280, 670, "Time")]
    for number, team in enumerate(teams):
        y = 650 - 27 * number
        drawn += [at(50, y, str(number + 1)), at(160, y, team), at(272, y - 9, f"1:0{number}.50")]
    assert said(drawn) == [
        f"Rank: {n + 1}; Team: {e}; Time: 1:0{n}.50" for n, e in enumerate(teams)
    ]


def test_addresses_that_are_drawn_line_by_line_are_no_header():
    parties = table(
        ["Lorne Mills", "", "Bill to"], ["2 Mill Lane", "", "Birch Ltd"], ["", "", "Ely"], top=720
    )
    facts = table(
        ["Number", "Date", "Due", "Customer"], ["A-701", "5 May 2025", "4 June 2025", "17"]
    )
    assert labels(read([*parties, *facts])) == [
        *(("Bill to", "Birch Ltd"), ("Number", "A-701"), ("Date", "5 May 2025")),
        *(("Due", "4 June 2025"), ("Customer", "17")),
    ]


def test_a_title_above_a_header_cuts_nothing_off_it():
    titles = [at(50, 720, "Part I"), at(110, 708, "Statement of earnings")]
    periods = [at(185, 694, "Three months ended"), at(410, 694, "Six months ended")]
    rows = table(
        ["", "2024", "2023", "2024", "2023"], ["Sales", "5.1", "4.2", "9.8", "8.7"], top=650
    )
    assert said([*titles, *periods, *rows])[-1].startswith(
        "Sales; Three months ended 2024: 5.1; Three months ended 2023: 4.2; Six months ended 2024"
    )


def test_a_dash_is_no_label():
    assert (
        said(table(["Rent", "(16.1)", "—", "(16.1)"], ["Tax", "2.0", "3.0", "5.0"]))[0]
        == "Rent; (16.1); —; (16.1)"
    )


def test_options_side_by_side_are_no_header_of_the_table_under_them():
    options = table(["Pay by: [ ] Cheque", "[x] Transfer", "[ ] Cash"], top=668)
    assert said([*options, *table(HEADER, *ROWS)])[-3:] == SAID
