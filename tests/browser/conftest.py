"""One Chromium for all these tests. A script error or a request to another host fails a test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.tables.office import Office

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OWN = ("file:", "data:", "blob:", "http://127.0.0.1:")


# Not for the session: while Playwright runs, its event loop would stop async tests from starting.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("These tests need chromium on the PATH.")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser):
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(OWN) or faults.append(sent.url))
        yield tab
    assert faults == []


@pytest.fixture
def office(world):
    return Office(world)
