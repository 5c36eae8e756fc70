"""Rows on real Dask workers."""

import re
import sys
from pathlib import Path

import pytest

from groundwire import AccessError, SettingsError, fill_table
from groundwire.cli.schema import load_schema
from tests.standins.chat import failure
from tests.standins.cluster import dask_cluster
from tests.standins.world import QUOTE, answer
from tests.tables.office import contract, read_csv

OWN_MODULE = """from pydantic import BaseModel
from groundwire import Cited
class Purchase(BaseModel):
    party: Cited[str]
"""


def test_two_workers_fill_a_table_and_no_row_is_lost_when_one_is_killed(office, monkeypatch):
    for number in range(4, 10):
        contract(number)
    Path("contracts/damaged.pdf").write_text("Not a PDF")
    Path("purchases.py").write_text(OWN_MODULE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    schema, world = load_schema("purchases.py"), office.world

    with dask_cluster(2) as (address, workers):

        def reply(call):
            if len(world.calls()) == 4:
                workers[0].kill()
            return office.reply(call)

        world.replies["answer"] = reply
        filled = office.extract(schema=schema, cluster=address)
        rows = read_csv("out.csv")
        assert [row["party"] for row in rows] == [*(f"Buyer{n}" for n in range(1, 10)), ""]
        assert rows[0]["sources"] == Path("contracts/1.txt").resolve().as_uri()
        assert rows[-1]["error"].startswith("damaged.pdf cannot be read as a PDF")
        assert workers[0].wait(10) and filled.usage.calls == 9
        assert len(office.buyers()) in (9, 10)
        assert office.extract(schema=schema).resumed == 9

        Path("shelf/asia").mkdir(parents=True)
        Path("shelf/asia/tower.txt").write_text(QUOTE)
        Path("shelf/mast.txt").write_text("The mast is red.")
        world.replies["answer"] = lambda call: answer(
            int(re.search(r"(\d+) metres", call.prompt)[1])
        )
        settings = office.settings(docs="shelf", cluster=address)
        filled = fill_table([{"tower": "Skytree"}], "How tall is the {tower}?", int, **settings)
        assert filled.rows[0]["answer"] == 634
        assert filled.rows[0]["sources"] == [Path("shelf/asia/tower.txt").resolve().as_uri()]

        world.replies["answer"] = lambda call: failure(401)
        with pytest.raises(AccessError):
            office.extract("other.csv", schema, cluster=address)


def test_a_key_is_never_sent(office):
    with pytest.raises(SettingsError, match="their environment"):
        office.extract(cluster="tcp://127.0.0.1:1", api_key="secret")
