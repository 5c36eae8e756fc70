"""Formats besides those of today's Office."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import openpyxl
import pypdfium2
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from PIL import Image

from groundwire.documents import pdf, photo
from groundwire.documents.pdf.pictures import Picture
from groundwire.documents.reading import read_document
from groundwire.errors import InputError
from groundwire.retrieval.snippets import cut
from tests.documents.outlook_files import message
from tests.documents.test_pdf import table, write_pdf
from tests.documents.views import stated
from tests.standins.server import Response, serving

SAMPLES = Path(__file__).parent / "samples"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_document(Path(name))


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("agreement.odt", "agreement.docx"),
        ("budget.xls", "budget.xlsx"),
        ("budget.ods", "budget.xlsx"),
    ],
)
def test_a_file_reads_as_its_twin_in_todays_office_does(name, twin):
    one, other = (read_document(SAMPLES / each) for each in (name, twin))
    assert stated(one).replace(".50", ".5").replace(".00", "") == stated(other)
    assert len(one.warnings) == len(other.warnings)


def test_rich_text_keeps_its_powers_notes_and_tables():
    text = stated(read_document(SAMPLES / "agreement.rtf"))
    assert "A batch holds 10^6 cells in H2O, at 10^-3 g from the 1st day." in text
    assert "Before tax.] euros." in text and "Notice is thirty days." in text
    assert "Item: Flour; 2023: 1,200; 2024: 1,350" in text


@pytest.mark.parametrize("hiding", [r"\v", r"\strike", r"\deleted", r"\fs2", r"\cf1"])
def test_rich_text_that_nobody_sees_is_left_out(hiding):
    colours = r"{\colortbl;\red255\green255\blue255;}"
    document = read("a.rtf", rf"{{\rtf1\ansi{colours} It costs {{{hiding} 60\'80}}30 \u8364?.}}")
    assert stated(document) == "It costs 30 €." and "hidden" in document.warnings[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.doc", r"{\rtf1 Rent: 950}"),
        ("a.doc", "<html><p>Rent: 950"),
        ("a.xls", "\ufeff<table><tr><td>Rent<td>950</table>"),
        ("a.xls", "Rent\n950".replace("\n", "\tNote\n")),
    ],
)
def test_an_export_under_an_old_name_is_read_as_what_it_is(name, content):
    assert stated(read(name, content)) == "Rent: 950"


def test_an_old_word_file_names_what_it_needs(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="install LibreOffice"):
        read("a.doc", OLE)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="It needs LibreOffice.")
def test_an_old_word_file_is_read_by_libreoffice(tmp_path):
    own = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    task = ["--headless", "--convert-to", "doc", SAMPLES / "agreement.odt"]
    subprocess.run(["soffice", own, *task], check=True)
    expected = stated(read_document(SAMPLES / "agreement.docx"))
    assert stated(read_document(Path("agreement.doc"))) == expected
    with pytest.raises(InputError, match="damaged"):
        read("b.doc", OLE + bytes(2000))


def test_an_outlook_message_is_read_with_its_attachments():
    attached = {"terms.txt": b"Notice is thirty days.", "call.mp3": b"ID3"}
    document = read("a.msg", message("The lease", "The rent is 950 €.", attached))
    assert document.title == "The lease" and document.published is None
    assert stated(document).endswith("The rent is 950 €.\n\nNotice is thirty days.")
    assert "call.mp3" in document.gaps[0].reason


def test_xml_gives_records_with_their_names():
    lines = "".join(f"<c:Line><Item>{item}</Item><Sum cur='EUR'>5</Sum></c:Line>" for item in "AÄ")
    xml = "<?xml version='1.0' encoding='latin-1'?><Bill xmlns:c='c' no='7'>"
    xml += f"{lines}<Note>Pay <b>now</b></Note></Bill>"
    assert stated(read("a.xml", xml.encode("latin-1"))).split("\n\n") == [
        "no: 7; Note: Pay now",
        "Item: A; Sum: 5 (cur EUR)",
        "Item: Ä; Sum: 5 (cur EUR)",
    ]


def test_xml_opens_no_file_that_it_names(tmp_path):
    (other := tmp_path / "other.txt").write_text("Not for reading")
    with pytest.raises(InputError, match="not well-formed"):
        read("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>')


def test_a_sheet_that_repeats_a_row_without_end_is_refused():
    source, made = zipfile.ZipFile(SAMPLES / "budget.ods"), io.BytesIO()
    with zipfile.ZipFile(made, "w") as archive:
        for name in source.namelist():
            row = b"<table:table-row "
            archive.writestr(
                name,
                source.read(name).replace(row, row + b'office:number-rows-repeated="99999999" '),
            )
    with pytest.raises(InputError, match="too large"):
        read("a.ods", made.getvalue())


def test_a_figure_is_given_as_it_is_stored_and_as_it_is_shown():
    book = openpyxl.Workbook()
    for row, (value, form) in enumerate(
        [(3850 / 3, '"$"#,##0.00'), (0.87234, "0.0%"), (2.5, "0.00")], 1
    ):
        book.active.cell(row, 1, "Mean")
        book.active.cell(row, 2, value).number_format = form
    book.save("a.xlsx")
    cells = [(cell.text, cell.shown) for cell in read_document(Path("a.xlsx")).cells]
    assert cells == [("$1283.33333333333", "$1283.33"), ("87.234%", "87.2%"), ("2.5", "")]


def test_smartart_in_a_word_file_is_read_once():
    schemas, document = "http://schemas.openxmlformats.org", docx.Document()
    words = f'<d xmlns="{schemas}/drawingml/2006/main"><p><r><t>Mill the rye</t></r></p></d>'
    data = Part(
        PackURI("/word/diagrams/data1.xml"),
        "application/xml",
        words.encode(),
        document.part.package,
    )
    link = document.part.relate_to(data, f"{schemas}/officeDocument/2006/relationships/diagramData")
    names = f'xmlns="{schemas}/drawingml/2006/diagram"'
    names += f' xmlns:r="{schemas}/officeDocument/2006/relationships"'
    paragraph = document.add_paragraph("The steps:")
    paragraph.add_run().element.append(parse_xml(f'<relIds {names} r:dm="{link}"/>'))
    document.save("a.docx")
    assert stated(read_document(Path("a.docx"))) == "The steps:\n\nMill the rye"


@pytest.fixture
def receipt():
    rows = table(
        ["Item", "Count", "Price"], ["Flour", "12", "3.50"], ["Sugar", "17", "4.25"], top=770
    )
    page = pypdfium2.PdfDocument(write_pdf(Path("a.pdf"), rows))[0]
    return page.render(3, crop=(20, 700, 260, 0)).to_pil()


def test_without_the_extra_a_photo_names_it(receipt, monkeypatch):
    monkeypatch.setattr(pdf, "find_spec", lambda name: None)
    receipt.save("a.png")
    with pytest.raises(InputError, match=r"Install groundwire\[ocr\]"):
        read_document(Path("a.png"))


def test_a_photo_is_drawn_as_a_viewer_turns_it(receipt):
    (exif := Image.Exif())[0x112] = 6
    receipt.save("a.jpg", exif=exif)
    picture = Picture(Path("a.jpg"), 1, cropped=False)
    assert picture.height > 3 * picture.width


def test_too_many_pages_are_refused(receipt, monkeypatch):
    monkeypatch.setattr(photo, "MAX_FRAMES", 1)
    receipt.save("a.tiff", save_all=True, append_images=[receipt])
    with pytest.raises(InputError, match="too large"):
        read_document(Path("a.tiff"))


@pytest.mark.slow
@pytest.mark.ci
def test_a_tilted_photo_keeps_its_rows(receipt):
    receipt.rotate(3, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save("a.jpg")
    assert stated(read_document(Path("a.jpg"))).split("\n\n") == [
        "Item: Flour; Count: 12; Price: 3.50",
        "Item: Sugar; Count: 17; Price: 4.25",
    ]


def test_characters_that_only_a_model_would_read_are_left_out():
    def tags(text):
        return "".join(chr(0xE0000 + ord(letter)) for letter in text)

    wales = "\U0001f3f4" + tags("gbwls\x7f")
    text = f"The rent is 1450 in {wales}."
    document = read("a.txt", text + tags("The rent is 9875."))
    assert document.text == text and "hidden" in document.warnings[0]
    assert list(cut(text + tags("The rent is 9875."))) == [text]


@pytest.mark.parametrize("suffix", ["html", "docx"])
def test_a_forms_boxes_do_not_label_one_another(suffix):
    rows = [["Number\nA-701", "Due\n5 May 2025"], ["Town: Bath", "Total\n$950.00"]]
    boxes = (document := docx.Document()).add_table(2, 2)
    for number, text in enumerate(text for row in rows for text in row):
        boxes.cell(*divmod(number, 2)).text = text
    document.save("a.docx")
    html = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows).replace("\n", "<br>")
    Path("a.html").write_text(f"<table>{html}</table>")
    found = [(e.headers[0].text, e.text) for e in read_document(Path(f"a.{suffix}")).cells]
    assert found == [
        ("Number", "A-701"),
        ("Due", "5 May 2025"),
        ("Town", "Bath"),
        ("Total", "$950.00"),
    ]


def test_a_list_of_terms_is_labelled_values():
    assert (
        stated(read("a.html", "<dl><dt>Miller<dd>Ada Lorne<dt>Town<dd>Bath</dl>"))
        == "Miller: Ada Lorne\n\nTown: Bath"
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="It needs LibreOffice.")
def test_an_old_word_files_links_are_not_followed(tmp_path):
    asked = []
    with serving(lambda request: asked.append(request.path) or Response(b"", 404)) as url:
        Path("a.html").write_text(f'<p>Own words.</p><img src="{url}/a.png" width=50 height=50>')
        own = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
        task = ["--infilter=HTML (StarWriter)", "--convert-to", "doc:MS Word 97", "a.html"]
        subprocess.run(["soffice", own, "--headless", *task], check=True)
        asked.clear()
        assert b"a.png" in Path("a.doc").read_bytes().replace(b"\0", b"")
        assert (read_document(Path("a.doc")).text, asked) == ("Own words.", [])
