import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from groundwire.documents import pdf
from groundwire.documents.reading import read_document
from groundwire.errors import InputError
from tests.documents.views import sections, stated

SAMPLES = Path(__file__).parent / "samples"
LEFT = [
    "The mill sends its flour by road to each of",
    "the bakeries in the valley, and the driver",
    "keeps a note of every toll that he pays on",
    "the way, so that the buyer can make a reim-",
]
RIGHT = [
    "bursement at the end of the month. Sacks",
    "that arrive torn are replaced within a week",
    "and the mill bears the cost of taking them",
    "back from the buyer in a lorry of its own.",
]


def at(x, y, text, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET "


def lines(*texts, x=50, top=650):
    return [at(x, top - 12 * number, text) for number, text in enumerate(texts)]


def table(*rows, top=650):
    return [
        at(50 + 110 * column, top - 14 * number, text)
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    ]


def write_pdf(path, *pages, password=None, title="Annual report"):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): entries[key] for key in entries})

    writer = PdfWriter()
    names = {"Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"}
    font = dictionary(**{key: NameObject(name) for key, name in names.items()})
    for drawn in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        content = StreamObject()
        content.set_data("".join(drawn).encode())
        page.replace_contents(content)
    writer.add_metadata({"/Title": title})
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


@pytest.fixture
def read(tmp_path):
    return lambda *pages, **more: read_document(write_pdf(tmp_path / "deed.pdf", *pages, **more))


def by_page(document):
    return [(each[2], text) for each in sections(document) for text in each[1]]


def test_a_word_processors_pdf_says_what_its_source_says():
    document = read_document(SAMPLES / "agreement.pdf")
    *texts, (last_page, columns) = by_page(document)
    assert texts == [
        (1, "Lorne Mills supply terms"),
        (1, "Terms"),
        (1, "A batch holds 10^6 cells in H2O, at 10^-3 g from the 1st day."),
        (1, "The fee is 950^1 euros."),
        (1, "Notice is thirty days."),
        *((1, item) for item in ("4. Delivery.", "(a) By road.", "(b) By rail.", "5. Payment.")),
        (1, "1 Before tax."),
        (2, "Prices"),
        (2, "(in thousands of euros)"),
        (2, "Item: Flour; 2023: 1,200; 2024: 1,350"),
        (2, "Item: Oats rolled and packed in sacks of waxed paper; 2024: 90"),
        (2, "Item: Rye; 2023: 75; 2024: 80"),
        (3, "Carriage"),
    ]
    assert (
        last_page == 3 and columns == sections(read_document(SAMPLES / "agreement.docx"))[3][1][0]
    )
    assert sections(document)[-2][0] == ("Prices", "(in thousands of euros)")
    assert (document.title, document.name) == ("agreement", "agreement.pdf")
    (warning,) = document.warnings
    assert "struck-out text" in warning


def test_a_forms_values_stand_beside_their_labels():
    assert stated(read_document(SAMPLES / "form.pdf")).split("\n\n") == [
        "Claimant: Zoë Lorne",
        "Insured: ☒ Yes; ☐ No",
        "Remarks: Paid 120 euros",
        "Plan: Gold",
    ]


@pytest.mark.parametrize(
    "drawn",
    [
        ["BT /F1 10 Tf 50 650 Td (Over 10) Tj /F1 6 Tf 4 Ts (6) Tj /F1 10 Tf 0 Ts ( cells) Tj ET"],
        ["BT /F1 10 Tf 50 650 Td (Over 10) Tj 4 Ts (6) Tj 0 Ts ( cells) Tj ET"],
        [at(50, 650, "Over 10"), at(92, 650, "cells"), at(50, 600, "End"), at(85.6, 654, "6", 6)],
    ],
    ids=["smaller", "same size", "drawn last"],
)
def test_a_raised_digit_never_joins_its_number(read, drawn):
    assert stated(read(drawn)).startswith("Over 10^6 cells")


@pytest.mark.parametrize(
    "start, end, word",
    [
        ("reim-", "bursement", "reimbursement"),
        ("heavy-", "duty", "heavy-duty"),
        ("in-", "formation", "information"),
        ("REIM-", "BURSEMENT", "REIMBURSEMENT"),
        ("COVID-", "19", "COVID-19"),
        ("2019-", "2020", "2019-2020"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("Rückerstat-", "tung", "Rückerstattung"),
        ("non-", "exclusive or non-exclusive", "non-exclusive or non-exclusive"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own(
    read, tmp_path, start, end, word
):
    wrapped = f"The buyer and the seller have both agreed on the {start}", f"{end} terms."
    whole = f"The buyer and the seller have both agreed on the {word} terms."
    assert stated(read(lines(*wrapped))) == whole
    for name in ("a.txt", "a.md", "a.html"):
        (tmp_path / name).write_text("\n".join(wrapped), "utf-8")
        assert stated(read_document(tmp_path / name)) == whole


def test_a_word_cut_by_a_page_stays_on_the_first(read):
    (_, first), (_, second) = by_page(read(lines(*LEFT), lines(*RIGHT)))
    assert first.endswith("a reimbursement") and second.startswith("at the end")


@pytest.mark.parametrize("order", [range(8), [4, 5, 6, 7, 0, 1, 2, 3], [0, 4, 1, 5, 2, 6, 3, 7]])
def test_columns_are_read_in_turn_however_they_were_drawn(read, order):
    drawn = lines(*LEFT) + lines(*RIGHT, x=270)
    assert stated(read([drawn[n] for n in order])) == " ".join(LEFT + RIGHT).replace("- ", "")


def test_short_columns_above_a_table(read):
    drawn = [*lines(*LEFT), *lines(*RIGHT, x=270), *table(*[("Rye", "1", "2")] * 30, top=560)]
    assert stated(read(drawn)).startswith(" ".join(LEFT + RIGHT).replace("- ", "") + "\n\nRye; 1")


def test_a_page_on_its_side_is_read_along_its_lines(read):
    turned = ["q 0 1 -1 0 700 0 cm ", *lines(*RIGHT), "Q ", at(50, 20, "Draft")]
    assert stated(read(turned)) == " ".join(RIGHT) + "\n\nDraft"


@pytest.mark.parametrize("by_column", [False, True])
def test_a_table_keeps_its_header_on_the_next_page(read, by_column):
    first = table(("Grain", "Bought", "Sold"), ("Rye", "(24)", "(22)"), ("Oats", "", "$ 7"))
    if by_column:
        first.sort(key=lambda drawn: int(drawn.split()[4]))
    assert by_page(read(first, table(("Corn", "1", "2"), ("Rice", "3", "4")))) == [
        (1, "Grain: Rye; Bought: (24); Sold: (22)"),
        (1, "Grain: Oats; Sold: $ 7"),
        (2, "Grain: Corn; Bought: 1; Sold: 2"),
        (2, "Grain: Rice; Bought: 3; Sold: 4"),
    ]


@pytest.mark.parametrize(
    "first",
    [("Rye", "Ayr", "1"), ("Rye", "Ayr", "Ann"), ("Rye", "1", "2", "3")],
    ids=["figures", "words", "wider"],
)
def test_a_table_under_another_has_its_own_header(read, first):
    above = ("Grain", "Mill", "Sold", "Left")[: len(first)], first, first
    text = stated(
        read(table(*above, ("Then:",), ("Drink", "Net", "Gross"), *[("Tea", "3", "4")] * 2))
    )
    assert text.endswith("\n\nThen:" + "\n\nDrink: Tea; Net: 3; Gross: 4" * 2)


@pytest.mark.parametrize("first", [("Oats", "3", "4"), ("Oats", "n/a", "n/a")])
def test_a_group_of_rows_starts_no_new_table(read, first):
    rows = (
        ("Grain", "Net", "Gross"),
        *[("Rye", "1", "2")] * 2,
        ("Abroad",),
        first,
        ("Corn", "5", "6"),
    )
    assert stated(read(table(*rows))).endswith("Grain: Corn; Net: 5; Gross: 6")


def test_three_narrow_columns_are_no_table(read):
    texts = textwrap.wrap(" ".join(RIGHT[1:] * 5), 22)[:27]
    drawn = [each for n in range(3) for each in lines(*texts[n * 9 :][:9], x=50 + 130 * n)]
    assert stated(read(drawn)).split() == " ".join(texts).split()


def test_a_header_over_two_columns_names_both(read):
    rows = table(("", "2023", "2024", "2023", "2024"), ("Rye", "1", "2", "3", "4"))
    text = stated(read([at(205, 664, "Spring"), at(425, 664, "Autumn"), *rows]))
    assert text == "Rye; Spring 2023: 1; Spring 2024: 2; Autumn 2023: 3; Autumn 2024: 4"


def test_labels_and_values_are_not_taken_for_a_header(read):
    text = stated(read(table(("Customer", "Acme"), ("Net", "400"), ("Total", "450"))))
    assert text == "Customer: Acme\n\nNet: 400\n\nTotal: 450"


def test_running_heads_go_but_what_differs_from_page_to_page_stays(read):
    def page(n):
        margins = (
            at(50, 770, "Lorne Mills"),
            at(50, 20, f"Page {n} of 6"),
            at(50, 60, f"Invoice {n}"),
        )
        return [*margins, at(50, 400, "Paid in full.")]

    texts = [(n, text) for n in range(1, 7) for text in ("Paid in full.", f"Invoice {n}")]
    assert by_page(read(*map(page, range(1, 7)))) == [(1, "Lorne Mills"), *texts]


@pytest.mark.parametrize(
    "stored, title",
    [("Annual report", "Annual report"), ("untitled", "deed"), ("Microsoft Word - v2", "deed")],
)
def test_a_placeholder_is_no_title(read, stored, title):
    assert read(lines("Text."), title=stored).title == title


@pytest.fixture
def half_scanned(tmp_path):
    typed = write_pdf(tmp_path / "typed.pdf", [at(50, 650, "The fee is 950 euros.", 16)])
    pypdfium2.PdfDocument(typed)[0].render(1.5).to_pil().save(tmp_path / "scan.pdf")
    writer = PdfWriter(clone_from=typed)
    writer.add_blank_page()
    writer.append(tmp_path / "scan.pdf")
    writer.write(tmp_path / "both.pdf")
    return tmp_path / "both.pdf"


def test_a_scanned_page_is_named(half_scanned, monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    (warning,) = read_document(half_scanned).warnings
    assert "page 3 of" in warning and "groundwire[ocr]" in warning
    with pytest.raises(InputError, match=r"holds no text.*page 1 .*\[ocr\]"):
        read_document(half_scanned.with_name("scan.pdf"))


@pytest.mark.slow
def test_a_scanned_page_is_read_with_the_extra(half_scanned):
    document = read_document(half_scanned)
    assert by_page(document) == [(1, "The fee is 950 euros."), (3, "The fee is 950 euros.")]
    assert document.warnings[0].startswith("OCR read page 3 of")


def test_threads_can_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        texts = {stated(each) for each in pool.map(read_document, [SAMPLES / "agreement.pdf"] * 8)}
    assert len(texts) == 1


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda path: write_pdf(path, []), "holds no text"),
        (lambda path: write_pdf(path, lines("Secret."), password="word"), "password"),
        (lambda path: path.write_bytes(b"%PDF-1.4 cut short"), "as a PDF"),
        (lambda path: path.symlink_to("gone"), "cannot be read"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "report.pdf")
    with pytest.raises(InputError, match=rf"report\.pdf.*{cause}"):
        read_document(tmp_path / "report.pdf")
