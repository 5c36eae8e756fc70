"""A table that the page of 593fc69 saved in the browser opens with its corrections."""

import json

from playwright.sync_api import expect

from groundwire.server.app import create_app
from groundwire.server.service import Service
from tests.browser.visitor import Visitor
from tests.release.scene import SECOND
from tests.standins.service import serving_app
from tests.tables.office import read_csv

STORE_AS_VERSION_1 = """({ runs, rows }) => new Promise((resolve) => {
    const request = indexedDB.open("groundwire", 1);
    request.onupgradeneeded = () => {
        const make = (name, keyPath) => request.result.createObjectStore(name, { keyPath });
        const [ofRuns, ofRows] = [make("runs", "id"), make("rows", ["run", "place"])];
        runs.forEach((run) => ofRuns.put(run));
        rows.forEach((row) => ofRows.put(row));
    };
    request.onsuccess = () => resolve(request.result.close());
})"""


def test_a_saved_table_opens_with_its_corrections(world, tab):
    with serving_app(create_app(Service(world.settings()))) as address:
        tab.goto(f"{address}/health")
        tab.evaluate(STORE_AS_VERSION_1, json.loads((SECOND / "page.json").read_bytes()))
        tab.goto(address)
        tab.get_by_role("navigation").get_by_text("2 files").click()
        expect(tab.locator("td.edited .value")).to_have_text(["20", "2031-03-14"])
        expect(tab.locator(".left")).to_have_text("1 left to check")
        rows = read_csv(Visitor(tab).download("CSV"))
        assert [(row["buyer"], row["fee"]) for row in rows] == [("Al", "10"), ("Bo", "20")]
        tab.close()
