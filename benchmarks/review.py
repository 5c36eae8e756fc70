"""How long the page takes to show the next cell's evidence, in a table of ten cited fields.

python -m benchmarks.review [ROWS]

The table is opened from a workbook, in Chromium. The time is from the key's event to the first
frame after it, by when the cell's quote is in the evidence. CPU is that of the tab's main thread,
which depends less on what else the machine is doing.
"""

import shutil
import sys
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.tables import prepare, write
from groundwire.server.app import create_app
from groundwire.server.service import Service
from tests.standins.service import serving_app

PRESSES = 60
KEYS = {
    "The next cell": ["ArrowRight"] * 9 + ["ArrowLeft"] * 9,
    "The next row": ["ArrowDown"],
    "Ten rows on": ["PageDown"],
    "Next to check": ["n"],
    "Confirm, and next": ["c", "n"],
}
WATCH = """() => addEventListener("keydown", (event) => {
    self.shown = new Promise((done) => requestAnimationFrame(() => setTimeout(() => {
        const [row, field] = document.querySelector(".evidence h3").textContent.split(" · ");
        const quote = document.querySelector(".evidence mark").textContent;
        const isIts = quote.includes(`${field} of ${row.toLowerCase()} `);
        done(isIts && performance.now() - event.timeStamp);
    })));
}, true)"""


def measure(tab: Page, keys: list[str]) -> tuple[list[float], float]:
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    before, times = cpu(), []
    for number in range(PRESSES):
        tab.keyboard.press(keys[number % len(keys)])
        times.append(tab.evaluate("shown"))
    assert all(times)
    return times, 1000 * (cpu() - before) / PRESSES


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 1000
    service = Service({"model": "none", "base_url": "http://127.0.0.1:1", "cache": "off"})
    with (
        TemporaryDirectory() as folder,
        serving_app(create_app(service)) as address,
        sync_playwright() as playwright,
    ):
        book = Path(folder, "firms.xlsx")
        prepare(Path(f"{book}.progress"), rows)
        write(str(book), rows)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.goto(address)
        tab.wait_for_selector("#task:not([inert])")
        tab.locator("#book").set_input_files(book)
        tab.locator(".scroller td").first.click(timeout=600_000)
        tab.evaluate(WATCH)
        print("                   median ms  95th  CPU ms")
        for name, keys in KEYS.items():
            times, cpu = measure(tab, keys)
            print(f"{name:18} {median(times):9.0f} {quantiles(times, n=20)[-1]:5.0f} {cpu:7.0f}")
        browser.close()


if __name__ == "__main__":
    main()
