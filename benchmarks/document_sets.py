"""Documents with gold values, as files that a user would bring, and schemas with plain names.

Each set has a part on which rules and weights were tuned, and a part that is held out.

tatqa     TAT-QA's pages (Zhu and others, CC BY 4.0) as JSONL, written out as HTML and Markdown.
receipts  A checkout of zzzDavid/ICDAR-2019-SROIE. Receipts 000 to 299, laid out as PDF pages.
photos    The same receipts' photos.
invoices  A folder that benchmarks.made_invoices has filled.
real_invoices  A checkout of invoice-x/invoice2data (MIT), for its tests' PDFs. None is held out.
ndas      A checkout of applicaai/kleister-nda.
reports   A checkout of ContextualAI/extract-bench: the 10-Qs of ADP, Cisco and Dell.
credit    The same checkout's credit agreements.
contracts  CUAD v1 (The Atticus Project, CC BY 4.0): the folder that has master_clauses.csv.
"""

import csv
import html
import json
import random
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, create_model

from benchmarks import agreements
from groundwire.language.conventions import Conventions
from groundwire.language.dates import dates_in


class Case(NamedTuple):
    file: Path
    schema: Any
    gold: dict[str, Any]
    """None for a field that the document lacks. A question's one value is under ""."""
    is_held_out: bool
    question: str | None = None
    neighbours: tuple[str, ...] = ()


def _record(name: str, **types: Any) -> type[BaseModel]:
    return create_model(name, **{key: (kind | None, None) for key, kind in types.items()})


def tatqa(file: Path, work: Path) -> Iterator[Case]:
    """Questions whose answer is one cell. One without `neighbours` asks for a header."""
    for number, (page, path) in enumerate(tatqa_pages(file, work)):
        for asked in page["questions"]:
            if asked["answer_type"] == "span" and asked["answer_from"] != "text":
                answer, rows = asked["answer"][0], page["table"]
                places = [
                    (row, column)
                    for row, cells in enumerate(rows)
                    for column, cell in enumerate(cells)
                    if _bare(cell) == _bare(answer)
                ]
                if places:
                    near = _neighbours(rows, *places[0]) if _is_figure(answer) else ()
                    yield Case(path, str, {"": answer}, number % 2 == 1, asked["question"], near)


def tatqa_pages(file: Path, work: Path) -> Iterator[tuple[dict[str, Any], Path]]:
    for number, page in enumerate(map(json.loads, file.read_text("utf-8").splitlines())):
        text = "".join(f"<p>{html.escape(each)}</p>" for each in page["paragraphs"])
        rows = ("".join(f"<td>{html.escape(each)}</td>" for each in row) for row in page["table"])
        table = f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        head, *body = ("| " + " | ".join(row) + " |" for row in page["table"])
        marked = "\n".join([head, "|---" * len(page["table"][0]) + "|", *body])
        _saved(work / f"{number}.md", "\n\n".join([*page["paragraphs"], marked]).encode())
        yield page, _saved(work / f"{number}.html", f"<meta charset=utf-8>{text}{table}".encode())


def _bare(cell: str) -> str:
    return re.sub(r"[\s$€£%]", "", cell)


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"(?!(?:19|20)\d\d$)\(?-?\d[\d,.]*\)?", _bare(cell)))


def _neighbours(rows: list[list[str]], row: int, column: int) -> tuple[str, ...]:
    """The nearest other figure in its row, and that in its column."""
    lines = (rows[row], column), ([each[column] for each in rows], row)
    nearest = (sorted(enumerate(line), key=lambda e: abs(e[0] - at)) for line, at in lines)
    own = _bare(rows[row][column]).strip("()-")
    others = ([c for _, c in e if _is_figure(c) and _bare(c).strip("()-") != own] for e in nearest)
    return tuple(each[0] for each in others if each)


Receipt = _record("Receipt", vendor=str, date=date, total=float)


def receipts(checkout: Path, work: Path) -> Iterator[Case]:
    for case in photos(checkout, work):
        boxes = checkout / f"data/box/{case.file.stem}.csv"
        lines = [each.split(",", 8) for each in boxes.read_text("utf-8").splitlines() if each]
        yield case._replace(file=_saved(work / f"{boxes.stem}.pdf", _laid_out(lines)))


def photos(checkout: Path, work: Path) -> Iterator[Case]:
    for number in range(300):
        key = json.loads((checkout / f"data/key/{number:03}.json").read_bytes())
        days = dates_in(key["date"], Conventions(day_first=True))
        total = re.search(r"-?\d[\d,]*(?:\.\d+)?", key["total"])
        gold = {
            "vendor": key["company"],
            "date": str(days[0].value) if days and days[0].value else key["date"],
            "total": total and float(total[0].replace(",", "")),
        }
        yield Case(checkout / f"data/img/{number:03}.jpg", Receipt, gold, number >= 150)


def _laid_out(lines: list[list[str]]) -> bytes:
    """Each transcribed line fills its box, in a typewriter's letters."""
    boxes = [(sorted(map(int, e[0:8:2])), sorted(map(int, e[1:8:2])), e[8].strip()) for e in lines]
    width = max(xs[-1] for xs, _, _ in boxes) + min(xs[0] for xs, _, _ in boxes)
    scale, height = 300 / width, max(ys[-1] for _, ys, _ in boxes) + 40
    drawn = ""
    for xs, ys, text in filter(lambda box: box[2], boxes):
        size, wide = (ys[-1] - ys[0]) * 0.85 * scale, (xs[-1] - xs[0]) * scale / (0.6 * len(text))
        left, base = xs[0] * scale, (height - ys[-1]) * scale + 0.25 * size
        words = text.encode("cp1252", "replace").hex()
        drawn += f"BT /F 1 Tf {wide:.2f} 0 0 {size:.2f} {left:.2f} {base:.2f} Tm <{words}> Tj ET\n"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 {height * scale:.0f}]/Contents 4 0 R"
        f"/Resources<</Font<</F {font}>>>>>>",
        f"<</Length {len(drawn)}>>stream\n{drawn}endstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


class Item(BaseModel):
    description: str
    quantity: float | None = None
    unit_price: float | None = None
    amount: float | None = None


Invoice = _record(
    "Invoice",
    **dict.fromkeys(["vendor", "customer", "invoice_number", "purchase_order"], str),
    **dict.fromkeys(["date", "due_date"], date),
    **dict.fromkeys(["subtotal", "tax", "discount", "total"], float),
    lines=list[Item],
)


def invoices(folder: Path, work: Path) -> Iterator[Case]:
    for name, gold in json.loads((folder / "gold.json").read_bytes()).items():
        values = dict.fromkeys(Invoice.model_fields) | gold["fields"] | {"lines": gold["lines"]}
        yield Case(folder / name, Invoice, values, int(re.sub(r"\D", "", name)) % 2 == 1)


def real_invoices(checkout: Path, work: Path) -> Iterator[Case]:
    names = {
        "vendor": "issuer",
        "invoice_number": "invoice_number",
        "date": "date",
        "total": "amount",
    }
    for file in sorted(checkout.glob("tests/compare/*.pdf")):
        known = json.loads(file.with_suffix(".json").read_bytes())[0]
        gold = {name: known[key] for name, key in names.items() if key in known}
        yield Case(file, Invoice, gold, False)


class Nda(BaseModel):
    effective_date: date | None = None
    jurisdiction: str | None = None
    party: list[str] = []
    term: str | None = None


def ndas(checkout: Path, work: Path) -> Iterator[Case]:
    cases = list(agreements.ndas(checkout))
    random.Random(0).shuffle(cases)
    for number, case in enumerate(cases):
        yield Case(case.file, Nda, dict.fromkeys(Nda.model_fields) | case.gold, number >= 194)


_QUARTER = ("revenue", "cost_of_revenue", "income_tax_expense", "net_income", "diluted_eps")
_AT_ITS_END = ("cash", "shareholders_equity", "total_assets", "total_liabilities", "long_term_debt")
Report = create_model(
    "Report",
    **{
        name: (float | None, Field(None, description=f"{when} the latest quarter, in dollars"))
        for names, when in ((_QUARTER, "For"), (_AT_ITS_END, "At the end of"))
        for name in names
    },
)


def reports(checkout: Path, work: Path) -> Iterator[Case]:
    for name in ("adp", "csco", "dell"):
        file = checkout / f"dataset/finance/10kq/pdf+gold/{name}_10q_fy2025q2.pdf"
        whole = json.loads(file.with_suffix(".gold.json").read_bytes())
        period, listed = whole["meta"]["report_period"], whole["income_statement"]
        gold = dict.fromkeys(Report.model_fields)
        for key in gold:
            for each in (listed | whole["balance_sheet"]).get(key) or ():
                if (each["data_period"], each["segment_type"]) == (period, "company"):
                    gold[key] = gold[key] or each["value"] * (each["scale"] or 1)
        yield Case(file, Report, gold, name != "adp")


Credit = _record(
    "Credit",
    **dict.fromkeys(["borrower", "administrative_agent", "governing_law"], str),
    **dict.fromkeys(["agreement_date", "maturity_date"], date),
    commitment_amount=float,
)


def credit(checkout: Path, work: Path) -> Iterator[Case]:
    for number, case in enumerate(agreements.credit_agreements(checkout)):
        known = case.gold["parties"] | case.gold["terms"]
        known["commitment_amount"] = known["loan_commitment"]["amount"]
        yield Case(case.file, Credit, {key: known[key] for key in Credit.model_fields}, number > 1)


_DAYS = {f"{each.lower()}_date": each for each in ("Agreement", "Effective", "Expiration")}
Contract = create_model(
    "Contract",
    __base__=_record("Terms", **dict.fromkeys(_DAYS, date), governing_law=str),
    parties=(list[str], []),
)


def contracts(folder: Path, work: Path) -> Iterator[Case]:
    files = {each.name: each for each in folder.glob("full_contract_pdf/*/*/*")}
    with (folder / "master_clauses.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["Filename"] in files]
    random.Random(0).shuffle(rows)
    for number, row in enumerate(rows[:200]):
        # The labels add each party's short name, in brackets.
        names = (
            each.strip(" ,") for each in re.sub(r"\(.*?\)", "", row["Parties-Answer"]).split(";")
        )
        gold = {name: _day(row[f"{column} Date-Answer"]) for name, column in _DAYS.items()}
        gold |= {
            "governing_law": row["Governing Law-Answer"] or None,
            "parties": [*filter(None, names)],
        }
        yield Case(files[row["Filename"]], Contract, gold, number >= 120)


def _day(label: str) -> str | None:
    """None for "perpetual", and for a day that the contract blacks out."""
    days = dates_in(label, Conventions(day_first=False))
    return str(days[0].value) if days and days[0].value else None


def _saved(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)
    return path


SETS = {
    each.__name__: each
    for each in (tatqa, receipts, photos, invoices, real_invoices, ndas, reports, credit, contracts)
}
