"""Who may call, how much they may send, and what becomes of work that nobody waits for."""

import asyncio
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from groundwire.server.app import create_app
from groundwire.server.limits import Limits
from groundwire.server.service import Service
from tests.standins.chat import Say, failure
from tests.standins.service import events_in, until
from tests.standins.world import QUESTION, answer

POSTS = ["/ask", "/extract", "/verify", "/v1/chat/completions", "/mcp"]
STALL = Say('{"answer": ', ending="stall")
CHAT = {"model": "groundwire", "messages": [{"role": "user", "content": QUESTION}]}


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


@contextmanager
def stalled_question(client):
    with client.stream("POST", "/ask", json={"question": QUESTION, "stream": True}) as response:
        yield response.iter_lines()


@pytest.mark.parametrize("path", POSTS)
@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "other.example"}, "forbidden_host"),
        ({"Host": "localhost.other.example", "X-Forwarded-Host": "localhost"}, "forbidden_host"),
        ({"Origin": "https://other.example"}, "forbidden_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "forbidden_origin"),
        ({"Origin": "null"}, "forbidden_origin"),
    ],
)
def test_another_site_cannot_drive_it(client, path, headers, code):
    assert refusal(client.post(path, json={"question": QUESTION}, headers=headers)) == (403, code)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_its_own_page_can(client, host):
    response = client.get("/info", headers={"Host": host, "Origin": f"http://{host}"})
    assert response.status_code == 200
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


async def test_with_no_token_it_answers_no_other_machine(world):
    app = create_app(Service(world.settings()))
    in_process = httpx.ASGITransport(app, client=("192.0.2.1", 1))
    async with httpx.AsyncClient(transport=in_process, base_url="http://localhost") as client:
        assert refusal(await client.get("/info")) == (403, "forbidden_host")


def test_a_token_guards_all_but_the_page_and_its_health(serve):
    client = serve(token="sesame")
    for given in ("", "Bearer other", "Basic sesame", "Bearer sésame".encode()):
        for path in POSTS:
            response = client.post(path, headers={"Authorization": given})
            assert refusal(response) == (401, "invalid_api_key")
    assert (client.get("/v1/models").status_code, client.get("/health").status_code) == (401, 200)
    known = {"Authorization": "Bearer sesame", "Host": "groundwire.example"}
    assert client.get("/v1/models", headers=known).status_code == 200
    assert client.get("/info", headers=known | {"Origin": "http://a.example"}).status_code == 403


def test_a_large_body_is_413_whether_or_not_it_says_so(serve):
    client = serve(Limits(body_bytes=1000, upload_bytes=5000))
    json = {"Content-Type": "application/json"}
    for path in set(POSTS) - {"/extract"}:
        for content in (b" " * 1001, iter([b" " * 600] * 2)):
            assert refusal(client.post(path, content=content, headers=json)) == (413, "too_large")
    statuses = [
        client.post("/extract", files={"files": ("a.txt", "x" * size)}).status_code
        for size in (4000, 5000)
    ]
    assert statuses == [422, 413]


def test_a_body_that_stops_arriving_loses_its_place(world, serve):
    client = serve(Limits(silence_seconds=0.2, pending=1))
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(b"POST /ask HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert connection.recv(12) == b"HTTP/1.1 408"
    world.say(Say(answer("634 m"), delay=0.3))
    assert client.post("/ask", json={"question": QUESTION}).json()["output"] == "634 m"


def test_questions_wait_their_turn_and_too_many_are_429(world, serve):
    client = serve(Limits(running=1, pending=2))
    world.say(STALL, answer("634 m"))
    with ExitStack() as first:
        first.enter_context(stalled_question(client))
        until(world.calls)
        with stalled_question(client) as second:
            assert "Waiting" in next(line for line in second if line.startswith("data"))
            third = client.post("/v1/chat/completions", json=CHAT)
            assert (refusal(third), third.headers["Retry-After"]) == ((429, "busy"), "1")
            assert (client.get("/health").status_code, len(world.calls())) == (200, 1)
            first.close()
            assert '"output":"634 m"' in "".join(second)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("path", "body"), [("/ask", {"question": QUESTION}), ("/v1/chat/completions", CHAT)]
)
def test_a_client_that_hangs_up_stops_its_model_call(world, client, path, body, stream):
    world.say(STALL)
    content = httpx.Request("POST", path, json=body | {"stream": stream}).content
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        until(world.calls)
        assert not world.calls()[0].over.is_set()
    assert world.calls()[0].over.wait(10)


async def test_a_question_that_is_cut_off_is_503(world):
    world.say(STALL)
    in_process = httpx.ASGITransport(create_app(Service(world.settings())))
    async with httpx.AsyncClient(transport=in_process, base_url="http://localhost") as client:
        asking = asyncio.create_task(client.post("/ask", json={"question": QUESTION}))
        await asyncio.to_thread(until, world.calls)
        asking.cancel()
        assert refusal(await asking) == (503, "stopped")
    assert world.calls()[0].over.wait(10)


def test_a_silent_stream_is_kept_alive(world, client, monkeypatch):
    monkeypatch.setattr("groundwire.server.replies._KEEP_ALIVE_SECONDS", 0.01)
    world.say(STALL)
    with stalled_question(client) as lines:
        assert ": working" in lines
        until(world.calls)


def test_questions_side_by_side_get_their_own_events(world, client):
    world.say(answer=lambda call: answer("634 m"))

    def searches(number):
        body = {"question": f"How tall is tower {number}?", "stream": True}
        told = str(events_in(client.post("/ask", json=body).text)[:-1])
        return [other for other in range(8) if f"tower {other}" in told]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(searches, range(8))) == [[number] for number in range(8)]


@pytest.mark.parametrize("status", [400, 401, 404])
def test_no_key_reaches_a_client_or_the_log(world, serve, caplog, status):
    caplog.set_level(logging.DEBUG, "groundwire")
    base_url = world.chat.url.replace("//", "//someone:secret-word@")
    client = serve(token="secret-token", api_key="secret-api-key", base_url=base_url)
    client.headers["Authorization"] = "Bearer secret-token"
    world.say(answer=lambda call: failure(status, "Incorrect API key: secret-api-key"))
    responses = [client.post("/ask?key=secret-token", json={"question": QUESTION})]
    responses += [client.post("/ask", json={"question": QUESTION, "api_key": "secret-own"})]
    responses += [client.get("/info"), client.get("/openapi.json")]
    assert [response.status_code for response in responses] == [502, 422, 200, 200]
    assert responses[0].json()["error"]["message"] in caplog.text
    assert "secret-" not in caplog.text + "".join(response.text for response in responses)


def test_a_fault_of_ours_is_500_with_its_cause_in_the_log_alone(client, monkeypatch, caplog):
    monkeypatch.setattr("groundwire.server.service.permitted", lambda *_: {}["inner workings"])
    response = client.post("/ask", json={"question": QUESTION})
    assert refusal(response) == (500, "internal_error")
    assert "inner workings" in caplog.text
    assert "inner workings" not in response.text
