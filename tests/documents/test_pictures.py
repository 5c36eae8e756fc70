from pathlib import Path

import pypdfium2
import pytest
from pypdf import PdfWriter

from groundwire.documents.pdf.pictures import Picture
from groundwire.documents.reading import read_document
from groundwire.errors import InputError
from groundwire.schemas.places import Span
from tests.documents.test_pdf import LEFT, RIGHT, SAMPLES, at, lines, write_pdf


def boxes(path, number, quote, after=""):
    """Of the quote in the text as it was read, in points from the bottom left of the page."""
    document = read_document(path)
    page = next(block for block in document.blocks if block.page == number).span.start
    start = document.text.index(quote, document.text.index(after, page))
    width, height = pypdfium2.PdfDocument(path)[number - 1].get_size()
    return [
        (left * width, (1 - bottom) * height, right * width, (1 - top) * height)
        for left, top, right, bottom in document.boxes(Span(start, start + len(quote)))
    ]


def corners(found):
    return [pytest.approx(box[:2], abs=4) for box in found]


def test_a_quote_is_followed_over_a_broken_word_into_the_next_column():
    path = write_pdf(Path("a.pdf"), [*lines(*LEFT), *lines(*RIGHT, x=320)])
    quote = "the way, so that the buyer can make a reimbursement at the end of the month"
    assert corners(boxes(path, 1, quote)) == [(50, 614), (320, 650)]


def test_of_words_that_stand_twice_the_quoted_ones_are_marked():
    texts = ["Flour is sent weekly.", "Payment is due in a month.", "Oats come by rail."]
    path = write_pdf(Path("a.pdf"), lines(*texts, texts[1], *LEFT))
    assert corners(boxes(path, 1, texts[1])) == [(50, 638)]
    assert corners(boxes(path, 1, texts[1], after="Oats")) == [(50, 614)]


def test_a_common_word_is_marked_in_the_quote_however_often_it_came_before():
    many = [f"Row {n}: the oats, the rye, the salt and the flour." for n in range(40)]
    path = write_pdf(Path("a.pdf"), lines(*many, "The mill pays the toll."))
    assert corners(boxes(path, 1, "The mill pays the toll.")) == [(50, 170)]


def test_a_turned_and_cropped_page_is_marked_where_it_is_seen():
    writer = PdfWriter(write_pdf(Path("a.pdf"), [at(150, 700, "Rye is dear."), *lines(*LEFT)]))
    writer.pages[0].rotate(90).cropbox.left = 40
    writer.write("b.pdf")
    left, _, _, top = boxes(Path("b.pdf"), 1, "Rye is dear.")[0]
    assert (left, top) == pytest.approx((700, 450), abs=4)


@pytest.mark.parametrize(
    ("name", "number", "quote", "shown"),
    [("agreement.pdf", 2, "1,350", "1,350"), ("form.pdf", 1, "Zoë Lorne", None)],
)
def test_a_table_cell_and_a_form_field_are_found(name, number, quote, shown):
    (box,) = found = boxes(SAMPLES / name, number, quote)
    if shown:
        layer = pypdfium2.PdfDocument(SAMPLES / name)[number - 1].get_textpage()
        assert layer.get_text_bounded(*box).strip() == shown
    else:
        assert corners(found) == [(130, 698)]


@pytest.mark.slow
def test_a_scan_is_marked_by_ocr():
    printed = write_pdf(Path("a.pdf"), lines(*LEFT[:3]))
    pypdfium2.PdfDocument(printed)[0].render(3).to_pil().save("scan.pdf", resolution=216)
    assert corners(boxes(Path("scan.pdf"), 1, LEFT[1])) == [(50, 637)]


def test_a_picture_marks_a_box_within_its_crop_and_a_missing_page_is_an_error():
    path = write_pdf(Path("a.pdf"), lines(*LEFT, *RIGHT, x=100))
    (box,) = Picture(path, 1).shown(read_document(path).boxes(Span(0, 3)))
    assert 0 < box.left < 0.05
    with pytest.raises(InputError, match="Page 2"):
        Picture(path, 2)
