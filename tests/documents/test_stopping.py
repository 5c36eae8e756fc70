import json
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest

from groundwire.documents.reading import read_document
from groundwire.runtime.threads import Abandoned, stoppable
from groundwire.spreadsheets import read_table
from tests.documents.test_pdf import lines, write_pdf

LINES = [f"Line {number}" for number in range(50)]


def write(name):
    path, kind = Path(name), name[2:]
    if kind == "pdf":
        return write_pdf(path, lines(*LINES))
    if kind == "docx":
        made = docx.Document()
        for line in LINES:
            made.add_paragraph(line)
    elif kind == "xlsx":
        made = openpyxl.Workbook()
        for line in LINES:
            made.active.append([line])
    elif kind == "pptx":
        made = pptx.Presentation()
        made.slides.add_slide(made.slide_layouts[1]).placeholders[1].text = "\n".join(LINES)
    else:
        texts = {"json": json.dumps(LINES), "html": "<p>".join(LINES)}
        path.write_text(texts.get(kind, "\n" + "\n\n".join(LINES)))
        return path
    made.save(name)
    return path


@pytest.mark.parametrize(
    "read, kind",
    [
        *((read_document, kind) for kind in ("pdf", "docx", "xlsx", "pptx", "html", "md")),
        *((read_document, kind) for kind in ("txt", "csv", "json", "eml")),
        (read_table, "xlsx"),
    ],
)
def test_reading_can_be_stopped_at_every_line(read, kind):
    asked = iter(range(len(LINES) - 1))
    with pytest.raises(Abandoned):
        stoppable(lambda: next(asked, None) is None).run(read, write(f"a.{kind}"))
