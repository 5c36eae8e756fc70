import io
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from groundwire.documents.pdf.pictures import Picture
from groundwire.documents.reading import read_document
from groundwire.documents.web_page import read_web_page
from tests.documents.test_pdf import at
from tests.documents.views import stated

TRUE, FALSE = "The rent is 1450.", "The rent is 9875."
SEEN, OTHER = at(50, 700, TRUE), at(50, 650, FALSE)
BOX = "45 645 200 16 re f "
LEFT_OUT = ("a.pdf has hidden or struck-out text, which is left out.",)
RESOURCES = """/Resources <<
    /Font << /F1 << /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>
        /F3 << /Subtype /Type1 /BaseFont /Symbol /ToUnicode 9 0 R >>
        /F2 << /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<<
            /Subtype /CIDFontType0 /BaseFont /STSong-Light
            /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >> >>
    /ExtGState << /Clear << /ca 0 >> /Faint << /ca 0.02 >> /Half << /ca 0.4 >>
        /Lighten << /BM /Lighten >> /Multiply << /BM /Multiply >> >>
    /Properties << /Off 5 0 R /On 6 0 R >> /XObject << /Form 7 0 R /Picture 8 0 R >> >>"""


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr("groundwire.documents.pdf.find_spec", lambda name: None)


def pdf(drawn, *, page="", form="", form_keys="", picture=None, catalog="", extra=()):
    def stream(keys, data):
        data = data.encode() if isinstance(data, str) else data
        return f"<< {keys} /Length {len(data)} >> stream\n".encode() + data + b"\nendstream"

    picture = picture or Image.new("L", (1, 1), 255)
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog}"
        "/OCProperties << /OCGs [5 0 R 6 0 R] /D << /OFF [5 0 R] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R {RESOURCES}{page}>>",
        stream("", drawn),
        "<< /Type /OCG /Name (Off) >>",
        "<< /Type /OCG /Name (On) >>",
        stream(f"/Subtype /Form /BBox [0 0 600 800] {RESOURCES} {form_keys}", form),
        stream(
            f"/Subtype /Image /Width {picture.width} /Height {picture.height} "
            "/ColorSpace /DeviceGray /BitsPerComponent 8",
            picture.tobytes(),
        ),
        *(stream("", each) for each in extra),
    ]
    content, offsets = b"%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(content))
        body = body.encode() if isinstance(body, str) else body
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    end = f"xref\n1 {len(objects)}\n{table}trailer << /Root 1 0 R /Size {len(objects) + 1} >>\n"
    return content + f"{end}startxref\n{len(content)}\n%%EOF".encode()


def read(drawn, **more):
    Path("a.pdf").write_bytes(pdf(drawn, **more))
    return read_document(Path("a.pdf"))


def note(kind, keys):
    return {"page": f"/Annots [<< /Type /Annot /Subtype /{kind} {keys} >>]"}


def scan_of(drawn):
    return pypdfium2.PdfDocument(pdf(drawn))[0].render(1.5).to_pil().convert("L")


WHOLE_PICTURE = "q 600 0 0 800 0 0 cm /Picture Do Q "
HIDDEN = {
    "white": (f"1 g {OTHER}", {}),
    "nearly white": (f"0.98 0.99 0.98 rg {OTHER}", {}),
    "white in CMYK": (f"0 0 0 0 k {OTHER}", {}),
    "white outlines": (f"1 G 1 Tr {OTHER}", {}),
    "white over the true text": (f"1 g {at(50, 700, FALSE)}", {}),
    "blue on blue": (f"0 0 1 rg {BOX} {OTHER}", {}),
    "black on black": (BOX + OTHER, {}),
    "invisible": (f"3 Tr {OTHER}", {}),
    "a clip that nothing fills": (f"7 Tr {OTHER}", {}),
    "invisible on a letterhead": (f"{WHOLE_PICTURE} {SEEN} 3 Tr {at(50, 650, FALSE * 9, 5)}", {}),
    "transparent": (f"/Clear gs {OTHER}", {}),
    "nearly transparent": (f"/Faint gs {OTHER}", {}),
    "blended away": (f"1 g {BOX} 0 g /Lighten gs {OTHER}", {}),
    "tiny": (at(50, 650, FALSE, 1), {}),
    "scaled down": (f"0.1 0 0 0.1 50 500 cm {OTHER}", {}),
    "squeezed": (f"1 Tz {OTHER}", {}),
    "clipped": (f"0 0 10 10 re W n {OTHER}", {}),
    "clipped to nothing": (f"0 0 0 0 re W n {OTHER}", {}),
    "under black": (OTHER + BOX, {}),
    "under white": (f"{OTHER} 1 g {BOX}", {}),
    "under a thick line": (f"{OTHER} 16 w 45 653 m 200 653 l S", {}),
    "under a picture": (f"{OTHER} 200 0 0 16 45 645 cm /Picture Do", {}),
    "under an annotation": (OTHER, note("Square", "/Rect [45 645 200 661] /IC [0 0 0]")),
    "off the page": (at(700, 650, FALSE) + at(50, -40, FALSE), {}),
    "cropped": (at(50, 50, FALSE), {"page": "/CropBox [20 100 600 800]"}),
    "turned page": (f"1 g {OTHER}", {"page": "/Rotate 90"}),
    "layer": (f"/OC /Off BDC {OTHER} EMC", {}),
    "form in a layer": ("/Form Do", {"form": OTHER, "form_keys": "/OC 5 0 R"}),
    "white form": ("1 g /Form Do", {"form": OTHER}),
    "form moved away": ("1 0 0 1 900 0 cm /Form Do", {"form": OTHER}),
    "under a form": (f"{OTHER} 1 0 0 1 0 50 cm /Form Do", {"form": "45 595 200 16 re f"}),
    "hidden note": ("", note("FreeText", f"/Rect [45 645 200 661] /F 2 /Contents ({FALSE})")),
    "note off the page": ("", note("FreeText", f"/Rect [945 645 999 661] /Contents ({FALSE})")),
    "white field": ("", note("Widget", "/Rect [45 645 200 661] /FT /Tx /V (9875) /DA (1 g)")),
}


@pytest.mark.parametrize("way", HIDDEN)
def test_hidden_text_is_left_out_with_one_warning(way):
    drawn, more = HIDDEN[way]
    document = read(SEEN + drawn, **more)
    assert stated(document) == TRUE
    assert [each for each in document.warnings if "scan" not in each.lower()][:1] == [*LEFT_OUT]


VISIBLE = {
    "white on a black bar": (f"{BOX} 1 g {OTHER}", {}),
    "on a turned and cropped page": (
        f"{BOX} 1 g {OTHER}",
        {"page": "/Rotate 270 /CropBox [20 100 500 790]"},
    ),
    "white on a picture": (
        f"q 200 0 0 16 45 645 cm /Picture Do Q 1 g {OTHER}",
        {"picture": Image.new("L", (1, 1), 60)},
    ),
    "light grey": (f"0.8 g {OTHER}", {}),
    "red on green": (f"0 0.5 0 rg {BOX} 1 0 0 rg {OTHER}", {}),
    "small print": (at(50, 650, FALSE, 4), {}),
    "outlined": (f"1 g 2 Tr {OTHER}", {}),
    "a clip that is filled": (f"7 Tr {OTHER} {BOX}", {}),
    "highlighted": (f"{OTHER} /Multiply gs 1 1 0 rg {BOX}", {}),
    "under a tint": (f"{OTHER} /Half gs {BOX}", {}),
    "framed": (f"{OTHER} 3 w 40 640 200 26 re S", {}),
    "layer": (f"/OC /On BDC {OTHER} EMC", {}),
    "under a box in a hidden layer": (f"{OTHER} /OC /Off BDC {BOX} EMC", {}),
    "form": ("1 0 0 1 10 -20 cm /Form Do", {"form": OTHER, "form_keys": "/Matrix [2 0 0 1 0 0]"}),
    "underlined": (f"{OTHER} 50 648.5 75 0.6 re f", {}),
    "overlined": (f"{OTHER} 50 658.5 m 125 658.5 l S", {}),
    "on a table's rule": (f"{OTHER} 20 653 m 580 653 l S", {}),
    "underline note": (OTHER, note("Underline", "/Rect [50 647 130 660]")),
}


@pytest.mark.parametrize("way", VISIBLE)
def test_unusual_text_that_shows_is_read(way):
    drawn, more = VISIBLE[way]
    document = read(SEEN + drawn, **more)
    assert (stated(document).split(), document.warnings) == (f"{TRUE} {FALSE}".split(), ())


@pytest.mark.parametrize("code", ["006D", "F06D", "00B5"])
def test_letters_in_a_font_of_symbols_are_read_as_they_show(code):
    drawn = "BT /F1 10 Tf 50 650 Td (50 ) Tj /F3 10 Tf (m) Tj /F1 10 Tf (g a month) Tj ET"
    assert stated(read(drawn, extra=[f"1 beginbfchar <6D> <{code}> endbfchar"])) == "50 µg a month"


def test_a_font_that_the_machine_lacks_does_not_hide_its_text():
    chinese = f"BT /F2 10 Tf 50 650 Td <{'租金'.encode('utf-16-be').hex()}> Tj ET"
    assert stated(read(f"{BOX} 1 g {chinese}")) == "租金"


@pytest.mark.parametrize("old", ["9875", "1950"])
@pytest.mark.parametrize("end", [".", " a month, in advance."])
def test_a_value_pasted_over_another_is_the_one_read(old, end):
    patch = f"1 g 99 647 23.2 12 re f 0 g {at(99.5, 650, '1450')}"
    text = stated(read(at(50, 650, f"The rent is {old}{end}") + patch))
    assert text.replace(" .", ".") == f"The rent is 1450{end}"


@pytest.mark.parametrize("other", [f"({FALSE})", f"<FEFF{FALSE.encode('utf-16-be').hex()}>"])
def test_what_is_drawn_is_read_and_not_its_replacement_text(other):
    assert stated(read(f"/Span << /ActualText {other} >> BDC {SEEN} EMC")) == TRUE


def test_text_with_a_hidden_twin_is_read():
    assert stated(read(f"1 g {SEEN} 0 g {SEEN}")) == TRUE


def test_the_part_of_a_line_that_runs_off_the_page_is_left_out():
    assert stated(read(at(524, 700, f"{TRUE} {FALSE}"))) == TRUE


REDLINE = at(50, 650, "The monthly rent is $900 $950")
QUAD = "/QuadPoints [136 659 159 659 136 647 159 647] /Rect [136 647 159 659]"


@pytest.mark.parametrize(
    "drawn, more",
    [
        (f"{REDLINE} 136.5 652.6 22.5 0.6 re f", {}),
        (f"{REDLINE} 136.5 652 22.5 2.2 re f", {}),
        (f"136.5 652.6 22.5 0.6 re f {REDLINE}", {}),
        (f"{REDLINE} 1 0 0 RG 136.5 653 m 159 653 l 50 100 m 500 100 l S", {}),
        (f"{REDLINE} 135 650 m 160 657 l S", {}),
        (f"{REDLINE} 136.5 652 m 159 652 l S 136.5 654 m 159 654 l S 162 648.5 22 0.6 re f", {}),
        (f"0 1 -1 0 700 0 cm {REDLINE} 136.5 653 m 159 653 l S", {}),
        (f"{REDLINE} 1 0 0 1 100 600 cm /Form Do", {"form": "36.5 53 m 59 53 l S"}),
        (REDLINE, note("StrikeOut", QUAD)),
        (REDLINE, note("StrikeOut", "/Rect [136 647 159 659]")),
        (REDLINE, note("Line", "/L [136 653 159 653] /Rect [136 650 159 656]")),
        (REDLINE, note("Ink", "/InkList [[136 653 147 654 159 653]] /Rect [136 650 159 656]")),
    ],
)
def test_struck_text_is_left_out(drawn, more):
    document = read(drawn, **more)
    assert (stated(document), document.warnings) == ("The monthly rent is $950", LEFT_OUT)


@pytest.mark.parametrize("stamp", ["", at(50, 20, "Page 1")])
@pytest.mark.parametrize(
    "drawn", [f"{WHOLE_PICTURE} q 3 Tr {SEEN} Q ", SEEN + WHOLE_PICTURE], ids=["over", "under"]
)
def test_the_layer_of_a_scan_is_its_text(drawn, stamp):
    document = read_web_page(pdf(drawn + stamp, picture=scan_of(SEEN)), "", "a.pdf")
    assert stated(document).startswith(TRUE)
    assert LEFT_OUT[0] not in document.warnings


def test_a_box_over_a_scan_hides_its_layer_there():
    content = pdf(f"{WHOLE_PICTURE} 3 Tr {SEEN} {OTHER} {BOX}", picture=scan_of(SEEN + OTHER))
    assert stated(read_web_page(content, "", "a.pdf")) == TRUE


def test_a_reports_picture_does_not_show_what_is_hidden():
    read(SEEN + at(50, 650, "Nobody can see this", 2))
    picture = Picture(Path("a.pdf"), 1)
    below = Image.open(io.BytesIO(picture.image)).convert("L").crop((0, 240, picture.width, 400))
    assert below.getextrema()[0] > 240
