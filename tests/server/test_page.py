"""The page's routes. The page itself is tested in a browser."""

import json
from pathlib import Path

import pytest

from groundwire.server.limits import Limits
from tests.documents.test_pdf import lines, write_pdf
from tests.standins.service import events_in
from tests.standins.world import QUESTION, QUOTE, answer

LONG = 12345678901234567891
SCHEMA = json.dumps({"type": "object", "properties": {"serial": {"type": "integer"}}})


def row_from(client, **form):
    name, row = events_in(client.post("/review", data={"question": QUESTION} | form).text)[-1]
    assert name == "result"
    return row


def test_only_the_pages_own_files_are_open_without_the_token(serve):
    client = serve(token="sesame")
    paths = ("/", "/page/review.js", "/page/__init__.py", "/page/..%2Fapp.py")
    assert [client.get(path).status_code for path in paths] == [200, 200, 404, 404]
    assert [client.post(path).status_code for path in ("/review", "/table")] == [401, 401]


def test_a_table_may_be_as_large_as_an_upload(serve):
    body = {"format": "csv", "rows": [{"name": "a.pdf"}] * 100}
    assert serve(Limits(body_bytes=100)).post("/table", json=body).text.count("pending") == 100


def test_an_operators_pdf_is_shown_without_its_path(world, serve):
    Path("shelf").mkdir()
    write_pdf(Path("shelf/tower.pdf"), lines(QUOTE))
    world.say(answer("634 metres"))
    row = row_from(serve(docs="shelf"))
    assert (len(row["pictures"]), row["sources"][0]["url"]) == (1, "tower.pdf")
    assert row["cells"][0]["claims"][0]["quotes"][0]["boxes"]
    assert Path.cwd().name not in json.dumps(row)


def test_a_long_number_stays_whole_and_a_correction_is_no_formula(world, client):
    world.say(answer({"serial": LONG}))
    row = row_from(client, schema=SCHEMA)
    assert row["cells"][0]["value"] == str(LONG)
    rows = [{"name": "a", "result": row["result"]}]
    rows += [rows[0] | {"corrections": {"serial": "=1+1"}}, {"name": "c"}]
    table = client.post("/table", json={"format": "csv", "schema": SCHEMA, "rows": rows}).text
    assert [line.split(",")[1:3] for line in table.splitlines()[1:]] == [
        [str(LONG), "answered"],
        ["'=1+1", "answered"],
        ["", "pending"],
    ]


@pytest.mark.parametrize(
    "damage", [{"sources": []}, {"output": dict.fromkeys(map(str, range(1001)))}, {"status": 1}]
)
def test_a_result_that_the_server_never_gave_is_refused(world, client, damage):
    world.say(answer({"serial": 634}))
    result = json.loads(row_from(client, schema=SCHEMA)["result"]) | damage
    rows = [{"name": "a", "result": json.dumps(result)}]
    body = {"format": "xlsx", "schema": SCHEMA, "rows": rows}
    assert client.post("/table", json=body).status_code == 422
