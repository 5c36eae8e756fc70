"""HTML, printed to PDF by Chromium."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright


@contextmanager
def printer() -> Iterator[Callable[[str, Path], Path]]:
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def printed(html: str, path: Path) -> Path:
            tab.set_content(html)
            margin = dict.fromkeys(("top", "right", "bottom", "left"), "16mm")
            tab.pdf(path=path, format="A4", margin=margin, print_background=True)  # type: ignore[arg-type]
            return path

        yield printed
