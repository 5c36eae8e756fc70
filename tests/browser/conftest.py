"""One Chromium for all these tests. A script error or a request to another host fails a test."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from groundwire.server.app import create_app
from groundwire.server.service import Service
from tests.browser.visitor import Visitor
from tests.standins.service import serving_app
from tests.tables.office import Office

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OWN = ("file:", "data:", "blob:", "http://127.0.0.1:")


# Not for the session: while Playwright runs, its event loop would stop async tests from starting.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("These tests need chromium on the PATH.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser):
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda log: "Security Policy" in log.text and faults.append(log.text))
        context.on("request", lambda sent: sent.url.startswith(OWN) or faults.append(sent.url))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def office(world):
    return Office(world)


@pytest.fixture
def visit(world, tab):
    """Starts a server, and opens its page."""
    with ExitStack() as stack:

        def start(token=None, limits=None, **changes):
            usual = {"verifier": "model", "hops": 1, "retries": 0, "context_tokens": 4000}
            service = Service(world.settings(**usual | changes), limits)
            tab.goto(stack.enter_context(serving_app(create_app(service, token))))
            return Visitor(tab, stack.close)

        yield start
        for each in tab.context.pages:
            each.close()
