"""The page's routes. The page itself is tested in a browser."""

import json
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from groundwire.server.limits import Limits
from groundwire.server.page.wording import plainly
from tests.documents.test_pdf import lines, write_pdf
from tests.standins.service import events_in
from tests.standins.world import QUESTION, QUOTE, answer

LONG = 12345678901234567891


def schema_of(**fields):
    return json.dumps({"type": "object", "properties": fields})


SCHEMA = schema_of(serial={"type": "integer"})


def send(client, route, **body):
    return client.post(f"/review/{route}", files={"body": json.dumps(body)})


def row_from(client, **body):
    name, row = events_in(send(client, "row", question=QUESTION, **body).text)[-1]
    assert name == "result"
    return row


def test_only_the_pages_own_files_are_open_without_the_token(serve):
    client = serve(token="sesame")
    paths = ("/", "/page/view.js", "/page/__init__.py", "/page/..%2Fapp.py")
    assert [client.get(path).status_code for path in paths] == [200, 200, 404, 404]
    routes = ("row", "outline", "document", "picture", "value", "download", "open")
    assert {client.post(f"/review/{route}").status_code for route in routes} == {401}


def test_a_table_may_be_as_large_as_an_upload(serve):
    rows = [{"name": f"{number}.pdf"} for number in range(100)]
    table = send(serve(Limits(body_bytes=100)), "download", format="csv", rows=rows)
    assert table.text.count("pending") == 100


def test_an_operators_pdf_is_shown_without_its_path_and_no_other_file_is(world, serve):
    Path("shelf").mkdir()
    write_pdf(Path("shelf/tower.pdf"), lines(QUOTE))
    write_pdf(Path("private.pdf"), lines("Salaries"))
    world.say(answer("634 metres"))
    client = serve(docs="shelf")
    row = row_from(client)
    assert row["sources"][0]["url"] == "tower.pdf"
    assert row["cells"][0]["claims"][0]["quotes"][0]["boxes"]
    assert Path.cwd().name not in json.dumps(row)
    assert send(client, "document", name="tower.pdf").json()["text"].strip() == QUOTE
    assert send(client, "picture", name="tower.pdf").json()["height"] == 1500
    assert send(client, "picture", name="tower.pdf", page=2).status_code == 422
    for name in ("../private.pdf", str(Path("private.pdf").resolve())):
        assert send(client, "document", name=name).status_code == 422


def test_a_long_number_stays_whole_and_a_correction_is_no_formula(world, client):
    world.say(answer({"serial": LONG}))
    row = row_from(client, schema=SCHEMA)
    assert row["cells"][0]["value"] == str(LONG)
    rows = [{"name": "a", "outcome": row["outcome"]}]
    rows += [rows[0] | {"name": "b", "decisions": {"serial": {"value": "=1+1"}}}, {"name": "c"}]
    table = send(client, "download", format="csv", schema=SCHEMA, rows=rows).text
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
    outcome = json.loads(row_from(client, schema=SCHEMA)["outcome"])
    outcome["result"] |= damage
    rows = [{"name": "a", "outcome": json.dumps(outcome)}]
    assert send(client, "download", format="xlsx", schema=SCHEMA, rows=rows).status_code == 422


NUMBER, WHOLE, DAY = {"type": "number"}, {"type": "integer"}, {"type": "string", "format": "date"}


@pytest.mark.parametrize(
    ("field", "typed", "how", "meant"),
    [
        (NUMBER, "$1,250.50", {}, "1250.5"),
        (NUMBER, "1.250,50 EUR", {}, "1250.5"),
        (NUMBER, "1,250", {}, "1250"),
        (NUMBER, "1,250", {"point": ","}, "1.25"),
        (NUMBER, "(300)", {}, "-300"),
        (NUMBER, "2.5 million", {}, "2500000"),
        (NUMBER, "Total due: RM 9.00", {"selected": True}, "9"),
        (WHOLE, "twelve", {}, "12"),
        (WHOLE, str(LONG), {}, str(LONG)),
        (DAY, "14 March 2031", {}, "2031-03-14"),
        (DAY, "3/14/2031", {}, "2031-03-14"),
        (DAY, "14.03.2031", {}, "2031-03-14"),
        ({"type": "boolean"}, "Yes", {}, True),
        ({"enum": ["Red", "Blue"]}, "blue", {}, "Blue"),
        ({"type": "array", "items": WHOLE}, "1; 2", {}, ["1", "2"]),
        (NUMBER, "about right", {}, "is not one number"),
        (NUMBER, "5 or 6", {}, "is not one number"),
        (NUMBER, "ask Ann about 5", {}, "is not one number"),
        (WHOLE, "2.5", {}, "is not a whole number"),
        (DAY, "next spring", {}, "is not a whole date"),
        (DAY, "31 February 2031", {}, "is not a whole date"),
        (DAY, "3/4/2031", {}, "may be 4 March 2031 or 3 April 2031"),
    ],
)
def test_usual_spellings_are_understood_and_words_are_refused(client, field, typed, how, meant):
    body = {"schema": schema_of(it=field), "field": "it", "value": typed} | how
    reply = client.post("/review/value", json=body).json()
    if isinstance(meant, str) and " " in meant:
        assert meant in reply["error"]["message"]
    else:
        assert reply == {"value": meant}


def test_advice_that_only_an_operator_can_follow_is_set_apart():
    assert plainly("TAX_FORM.pdf was cut. Raise context_tokens, or split it.") == (
        "TAX_FORM.pdf was cut.\n\nRaise context_tokens, or split it."
    )


@pytest.mark.parametrize(("size", "said"), [(10, "not a table that Groundwire"), (61e6, "60 MB")])
def test_a_file_that_is_no_table_of_ours_is_not_opened(client, size, said):
    book = BytesIO()
    with ZipFile(book, "w", ZIP_DEFLATED) as parts:
        parts.writestr("xl/workbook.xml", " " * int(size))
    reply = client.post("/review/open", files={"body": "{}", "book": book.getvalue()})
    assert said in reply.json()["error"]["message"]
