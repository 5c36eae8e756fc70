import json
import os
import tempfile

import pytest

from groundwire import backends
from groundwire.models.reader import READER
from groundwire.schemas.settings import EMBEDDED_MODEL
from tests.standins.chat import Say, failure
from tests.standins.service import events_in, until
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer, verdicts

TOWER = {
    "type": "object",
    "properties": {"metres": {"type": "integer"}, "opened": {"type": ["integer", "null"]}},
    "required": ["metres", "opened"],
}
HEIGHT = {"schema": json.dumps({"type": "integer", "description": "The tower's height"})}


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_a_typed_answer_with_its_claims(world, client):
    world.say(answer({"metres": 634, "opened": None}))
    result = client.post("/ask", json={"question": QUESTION, "schema": TOWER}).json()
    assert (result["status"], result["output"]["metres"]) == ("answered", 634)
    assert [(c["path"], c["verdict"]) for c in result["claims"]] == [("/metres", "supported")]
    assert (result["citations"][0]["url"], result["citations"][0]["quote"]) == (URL, QUOTE)


def test_history_and_instructions_reach_the_writer(world, client):
    world.say(answer("634 m"), rewrite=[{"question": QUESTION}])
    history = [{"role": "user", "content": "What is the Skytree?"}]
    history += [{"role": "assistant", "content": "A broadcasting tower."}]
    body = {"question": "How tall?", "history": history, "instructions": "Be curt."}
    assert client.post("/ask", json=body).json()["question"] == QUESTION
    assert "Be curt." in world.calls()[0].prompt
    assert "A broadcasting tower." in world.calls()[0].prompt


def test_a_stream_ends_in_the_result_without_what_was_withheld(world, client):
    world.say(answer({"metres": 634, "opened": 1999}), verify=verdicts(1999))
    body = {"question": QUESTION, "schema": TOWER, "stream": True, "retries": 0, "hops": 1}
    response = client.post("/ask", json=body)
    *progress, (last, result) = events_in(response.text)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert (
        {"step", "partial"}
        <= {name for name, _ in progress}
        <= {"step", "partial", "warning", "dropped"}
    )
    assert (last, result["output"]) == ("result", {"metres": 634, "opened": None})


def test_no_evidence_is_a_result_with_no_output(world, client):
    world.say(NULL, NULL, NULL)
    result = client.post("/ask", json={"question": QUESTION, "schema": TOWER}).json()
    assert (result["status"], result["output"]) == ("no_evidence", None)


def test_a_failure_has_a_status_or_ends_the_stream(world, client):
    world.say(answer=lambda call: failure(401, "Incorrect API key"))
    plain = client.post("/ask", json={"question": QUESTION})
    assert (plain.status_code, plain.json()["error"]["code"]) == (502, "access_error")
    streamed = events_in(client.post("/ask", json={"question": QUESTION, "stream": True}).text)
    assert streamed[-1] == ("error", plain.json())


def test_a_timeout_is_504(world, client):
    world.say(Say("", ending="stall"))
    assert client.post("/ask", json={"question": QUESTION, "timeout": 0.05}).status_code == 504


def nested(depth):
    return {"type": "array", "items": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"question": " "}, "question is empty"),
        ({"question": "long " * 5000}, "as a file, to /extract"),
        ({"question": 7}, "field question"),
        ({"question": "\ud800"}, "not Unicode"),
        ({"schema": "module:Class"}, "field schema"),
        ({"schema": nested(64)}, "64 levels"),
        ({"schema": {"description": "x" * 100_000}}, "100,000 characters"),
        ({"schema": {"$ref": "other.json"}}, "never fetched"),
        ({"docs": "."}, "operator can set docs"),
        ({"on_event": "print"}, "no setting 'on_event'"),
        ({"verifier": "local"}, "operator"),
        ({"hops": 0}, "hops"),
    ],
)
def test_a_bad_request_is_422_and_calls_no_model(world, client, changes, cause, stream):
    body = json.dumps({"question": QUESTION, "stream": stream} | changes)
    response = client.post("/ask", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, world.chat.calls) == (422, [])
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [("{", "application/json", "not JSON"), ('{"question": "a"}', "text/plain", "Content-Type")],
)
def test_a_body_that_is_not_json(client, content, kind, cause):
    response = client.post("/ask", content=content, headers={"Content-Type": kind})
    assert response.status_code == 422
    assert cause in response.json()["error"]["message"]


def test_verify(world, client):
    world.say(verify=verdicts(1999))
    body = {"value": {"metres": 634, "opened": 1999}, "sources": [{"text": QUOTE, "url": URL}]}
    claims = client.post("/verify", json=body).json()["claims"]
    assert [claim["verdict"] for claim in claims] == ["supported", "unsupported"]
    assert claims[0]["citations"][0]["url"] == URL


def test_a_verifier_that_fails_is_a_failure(world, client):
    world.say(verify=lambda call: failure(401))
    reply = client.post("/verify", json={"value": {"metres": 634}, "sources": [QUOTE]})
    assert reply.status_code == 502 and "could not be checked" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("東京 [1] 100%.txt", "東京 [1] 100%.txt"),
        ("../../tower.txt", "tower.txt"),
        ("*.txt", "_.txt"),
        ("é" * 300 + ".txt", "é" * 100 + ".txt"),
    ],
    ids=["unusual", "path", "glob", "long"],
)
def test_an_upload_is_cited_by_its_name_and_leaves_nothing(world, client, temporary, sent, shown):
    world.say(answer(634))
    response = client.post(
        "/extract", data=HEIGHT | {"stream": True}, files={"files": (sent, QUOTE)}
    )
    result = events_in(response.text)[-1][1]
    assert (result["output"], result["citations"][0]["url"]) == (634, shown)
    assert result["claims"][0]["citations"][0]["url"] == result["sources"][0]["url"] == shown
    assert str(temporary) not in response.text + world.calls()[0].prompt
    assert list(temporary.iterdir()) == []
    assert str(temporary) not in str(list(backends._built))


def test_uploads_of_one_name_stay_apart_and_a_bad_one_is_a_warning(world, client):
    world.say(answer(634))
    contents = [("a.txt", "It opened in 2012."), ("a.txt", QUOTE), ("b.pdf", "No PDF.")]
    files = [("files", each) for each in contents]
    result = client.post("/extract", data=HEIGHT | {"hops": 1}, files=files).json()
    assert result["citations"][0]["url"] == "a (2).txt"
    assert result["warnings"][0].startswith("b.pdf cannot be read")


@pytest.mark.parametrize(
    ("data", "files", "cause"),
    [
        (HEIGHT, [("a.pdf", "No PDF.")], " a.pdf cannot be read"),
        (HEIGHT, [("a.txt", "")], " a.txt holds no text"),
        (HEIGHT, [("a.exe", QUOTE)], "to read in a.exe"),
        (HEIGHT, [], "at least one file"),
        (HEIGHT, [("a.txt", QUOTE)] * 51, "over 50 files"),
        ({}, [("a.txt", QUOTE)], "Give a schema"),
        ({"schema": "{"}, [("a.txt", QUOTE)], "field schema"),
        (HEIGHT | {"docs": "."}, [("a.txt", QUOTE)], "operator"),
        ({"question": QUESTION, "retrieve": "never"}, [("a.txt", QUOTE)], "cannot be never"),
    ],
)
def test_a_bad_upload_is_422(client, temporary, data, files, cause):
    response = client.post("/extract", data=data, files=[("files", each) for each in files])
    assert (response.status_code, list(temporary.iterdir())) == (422, [])
    assert cause in response.json()["error"]["message"]


def test_a_form_that_is_sent_wrongly_is_told_the_right_way(client):
    assert "multipart" in client.post("/extract", json={"question": QUESTION}).text
    response = client.post("/extract", data=HEIGHT, files={"file": ("a.txt", QUOTE)})
    assert "a field named files" in response.json()["error"]["message"]


def test_uploads_and_the_operators_documents_never_meet(world, serve, tmp_path):
    (tmp_path / "docs/asia").mkdir(parents=True)
    (tmp_path / "docs/asia/tower.md").write_text(QUOTE)
    (tmp_path / "docs/broken.pdf").write_text("No PDF.")
    client = serve(docs=tmp_path / "docs", cache=tmp_path / "cache.db")
    private = "The Tokyo Skytree is secretly 700 metres tall."
    world.say(answer("700 m", private), answer("634 m"), answer(634))
    upload = client.post(
        "/extract", data={"question": QUESTION}, files={"files": ("a.md", private)}
    )
    assert [source["text"] for source in upload.json()["sources"]] == [private]
    for later in (
        client.post("/ask", json={"question": QUESTION}),
        client.post("/extract", data=HEIGHT),
    ):
        assert [source["url"] for source in later.json()["sources"]] == ["asia/tower.md"]
        assert later.json()["warnings"][0].startswith("broken.pdf cannot be read")
        assert str(tmp_path) not in later.text
    assert not any(b"secretly" in file.read_bytes() for file in tmp_path.glob("cache.db*"))
    assert client.get("/info").json()["docs"] is True


def test_a_hang_up_removes_the_upload(world, client, temporary):
    world.say(Say('{"answer": 634, ', ending="stall"))
    form = {"data": HEIGHT | {"stream": True}, "files": {"files": ("a.txt", QUOTE)}}
    with client.stream("POST", "/extract", **form) as response:
        lines = response.iter_lines()
        assert "event: partial" in lines
        assert len(list(temporary.iterdir())) == 1
    assert world.calls()[0].over.wait(10)
    until(lambda: not list(temporary.iterdir()))


def test_an_upload_is_not_found_by_docs_that_hold_the_temporary_folder(world, serve, temporary):
    (temporary / "tower.md").write_text(QUOTE)
    client = serve(docs=temporary)
    world.say(Say("", ending="stall"), answer("634 m"))
    files = {"files": ("a.md", "The Tokyo Skytree is secretly 700 metres tall.")}
    with client.stream("POST", "/extract", data=HEIGHT | {"stream": True}, files=files):
        until(world.calls)
        sources = client.post("/ask", json={"question": QUESTION}).json()["sources"]
    assert [source["url"] for source in sources] == ["tower.md"]


def test_what_a_killed_server_left_is_removed_by_the_next(serve, temporary):
    old, new = (temporary / f".groundwire-upload-{name}" for name in ("old", "new"))
    for folder in (old, new):
        folder.mkdir()
        (folder / "a.txt").write_text(QUOTE)
    os.utime(old, (0, 0))
    serve()
    assert list(temporary.iterdir()) == [new]


def test_the_description_has_the_routes_and_only_what_a_request_may_set(client):
    described = client.get("/openapi.json").json()
    assert {"/ask", "/extract", "/verify", "/health"} <= set(described["paths"])
    fields = set(described["components"]["schemas"]["AskBody"]["properties"])
    assert {"question", "schema", "history", "stream", "min_confidence"} <= fields
    assert not fields & {"docs", "base_url", "api_key", "cache_scope", "encoding"}


def test_the_schema_may_be_sent_as_a_file(world, client):
    world.say(answer(634))

    def extract(schema):
        files = {"files": ("tower.txt", QUOTE.encode()), "schema": ("schema.json", schema)}
        return client.post("/extract", files=files)

    assert extract(HEIGHT["schema"].encode("utf-8-sig")).json()["output"] == 634
    assert "too large" in extract(b" " * 2_000_000).json()["error"]["message"]
    assert extract(b"%PDF\xff").status_code == 422


def test_info_names_the_reader_only_where_it_answers(client, serve):
    assert client.get("/info").json()["reader"] is None
    for model, reader in ((None, READER), (EMBEDDED_MODEL, None)):
        info = serve(model=model, base_url=None, verifier="off").get("/info").json()
        assert (info["reader"], info["model"]) == (reader, EMBEDDED_MODEL)
