"""Every public name, argument, field and event of the release. Additions are welcome."""

import inspect
import sqlite3
from pathlib import Path
from typing import Annotated

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

import groundwire
from groundwire import Cited, Resource, Result, aask, agenerate, ask, evaluate, fill_table, generate
from groundwire.graph import build_graph, graph
from groundwire.validator import (
    CompiledSchema,
    Quote,
    Reply,
    SchemaError,
    Validator,
    Violation,
    compile_schema,
)
from tests.release.scene import FOUNDING, PAUSES, TEMPLATE, THREAD, Words, know_firms
from tests.standins.chat import Say, failure
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer

ERRORS = {
    "GroundwireError": "UsageError SearchError CacheError DeadlineError ModelError",
    "UsageError": "SettingsError InputError SchemaError ResourceError",
    "ModelError": "AccessError StreamCutError StreamStalledError RefusalError TruncationError "
    "RetriesExhaustedError",
}
# Each function's positional arguments, then its keywords with their defaults.
ASKING = {"resources": None, "on_event": None}
MANY = {"restart": False, "resources": None, "on_progress": None}
SIGNATURES = {
    "ask": ("question schema", ASKING | {"schema": None}),
    "aask": ("question schema", ASKING | {"schema": None}),
    "generate": ("messages schema", ASKING),
    "agenerate": ("messages schema", ASKING),
    "fill_table": ("table question schema", MANY | {"overwrite": False, "concurrency": 4}),
    "evaluate": (
        "questions schema",
        MANY
        | {"corpus": None, "hide_relevant": False, "limit": None, "skip": 0, "seed": 0}
        | {"progress_file": None, "concurrency": 1},
    ),
    "train_reranker": (
        "corpus output",
        {"questions": 1000, "queries": None, "queries_corpus": None, "negatives": 3, "epochs": 1}
        | {"learning_rate": 2e-5, "seed": 0, "concurrency": 8, "overwrite": False}
        | {"on_progress": None, "on_event": None, "base": "cross-encoder/ms-marco-MiniLM-L6-v2"},
    ),
}


class Tower(BaseModel):
    height_m: Cited[int]
    city: str
    db: Annotated[sqlite3.Connection, Resource("db")]
    country: Annotated[str, Resource("countries", key="city")]


def has(data, names):
    return set(names.split()) <= set(data)


def test_the_errors_and_their_families():
    assert issubclass(groundwire.GroundwireError, RuntimeError)
    for parent, children in ERRORS.items():
        for child in children.split():
            assert issubclass(getattr(groundwire, child), getattr(groundwire, parent))
            assert str(getattr(groundwire, child)("why")) == "why"
            assert child in groundwire.__all__
    assert {*SIGNATURES, "Cited", "Resource", "Result"} <= set(groundwire.__all__)


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_arguments(name):
    positional, defaults = SIGNATURES[name]
    parameters = inspect.signature(getattr(groundwire, name)).parameters
    assert list(parameters)[: len(positional.split())] == positional.split()
    assert {keyword: parameters[keyword].default for keyword in defaults} == defaults


def test_a_typed_result_and_its_events(world):
    right = {"answer": {"height_m": {"quote": QUOTE, "value": 634}, "city": "Tokyo"}}
    replies = [{"answer": {"height_m": "tall"}}]
    world.replies["answer"] = lambda _: replies.pop() if replies else right
    events, resources = [], {"db": object(), "countries": {"Tokyo": "Japan"}}
    result = ask(QUESTION, Tower, resources=resources, on_event=events.append, **world.settings())

    tower, height = result.output, result.output.height_m
    assert (height.value, height.quote, height.url) == (634, QUOTE, URL)
    assert (tower.db, tower.country) == (resources["db"], "Japan")
    assert isinstance(result, Result) and "634" in result.text and "634" in result._repr_html_()
    assert (result.question, result.status, result.route) == (QUESTION, "answered", "search")
    cited = result.citations[0]
    assert (cited.path, cited.url, cited.quote) == ("/height_m", URL, QUOTE)
    assert result.sources[cited.source].text[cited.start : cited.end] == QUOTE

    data = result.model_dump(mode="json")
    assert has(data, "question status output text route cache_match sources citations warnings")
    assert data["output"].keys() == {"height_m", "city"}
    assert has(data["output"]["height_m"], "quote value url")
    assert has(data["sources"][0], "url title text score retrieved_at")
    assert has(data["citations"][0], "path url source start end quote")
    assert has(data["usage"], "input_tokens output_tokens aborted_tokens searches seconds")
    assert has(data["usage"]["seconds"], "judge search generate") and result.usage.searches == 1
    assert has(data["attempts"][0]["violation"], "offset path kind expected excerpt")
    assert result.attempts[0].bytes and result.attempts[-1].violation is None
    assert Result.model_validate_json(result.model_dump_json()).output == data["output"]

    assert {"step", "partial", "dropped"} <= {event["type"] for event in events}
    assert all(isinstance(event["message"], str) for event in events)
    values = {event["type"]: event.get("value") for event in reversed(events)}
    assert has(values["dropped"], "offset path kind expected") and values["partial"] is not None


async def test_prose_no_evidence_and_the_direct_route(world):
    world.replies["answer"] = lambda _: answer("It is 634 m.")
    result = await aask(QUESTION, **world.settings())
    assert (result.output, result.text) == ("It is 634 m.", "It is 634 m. [1]")
    world.replies["answer"] = lambda _: NULL
    result = await aask(QUESTION, int, **world.settings())
    assert (result.status, result.output, result.citations) == ("no_evidence", None, [])
    world.replies["answer"] = lambda _: {"answer": 4}
    result = await aask("What is 2 + 2?", int, **world.settings(retrieve="never"))
    assert (result.route, result.output, result.sources) == ("direct", 4, [])


def test_every_setting_and_a_warning(world):
    Path("docs").mkdir()
    Path("docs/skytree.txt").write_text(QUOTE)
    Path("not a cache").write_text("Some notes. " * 100)
    world.replies["answer"] = lambda _: answer(634)
    settings = world.settings(
        **{"api_key": "k", "strategy": "prompt", "resume": False, "retries": 1, "timeout": 60},
        **{"stall_timeout": 30, "max_tokens": 99, "context_tokens": 999, "hops": 1, "top_n": 2},
        **{"search": "tavily", "tavily_api_key": "k", "weaviate_api_key": "k", "refresh": True},
        **{"include_domains": ["towers.example"], "exclude_domains": "a.example, b.example"},
        **{"cache": "not a cache", "cache_size": 9, "embedder": Words(), "docs": None},
    )
    events = []
    result = ask(QUESTION, int, on_event=events.append, **settings)
    warned = [event["message"] for event in events if event["type"] == "warning"]
    assert result.output == 634 and "cache" in warned[0] and warned[0] in result.warnings
    result = ask(QUESTION, int, **world.settings(docs=Path("docs"), strategy="tool"))
    assert result.citations[0].url == Path("docs/skytree.txt").resolve().as_uri()


def test_settings_from_the_environment(world, monkeypatch):
    world.replies["answer"] = lambda _: answer(634)
    settings = world.settings()
    monkeypatch.setenv("OPENAI_BASE_URL", settings.pop("base_url"))
    Path(".env").write_text("OPENAI_API_KEY=sk-file")
    for name, value in settings.items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    assert ask(QUESTION, int).output == 634
    assert world.chat.calls[0].headers["Authorization"] == "Bearer sk-file"


async def test_generate(world):
    world.replies["answer"] = lambda _: {"year": 1900}
    assert generate("When?", FOUNDING, **world.chat.settings) == {"year": 1900}
    assert await agenerate([("user", "When?")], FOUNDING, **world.chat.settings) == {"year": 1900}


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (answer("tall"), "RetriesExhaustedError"),
        (failure(401), "AccessError"),
        (Say('{"answer": 6', ending="length"), "TruncationError"),
        (Say('{"answer": 6', ending="content_filter"), "RefusalError"),
    ],
)
def test_failures_are_exceptions(world, reply, error):
    world.replies["answer"] = lambda _: reply
    with pytest.raises(getattr(groundwire, error)) as caught:
        ask(QUESTION, int, **world.settings(retries=0))
    if error == "RetriesExhaustedError":
        assert caught.value.attempts[0].violation.path == "/answer"


def test_the_graph(world):
    world.replies["answer"] = lambda _: answer(634)
    assert {"judge", *PAUSES} <= set(graph.nodes)
    context = world.settings(output_schema=int, resources={})
    state = graph.invoke({"question": QUESTION}, context=context)
    assert (state["output"], Result(**state["result"]).output) == (634, 634)
    assert state["messages"][-1].text == f"634\n\n[1] {URL}"
    for built in (build_graph(InMemorySaver()), build_graph(checkpointer=InMemorySaver())):
        events = built.stream(
            {"messages": [QUESTION]}, THREAD, context=context, stream_mode="custom"
        )
        assert {"step", "partial"} <= {event["type"] for event in events}
        assert built.get_state(THREAD).values["result"]["output"] == 634


def test_fill_table_and_evaluate(world):
    know_firms(world)
    Path("in.csv").write_text("company,question,answer\nFirm0,When was Firm0 founded?,1900\n")
    seen = []
    options = world.settings(on_progress=lambda done, total: seen.append((done, total)))
    filled = fill_table("in.csv", TEMPLATE, FOUNDING, output="out.csv", **options)
    assert (filled.rows[0]["year"], filled.statuses, filled.errors) == (1900, {"answered": 1}, {})
    assert (filled.usage.searches, filled.resumed, type(filled.warnings)) == (1, 0, dict)
    report = evaluate("in.csv", FOUNDING, **options)
    assert (report.accuracy.share, report.questions[0].right) == (1, True)
    assert seen == [(0, 1), (1, 1)] * 2


def test_the_validator():
    schema = {"properties": {"q": {"type": "string", "x-quote": True}, "n": {"type": "integer"}}}
    compiled = compile_schema(schema, formats=True, choices=None)
    assert isinstance(compiled, CompiledSchema) and compiled.has_quotes
    assert compiled.json_schema == schema
    validator = compiled.validator(["So it is very tall."], strict=False)
    validator.feed(b'{"q": "it is very tall", "n": 1')
    assert isinstance(validator, Validator) and not validator.done
    assert (validator.offset, validator.settled_size, validator.completion()) == (31, 23, b"}")
    assert validator.quotes == [Quote(path="/q", source=0, start=3, end=18)]
    with pytest.raises(Violation) as caught:
        validator.copy().feed(b"x")
    violation = caught.value
    assert violation.offset == 31 and violation.kind and violation.expected
    assert isinstance(violation.path, str) and isinstance(violation, groundwire.GroundwireError)
    validator.feed(b"}")
    validator.finish()

    reply, text = (
        Reply(compiled, sources=["So it is very tall."]),
        b'```json\n{"q": "it is very tall"}\n```',
    )
    reply.feed(text)
    reply.finish()
    assert (reply.done, reply.received, reply.quotes[0].start) == (True, text, 3)
    assert (reply.document, reply.settled, reply.settled_size) == (
        *[b'{"q": "it is very tall"}'] * 2,
        24,
    )
    assert SchemaError is groundwire.SchemaError
    with pytest.raises(SchemaError):
        compile_schema({"type": "colour"})
