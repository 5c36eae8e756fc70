from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from groundwire.documents.reading import read_document
from groundwire.errors import InputError
from tests.documents.test_pdf import at, table
from tests.documents.test_unseen_pdf import note, read, scan_of
from tests.documents.views import stated

DATA = "<xfa:datasets><xfa:data><rent>1450</rent></xfa:data></xfa:datasets>"
XFA = "/AcroForm << /Fields [] /XFA [(datasets) 9 0 R] >>"
ROWS = ("Item", "Count", "Price"), ("Flour", "40", "12.50"), ("Barley", "15", "8.20")


def test_a_dynamic_xfa_form_is_refused_by_name(caplog):
    with pytest.raises(InputError, match=r"XFA form.*Print it"):
        read(at(50, 700, "Please wait..."), catalog=f"{XFA} /NeedsRendering true ", extra=[DATA])
    assert not caplog.records


def test_a_static_xfa_form_is_read_from_its_fields_or_else_warned_of(caplog):
    field = note("Widget", "/Rect [90 695 200 711] /FT /Tx /V (1450)")
    filled = read(at(50, 700, "Rent:"), catalog=XFA, extra=[DATA], **field)
    assert (filled.text, filled.warnings, caplog.records) == ("Rent: 1450", (), [])
    assert "XFA form" in read(at(50, 700, "Rent:"), catalog=XFA, extra=[DATA]).warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_scan_is_turned_upright_before_it_is_read(degrees):
    drawn = at(50, 700, "The mill sold these goods in May.") + "".join(table(*ROWS))
    scan_of(drawn).rotate(degrees, expand=True).save("a.pdf")
    document = read_document(Path("a.pdf"))
    assert stated(document).split("\n\n") == [
        "The mill sold these goods in May.",
        "Item: Flour; Count: 40; Price: 12.50",
        "Item: Barley; Count: 15; Price: 8.20",
    ]
    left, top, right, bottom = document.blocks[0].box
    from_the_head = {0: top, 90: left, 180: 1 - bottom, 270: 1 - right}[degrees % 360]
    assert from_the_head == pytest.approx(0.115, abs=0.01)


def write_scan(*lines):
    from matplotlib import get_data_path

    font = ImageFont.truetype(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf", 24)
    picture = Image.new("L", (1200, 400), 255)
    ImageDraw.Draw(picture).multiline_text((60, 60), "\n".join(lines), font=font, spacing=24)
    picture.save("a.pdf")
    return Path("a.pdf")


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        ("Договор аренды № 2 от 1 марта 2024 года.", "Арендная плата составляет 1450 рублей."),
        ("דמי השכירות הם 1450 שקלים לחודש", "החוזה נחתם ביום 1 במרץ 2024"),
    ],
    ids=["Russian", "Hebrew"],
)
def test_a_scan_in_a_script_that_the_model_lacks_is_unread(lines):
    with pytest.raises(InputError, match=r"not read, on page 1.*Latin"):
        read_document(write_scan(*lines))


@pytest.mark.slow
def test_a_scan_that_is_partly_illegible_says_so():
    english = "The tenant pays the rent on the first day of each month."
    document = read_document(write_scan(english, english, "Плата составляет 1450 рублей."))
    assert "1450" not in stated(document) and english in stated(document)
    assert "not read, on page 1" in document.warnings[1]
