"""How long the defaults with no key take over tables, once the models are loaded.

python -m benchmarks.no_key_speed [INVOICE_FOLDER]

A ledger of 500 rows and one of 5,000, each printed as a PDF, and the longest made invoices.
"""

import json
import random
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from pydantic import BaseModel

from benchmarks.document_sets import Invoice
from benchmarks.printing import printer
from groundwire import extract


class Payment(BaseModel):
    date: date
    payee: str
    amount: float


def payments(count):
    chance = random.Random(count)
    firms = ["Alder Tools", "Birch & Finch", "Cedar Freight", "Dogwood Print", "Elm Water"]
    return [
        Payment(
            date=date(2020, 1, 1) + timedelta(number // 5),
            payee=chance.choice(firms),
            amount=chance.choice([50, chance.randrange(100, 900_000) / 100]),
        )
        for number in range(count)
    ]


def timed(file, schema):
    wall, processor = perf_counter(), process_time()
    result = extract(file, schema, cache="off")
    return result, perf_counter() - wall, process_time() - processor


def ledgers(folder):
    wanted = {count: payments(count) for count in (20, 500, 5000)}
    with printer() as printed:
        for count, own in wanted.items():
            rows = "".join(
                f"<tr><td>{e.date}<td>{e.payee}<td align=right>{e.amount:,.2f}" for e in own
            )
            head = "<thead><tr align=left><th>Date<th>Payee<th align=right>Amount</thead>"
            printed(
                f"<h1>Payments</h1><table cellpadding=4 width=100%>{head}{rows}</table>",
                folder / f"{count}.pdf",
            )
    for count, own in wanted.items():
        result, wall, processor = timed(folder / f"{count}.pdf", list[Payment])
        whole = "whole" if result.output == own else f"{len(result.output or ())} came back"
        print(f"{count} rows: {whole}; {wall:.1f} s, {processor:.1f} s of processor time")


def invoices(folder):
    gold = json.loads((folder / "gold.json").read_bytes())
    english = [name for name in gold if name.startswith("en")]
    longest = sorted(english, key=lambda name: -len(gold[name]["lines"]))
    timed(folder / longest[-1], Invoice)
    for name in longest[:3]:
        result, wall, processor = timed(folder / name, Invoice)
        pages = max(source.page or 1 for source in result.sources)
        print(
            f"{name}: {pages} pages, {len(result.output.lines)} lines; "
            f"{wall:.2f} s, {processor:.2f} s of processor time"
        )


if __name__ == "__main__":
    for each in sys.argv[1:]:
        invoices(Path(each))
    with TemporaryDirectory() as work:
        ledgers(Path(work))
