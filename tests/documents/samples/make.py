"""Saves the sample files again: `python tests/documents/samples/make.py`.

It needs LibreOffice, and reportlab for the form. Each `.xml` file here is
the inside of a flat OpenDocument file.
"""

import subprocess
import tempfile
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

HERE = Path(__file__).parent
SAMPLES = {
    "agreement": ("fodt", "text", ["docx", "pdf", "odt", "rtf"]),
    "deck": ("fodp", "presentation", ["pptx"]),
    "budget": ("fods", "spreadsheet", ["xlsx", "ods", "xls"]),
}
OASIS = "urn:oasis:names:tc:opendocument:xmlns"
PLAIN = ("office", "style", "text", "table", "presentation")
NAMESPACES = {
    **{name: f"{OASIS}:{name}:1.0" for name in PLAIN},
    "draw": f"{OASIS}:drawing:1.0",
    "number": f"{OASIS}:datastyle:1.0",
    "fo": f"{OASIS}:xsl-fo-compatible:1.0",
    "svg": f"{OASIS}:svg-compatible:1.0",
    "of": f"{OASIS}:of:1.2",
    "dc": "http://purl.org/dc/elements/1.1/",
}


def save_form():
    page = Canvas(str(HERE / "form.pdf"), invariant=True)
    for x, y, text in (
        (70, 700, "Claimant:"),
        (70, 660, "Insured:"),
        (150, 660, "Yes"),
        (220, 660, "No"),
    ):
        page.drawString(x, y, text)
    form = page.acroForm
    form.textfield(name="f1", value="Zoë Lorne", x=130, y=695, height=18)
    form.checkbox(name="f2", checked=True, x=132, y=657, size=14)
    form.checkbox(name="f3", x=202, y=657, size=14)
    form.textfield(name="f4", tooltip="Remarks", value="Paid 120 euros", x=70, y=600, height=18)
    form.choice(
        name="Plan", value="g", options=[("Silver", "s"), ("Gold", "g")], x=70, y=540, height=18
    )
    page.save()


def save_with_libreoffice():
    declared = " ".join(f'xmlns:{name}="{address}"' for name, address in NAMESPACES.items())
    with tempfile.TemporaryDirectory() as scratch:
        office = ["soffice", f"-env:UserInstallation={Path(scratch).as_uri()}", "--headless"]
        for name, (suffix, kind, formats) in SAMPLES.items():
            source = Path(scratch, f"{name}.{suffix}")
            source.write_text(
                f'<?xml version="1.0" encoding="UTF-8"?>\n<office:document {declared} '
                f'office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}">'
                f"{(HERE / f'{name}.xml').read_text('utf-8')}</office:document>",
                "utf-8",
            )
            for each in formats:
                subprocess.run(
                    [*office, "--convert-to", each, "--outdir", HERE, source], check=True
                )


if __name__ == "__main__":
    save_form()
    save_with_libreoffice()
