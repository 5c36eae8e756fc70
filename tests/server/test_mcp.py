"""The tools, through the official client."""

import asyncio
import base64
import json
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.standins.chat import Say
from tests.standins.service import environment_with, until
from tests.standins.world import NULL, QUESTION, QUOTE, URL, agreeing, answer, verdicts

HEIGHT = {"type": "integer", "description": "The tower's height"}
# As a chatty package would, from Python and from native code.
NOISY = """
import logging, os
from groundwire.cli import main
logging.getLogger("groundwire").setLevel(logging.DEBUG)
logging.getLogger("groundwire.server").addFilter(lambda r: print("noise") or os.write(1, b"noise"))
main()
"""

either_era = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def address(client):
    return str(client.base_url.join("/mcp"))


async def assert_a_cited_answer(world, mcp):
    world.say(answer(634))
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    asking = {"question": QUESTION, "schema": HEIGHT}
    reply = await mcp.call_tool("ask", asking, progress_callback=hear)
    result, text = reply.structured_content, json.loads(reply.content[0].text)
    assert (result["output"], result["claims"][0]["verdict"]) == (634, "supported")
    assert (result["citations"][0]["url"], text["citations"][0]["quote"]) == (URL, QUOTE)
    assert [progress for progress, _ in heard] == list(range(1, len(heard) + 1))
    assert any("Searching" in message for _, message in heard)


@either_era
async def test_a_cited_answer_over_http(world, address, mode):
    async with Client(address, mode=mode) as mcp:
        assert [tool.name for tool in (await mcp.list_tools()).tools] == [
            "ask",
            "extract",
            "verify",
        ]
        await assert_a_cited_answer(world, mcp)


async def test_a_cited_answer_over_stdio_where_nothing_else_is_written(world):
    environment = environment_with(world.settings(verifier="model"))
    command = StdioServerParameters(
        command=sys.executable, args=["-c", NOISY, "mcp"], env=environment
    )
    unreadable = []

    async def note(message):
        if isinstance(message, Exception):
            unreadable.append(message)

    async with Client(command, message_handler=note) as mcp:
        await assert_a_cited_answer(world, mcp)
    assert unreadable == []


@pytest.mark.parametrize(
    "content", [{"text": QUOTE}, {"base64": base64.b64encode(QUOTE.encode()).decode()}]
)
async def test_extract(world, address, content):
    world.say(answer(634))
    async with Client(address) as mcp:
        documents = [{"name": "tower.txt", **content}]
        reply = await mcp.call_tool("extract", {"schema": HEIGHT, "documents": documents})
    result = reply.structured_content
    assert (result["output"], result["citations"][0]["url"]) == (634, "tower.txt")


async def test_verify(world, address):
    world.say(verify=verdicts(1999))
    async with Client(address) as mcp:
        reply = await mcp.call_tool("verify", {"value": [634, 1999], "sources": [QUOTE]})
    claims = reply.structured_content["claims"]
    assert [claim["verdict"] for claim in claims] == ["supported", "unsupported"]


async def test_no_evidence_is_no_answer(world, address):
    world.say(answer=lambda call: NULL)
    async with Client(address) as mcp:
        reply = await mcp.call_tool("ask", {"question": QUESTION})
    assert (reply.structured_content["status"], reply.structured_content["output"]) == (
        "no_evidence",
        None,
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("ask", {}, "question is missing"),
        ("ask", {"question": QUESTION, "docs": "."}, "operator"),
        ("extract", {"schema": HEIGHT, "documents": [{"name": "a.txt"}]}, "No file is read by"),
        ("extract", {"schema": HEIGHT, "documents": [{"name": "a", "base64": "a"}]}, "base64"),
    ],
)
async def test_a_bad_call_is_an_error_that_the_agent_can_read(
    world, address, tool, arguments, cause
):
    async with Client(address) as mcp:
        reply = await mcp.call_tool(tool, arguments)
    assert (reply.is_error, reply.structured_content, world.chat.calls) == (True, None, [])
    assert cause in reply.content[0].text


async def test_an_unknown_tool(address):
    async with Client(address) as mcp:
        with pytest.raises(MCPError, match="ask, extract, verify"):
            await mcp.call_tool("search")


@either_era
async def test_a_cancelled_call_stops_the_model(world, address, mode):
    world.say(Say('{"answer": ', ending="stall"))
    async with Client(address, mode=mode) as mcp:
        calling = asyncio.create_task(mcp.call_tool("ask", {"question": QUESTION}))
        await asyncio.to_thread(until, world.calls)
        calling.cancel()
    assert world.calls()[0].over.wait(10)


@pytest.mark.parametrize(
    ("name", "url"), [("notes", "notes.txt"), ("a.pdf", "a.pdf.txt"), ("a.MD", "a.MD")]
)
async def test_text_is_read_whatever_it_is_called(world, address, name, url):
    world.say(answer(634))
    async with Client(address) as mcp:
        documents = [{"name": name, "text": QUOTE}]
        reply = await mcp.call_tool("extract", {"schema": HEIGHT, "documents": documents})
    assert reply.structured_content["citations"][0]["url"] == url


@pytest.mark.parametrize("later", [answer({"height": 634, "floors": 977}), {"answer": "tall"}])
async def test_nothing_that_the_agent_is_told_holds_a_withheld_value(world, address, later):
    world.say(
        answer=lambda c: later if world.calls()[1:] else answer({"height": 634, "floors": 977})
    )
    world.replies["verify"] = agreeing
    heard = []

    async def hear(progress, total, message):
        heard.append(message)

    schema = {"type": "object", "properties": {"height": HEIGHT, "floors": {"type": "integer"}}}
    async with Client(address) as mcp:
        asking = {"question": QUESTION, "schema": schema}
        reply = await mcp.call_tool("ask", asking, progress_callback=hear)
    result = reply.structured_content
    assert (result["output"], result["citations"][0]["quote"]) == ({"height": 634}, QUOTE)
    assert [claim["path"] for claim in result["claims"] if claim["withheld"]] == ["/floors"]
    assert "977" not in reply.model_dump_json() + " ".join(heard)


async def test_the_tools_schemas_have_no_references(address):
    async with Client(address) as mcp:
        listed = await mcp.list_tools()
    assert "$ref" not in listed.model_dump_json() and "$defs" not in listed.model_dump_json()
    assert (
        "base64" in listed.tools[1].input_schema["properties"]["documents"]["items"]["properties"]
    )


async def test_an_object_or_a_list_may_come_as_a_string_of_json(world, address):
    world.say(answer(634))
    extracting = {"schema": HEIGHT, "documents": [{"name": "tower.txt", "text": QUOTE}]}
    verifying = {"value": {"height": 634}, "sources": [QUOTE]}
    async with Client(address) as mcp:
        extracted, verified = [
            await mcp.call_tool(tool, {name: json.dumps(each) for name, each in given.items()})
            for tool, given in (("extract", extracting), ("verify", verifying))
        ]
        text = await mcp.call_tool(
            "verify", {"value": "634", "sources": [QUOTE], "question": "[1]"}
        )
    assert extracted.structured_content["output"] == 634
    assert verified.structured_content["claims"][0]["path"] == "/height"
    assert text.structured_content["claims"][0]["value"] == "634"
