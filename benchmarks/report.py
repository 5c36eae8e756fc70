"""How long a report of ten cited fields takes to open in Chromium, as the rows grow.

python -m benchmarks.report [ROWS...]

Each is opened bare, and with filler as large as all the pictures that a report may carry. The time
is from the start of navigation to the first frame that shows the table, in a new tab: the median of
five.
CPU is that of the tab's process, which depends less on what else the machine is doing.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from benchmarks.tables import SCHEMA, result
from groundwire.review.report import render_report
from groundwire.schemas.settings import load_settings
from groundwire.spreadsheets import table_of
from groundwire.tables.assembling import assemble
from groundwire.tables.review import MAX_PICTURE_BYTES, review_of

PICTURE_BYTES = 100_000
PAINTED = """() => new Promise((done) => {
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
})"""


def write(path: Path, rows: int, pictures: int) -> None:
    table = table_of({"company": f"Firm {row}"} for row in range(rows))
    filling = assemble(table, list(map(result, range(rows))), SCHEMA, load_settings())
    picture = {"url": "A" * (PICTURE_BYTES * 4 // 3), "width": 1, "height": 1}
    review = review_of(filling, {}) | {"pictures": [picture] * pictures}
    path.write_text(render_report("Firms", review), "utf-8")


def seconds_to_open(browser: Browser, path: Path) -> tuple[float, float]:
    with browser.new_page() as tab:
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable")
        tab.goto(path.as_uri())
        seconds = tab.evaluate(PAINTED)
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        assert tab.locator("mark").is_visible()
    return seconds, metrics["ProcessTime"]


def main() -> None:
    print("  rows  pictures     MB  seconds  CPU s")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path = Path(folder, "report.html")
        for rows in [int(size) for size in sys.argv[1:]] or [10, 1_000, 10_000]:
            for pictures in (0, MAX_PICTURE_BYTES // PICTURE_BYTES):
                write(path, rows, pictures)
                runs = [seconds_to_open(browser, path) for _ in range(5)]
                seconds, cpu = map(median, zip(*runs, strict=True))
                size = path.stat().st_size / 1e6
                print(f"{rows:6,} {pictures:9} {size:6.1f} {seconds:8.2f} {cpu:6.2f}", flush=True)


if __name__ == "__main__":
    main()
