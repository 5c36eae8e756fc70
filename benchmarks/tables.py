"""Time and memory to write a table of ten cited fields, evidence and all, as the rows grow.

python -m benchmarks.tables [ROWS...]

The answers are put into a progress file beforehand, so no model is asked. Each figure is from a new
process, which reads that file and writes the table, less the same for a table of one row. The line
`edited` is for the next run, once a cell of the workbook has been corrected.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
from pydantic import create_model

from groundwire import Cited, Result, fill_table
from groundwire.schemas.settings import load_settings
from groundwire.tables.fields import Fields
from groundwire.tables.progress import Outcome, describe_job, open_progress

NAMES = [f"field_{number}" for number in range(10)]
SCHEMA = create_model("Record", **dict.fromkeys(NAMES, Cited[int]))
QUESTION = "What is known of {company}?"


def result(row: int) -> Result:
    url = f"https://firms.example/{row}"
    quotes = [f"The {name} of firm {row} was {row + n} last year." for n, name in enumerate(NAMES)]
    text = " ".join(quotes)
    output, claims = {}, []
    for number, (name, quote) in enumerate(zip(NAMES, quotes, strict=True)):
        place = {"source": 0, "start": text.index(quote), "end": text.index(quote) + len(quote)}
        citation = {"path": f"/{name}", "url": url, "quote": quote, **place}
        output[name] = {"quote": quote, "value": row + number, "url": url}
        verdict = {"verdict": "supported", "confidence": 0.6 + 0.04 * number}
        claims.append(
            {"path": f"/{name}", "value": row + number, "citations": [citation], **verdict}
        )
    return Result(
        **{"question": "", "status": "answered", "text": "", "route": "search"},
        output=output,
        claims=claims,
        citations=[claim["citations"][0] for claim in claims],
        sources=[{"url": url, "title": "", "text": text, "score": 1, "retrieved_at": 2e9}],
    )


def prepare(path: Path, rows: int) -> None:
    job = {"question": QUESTION} | describe_job(SCHEMA, load_settings())
    with open_progress(path) as progress:
        progress.take_up(job, restart=False)
        progress.fields = Fields(job["schema"], {}).digests
        for row in range(rows):
            key = QUESTION.format(company=f"Firm {row}")
            progress.record(Outcome(key=key, result=result(row), seconds=0))


def write(output: str, rows: int) -> None:
    table = [{"company": f"Firm {row}"} for row in range(rows)]
    assert fill_table(table, QUESTION, SCHEMA, output=output).resumed == rows


def correct(output: str) -> None:
    book = openpyxl.load_workbook(output)
    book["Table"]["B2"] = -1
    book.save(output)


def elsewhere(call: str) -> None:
    """In a process of its own, since a child starts from its parent's peak of memory."""
    subprocess.run([sys.executable, "-c", f"from benchmarks.tables import *; {call}"], check=True)


def cost(output: Path, rows: int) -> tuple[float, float]:
    """Seconds of CPU, and MB at the peak."""
    code = f"from benchmarks.tables import write; write({str(output)!r}, {rows})"
    process = subprocess.Popen([sys.executable, "-c", code])
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [1_000, 4_000]
    print("format    rows  CPU s     MB  ms a row  kB a row")
    with TemporaryDirectory() as folder:
        for rows in (1, *sizes):
            elsewhere(f"prepare(Path({folder!r}, '{rows}'), {rows})")
        for suffix in ("xlsx", "edited", "csv", "jsonl"):
            costs = []
            for rows in (1, *sizes):
                output = Path(folder, f"{rows}.{suffix.replace('edited', 'xlsx')}")
                if suffix == "edited":
                    elsewhere(f"correct({str(output)!r})")
                else:
                    shutil.copy(Path(folder, str(rows)), f"{output}.progress")
                costs.append(cost(output, rows))
            for rows, spent in zip(sizes, costs[1:], strict=True):
                seconds, peak = (part - base for part, base in zip(spent, costs[0], strict=True))
                each = f"{1000 * seconds / rows:8.2f}  {1000 * peak / rows:8.1f}"
                print(f"{suffix:6} {rows:7,} {seconds:6.1f} {peak:6.0f}  {each}", flush=True)


if __name__ == "__main__":
    main()
