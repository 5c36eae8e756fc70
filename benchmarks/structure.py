"""How well tables and labels are read from PDFs, beside pdfplumber.

python -m benchmarks.structure tables TATQA.jsonl FOLDER [--half 0|1]
python -m benchmarks.structure icdar PDF...
python -m benchmarks.structure invoices FOLDER
python -m benchmarks.structure growth FOLDER
python -m benchmarks.structure speed PDF...

`tables` prints TAT-QA's tables in four designs. A figure is right if it is a cell of its own, with
its row's label and its column's lowest header. `icdar` compares pairs of neighbouring cells
with those of the ICDAR 2013 competition's `-str.xml` files. `invoices` reads `made_invoices`' own.
"""

import argparse
import json
import logging
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from itertools import groupby, pairwise, zip_longest
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import pdfplumber

from benchmarks.printing import printer
from groundwire.documents.model import Document
from groundwire.documents.reading import read_document

STYLE = "body { font: 9pt 'DejaVu Serif' } table { border-collapse: collapse; width: 100% } "
CELLS = "td { padding: 2px 6px; vertical-align: bottom } td + td { text-align: right } "
DESIGNS = {
    "open": "",
    "lined": "td { border-bottom: 1px solid; vertical-align: top } .head { font-weight: bold }",
    "ruled": "td { border: 1px solid; vertical-align: middle }",
    "airy": "td { padding: 7px 6px } tr:nth-child(even) { background: #def }",
}
AMOUNT = re.compile(r"[$(\s-]*(?!(?:19|20)\d\d$)\d[\d,.]*[)%\s]*")

Rows = Sequence[Sequence[str | None]]


def squeezed(text: str | None) -> str:
    return re.sub(r"\W", "", text or "").casefold()


def figures(rows: list[list[str]]) -> Iterator[tuple[str, str, str]]:
    """Each with its row's label and its column's header, where the table has both."""
    top = next((n for n, row in enumerate(rows) if any(map(AMOUNT.fullmatch, row[1:]))), 0)
    for row in rows[top:]:
        for column, text in enumerate(row[1:], 1):
            names = (each[column] for each in reversed(rows[:top]))
            name = next(
                (e for e in names if e and not re.search(r"(?i)thousand|million|000", e)), ""
            )
            if name and squeezed(row[0]) and AMOUNT.fullmatch(text):
                yield squeezed(text), squeezed(row[0]), squeezed(name)


def is_ours(document: Document, figure: str, label: str, name: str) -> bool:
    return any(
        squeezed(cell.text) == figure
        and label in [squeezed(each.text) for each in cell.row_headers]
        and name in squeezed("".join(each.text for each in cell.column_headers))
        for cell in document.cells
    )


def is_theirs(tables: Sequence[Rows], figure: str, label: str, name: str) -> bool:
    return any(
        squeezed(text) == figure
        and squeezed("".join(each or "" for each in row[:column])).startswith(label)
        and name in squeezed("".join(each[column] or "" for each in rows[:number]))
        for rows in tables
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
    )


def plumbed(path: Path, strategy: str) -> list[Rows]:
    settings = {"vertical_strategy": strategy, "horizontal_strategy": strategy}
    with pdfplumber.open(path) as pdf:
        return [table for page in pdf.pages for table in page.extract_tables(settings)]


def page_of(page: dict, design: str) -> str:
    rows = page["table"]
    top = next((n for n, row in enumerate(rows) if any(map(AMOUNT.fullmatch, row[1:]))), 0)
    lines = (
        f"<tr class='{'head' * (n < top)}'><td>{'<td>'.join(map(escape, row))}"
        for n, row in enumerate(rows)
    )
    before, *after = (f"<p>{escape(each[:700])}</p>" for each in page["paragraphs"][:3])
    style = STYLE + CELLS + DESIGNS[design]
    return f"<style>{style}</style>{before}<table>{''.join(lines)}</table>{''.join(after)}"


def tables(data: Path, folder: Path, half: int, peers: bool) -> None:
    pages = list(enumerate(map(json.loads, data.read_text("utf-8").splitlines())))[half::2]
    folder.mkdir(parents=True, exist_ok=True)
    print("design  figures  Groundwire  pdfplumber: lines   text")
    for design in DESIGNS:
        paths = {number: folder / f"{design}{number:03}.pdf" for number, _ in pages}
        if missing := [(n, page) for n, page in pages if not paths[n].exists()]:
            with printer() as printed:
                for number, page in missing:
                    printed(page_of(page, design), paths[number])
        counts: Counter[str] = Counter()
        for number, page in pages:
            document, wanted = read_document(paths[number]), list(figures(page["table"]))
            counts["all"] += len(wanted)
            counts["ours"] += sum(is_ours(document, *each) for each in wanted)
            for strategy in ("lines", "text") * peers:
                found = plumbed(paths[number], strategy)
                counts[strategy] += sum(is_theirs(found, *each) for each in wanted)
        shares = (f"{counts[key] / counts['all']:12.1%}" for key in ("ours", "lines", "text"))
        print(f"{design:7} {counts['all']:7}{''.join(shares)}")


def neighbours(tables: Sequence[Rows]) -> Counter[tuple[str, str, str]]:
    """Each cell with the next one to its right, and the next one below it."""
    pairs: Counter[tuple[str, str, str]] = Counter()
    for rows in tables:
        for way, lines in (("right", rows), ("below", zip_longest(*rows))):
            for line in lines:
                pairs.update((way, *pair) for pair in pairwise(filter(None, map(squeezed, line))))
    return pairs


def marked_tables(path: Path) -> Iterator[Rows]:
    for region in ElementTree.parse(path).iter("region"):
        texts = {
            (int(cell.attrib["start-row"]), int(cell.attrib["start-col"])): cell.findtext("content")
            for cell in region.iter("cell")
        }
        rows, columns = (sorted(set(numbers)) for numbers in zip(*texts, strict=True))
        yield [[texts.get((row, column)) for column in columns] for row in rows]


def read_tables(path: Path) -> Iterator[Rows]:
    document = read_document(path)
    for (table, _), blocks in groupby(document.blocks, lambda e: (e.table, e.page)):
        lines = (
            block.span.of(document.text).replace(": ", ":\t", block.kind == "labelled")
            for block in blocks
        )
        if table:
            yield [line.split("\t") for line in lines]


def icdar(paths: list[Path], peers: bool) -> None:
    readers = {"Groundwire": lambda path: list(read_tables(path))}
    for strategy in ("lines", "text") * peers:
        readers[f"pdfplumber, {strategy}"] = partial(plumbed, strategy=strategy)
    for name, read in readers.items():
        scores = []
        for path in paths:
            wanted = neighbours(list(marked_tables(path.with_name(f"{path.stem}-str.xml"))))
            found = neighbours(read(path))
            right = (wanted & found).total()
            scores.append((right / (found.total() or 1), right / wanted.total()))
        precision, recall = map(mean, zip(*scores, strict=True))
        print(f"{name}: precision {precision:.3f}, recall {recall:.3f}, of {len(paths)} files")


def invoices(folder: Path) -> None:
    counts: Counter[str] = Counter()
    for name, gold in json.loads((folder / "gold.json").read_text("utf-8")).items():
        document, faults = read_document(folder / name), []
        for label, value in gold["labelled"]:
            cells = [cell for cell in document.cells if squeezed(cell.text) == squeezed(value)]
            found = any(squeezed(label) == squeezed(h.text) for e in cells for h in e.headers)
            counts["labelled values"] += 1
            counts["with their labels"] += found
            faults += [] if found else [label]
        read = [
            {
                squeezed(" ".join(h.text for h in e.column_headers)): squeezed(e.text)
                for e in row.cells
            }
            for row in document.blocks
            if row.kind == "row"
        ]
        wanted = [{squeezed(k): squeezed(v) for k, v in row.items()} for row in gold["rows"]]
        items = [row for row in read if row.keys() & wanted[0].keys() - {""}]
        counts["rows"] += len(wanted)
        counts["whole"] += sum(row in read for row in wanted)
        counts["invoices"] += 1
        counts["with just their rows, in order"] += items == wanted
        if faults or items != wanted:
            print(name, *faults, "rows" * (items != wanted))
    print(*(f"{count} {what}" for what, count in counts.items()), sep="\n")


def growth(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for design in ("open", "ruled"):
        seconds = []
        for count in (500, 5000):
            rows = [[f"Part {n % 97}", str(n), f"{n * 7 % 1000}.50"] for n in range(count)]
            path = folder / f"{design}-{count}.pdf"
            lines = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
            with printer() as printed:
                style = f"<style>{STYLE}{CELLS}{DESIGNS[design]}</style>"
                printed(f"{style}<table><tr><th>Item<th>Stock<th>Price{lines}</table>", path)
            read_document(path)
            start = time.process_time()
            document = read_document(path)
            seconds.append(time.process_time() - start)
            read = [e.stated(document.text)[0] for e in document.blocks if e.kind == "row"]
            whole = read == [f"Item: {a}; Stock: {b}; Price: {c}" for a, b, c in rows]
            print(
                f"{design} {count} rows: {seconds[-1]:.2f} s, {'whole' if whole else 'NOT whole'}"
            )
        print(f"{design}: {seconds[1] / seconds[0]:.1f} times")


def speed(paths: list[Path]) -> None:
    for path in paths:
        start = time.process_time()
        pages = read_document(path).blocks[-1].page
        middle = time.process_time()
        with pdfplumber.open(path) as pdf:
            for page in pdf.pages:
                page.extract_text(), page.extract_tables(), page.close()
        ours, theirs = middle - start, time.process_time() - middle
        print(f"{path.name}: {pages} pages, {ours:.1f} s against {theirs:.1f}: {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["tables", "icdar", "invoices", "growth", "speed"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--half", type=int, default=1, help="0 was used to set the rules.")
    parser.add_argument("--alone", action="store_true", help="Leave pdfplumber out.")
    given = parser.parse_args()
    logging.disable()
    if given.what == "tables":
        tables(*given.paths, given.half, not given.alone)
    elif given.what == "icdar":
        icdar(given.paths, not given.alone)
    elif given.what == "speed":
        speed(given.paths)
    else:
        {"invoices": invoices, "growth": growth}[given.what](*given.paths)


if __name__ == "__main__":
    main()
