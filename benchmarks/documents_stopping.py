"""How long abandoned reading can go on: the longest stretch of CPU time between two checkpoints."""

import json
import tempfile
import time
from collections.abc import Iterator
from email.message import EmailMessage
from itertools import pairwise
from pathlib import Path

import docx
import openpyxl
import pptx

from groundwire.documents.reading import read_document
from groundwire.runtime.threads import stoppable

SENTENCE = "The tenant shall pay 1,450 euros on the first day of each month. "


def large_files(folder: Path) -> Iterator[Path]:
    mail = EmailMessage()
    mail.set_content(f"{SENTENCE}\n\n" * 100_000)
    texts = {
        "txt": f"{SENTENCE}\n\n" * 140_000,
        "md": "| Flat | Town | Rent |\n|-|-|-|\n" + "| Flat 12 | Ayr | 1450 |\n" * 150_000,
        "html": "<style>div .a { color: red }</style>"
        + f"<div><p class=a>{SENTENCE}</div>" * 90_000,
        "csv": "Flat,Town,Rent\n" + "Flat 12,Ayr,1450\n" * 500_000,
        "json": json.dumps([{"flat": n, "town": "Ayr", "rent": 1450} for n in range(200_000)]),
        "eml": mail.as_string(),
    }
    for suffix, text in texts.items():
        (path := folder / f"large.{suffix}").write_text(text)
        yield path
    document = docx.Document()
    last = document.add_paragraph()
    for _ in range(50_000):
        last.insert_paragraph_before(SENTENCE)
    document.save(str(path := folder / "large.docx"))
    yield path
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for number in range(50_000):
        sheet.append([f"Flat {number}", "Ayr", 1450])
    book.save(path := folder / "large.xlsx")
    yield path
    deck = pptx.Presentation()
    for _ in range(500):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = SENTENCE * 5
    deck.save(str(path := folder / "large.pptx"))
    yield path


def measure(path: Path) -> None:
    times = [time.thread_time()]
    stoppable(lambda: bool(times.append(time.thread_time()))).run(read_document, path)
    times.append(time.thread_time())
    longest = max(later - earlier for earlier, later in pairwise(times))
    print(f"{path.name}: {times[-1] - times[0]:.1f} s in all, {longest:.2f} s at most", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in large_files(Path(scratch)):
            measure(each)
