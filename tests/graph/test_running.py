import asyncio
from dataclasses import dataclass

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from groundwire import DeadlineError, InputError, SettingsError, aask, ask
from groundwire.graph import build_graph, graph
from groundwire.schemas.settings import load_settings
from tests.standins.chat import Say
from tests.standins.world import QUESTION, URL, answer

OPENED = "It opened on 22 May 2012."


def test_one_model_serves_many_event_loops(world, caplog):
    world.say(*[answer(634)] * 4)

    async def as_in_a_notebook():
        return ask(QUESTION, int, **world.settings())

    results = [asyncio.run(aask(QUESTION, int, **world.settings())) for _ in range(2)]
    results += [ask(QUESTION, int, **world.settings()), asyncio.run(as_in_a_notebook())]
    assert "Event loop is closed" not in caplog.text
    assert [result.output for result in results] == [634] * 4


async def test_streaming_gives_events_and_no_unchecked_token(world):
    world.say(answer("rejected"), answer(634))
    context = world.settings(output_schema=int)
    stream = graph.astream(
        {"question": QUESTION}, context=context, stream_mode=["custom", "messages"]
    )
    parts = [part async for part in stream]
    assert {"step", "dropped", "partial"} == {e["type"] for mode, e in parts if mode == "custom"}
    spoken = [e[0].text for mode, e in parts if mode == "messages" and e[0].type != "human"]
    assert spoken == [f"634\n\n[1] {URL}"]


def test_a_follow_up_stands_alone_and_starts_clean(world):
    chat, thread = build_graph(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    alone = "When did the Tokyo Skytree open?"
    world.say(answer(1), answer("634 m"), answer("2012", OPENED), rewrite=[{"question": alone}])
    chat.invoke({"question": QUESTION}, thread, context=world.settings())
    state = chat.invoke({"messages": ["and when did it open?"]}, thread, context=world.settings())
    result = state["result"]
    assert world.search.queries == [QUESTION, alone]
    assert f"Q: {QUESTION}\nA: 634 m\nLast question" in world.calls("rewrite")[0].last_message
    assert (result["output"], len(result["attempts"]), result["usage"]["searches"]) == (
        "2012",
        1,
        1,
    )
    assert [message.type for message in state["messages"]] == ["human", "ai"] * 2


@pytest.mark.parametrize(
    ("first", "follow_up", "searched", "warnings"),
    [
        (QUESTION, "and since when?", f"{QUESTION} and since when?", 1),
        (QUESTION.lower()[:-1], "since when?", f"{QUESTION.lower()[:-1]} since when?", 1),
        (QUESTION, QUESTION.lower()[:-1], QUESTION, 0),
    ],
)
def test_a_rewrite_cannot_swap_a_follow_up_for_the_last_question(
    world, first, follow_up, searched, warnings
):
    world.say(answer("634 m"), rewrite=[{"question": QUESTION}])
    messages = [("user", first), ("assistant", "634 m"), ("user", follow_up)]
    result = build_graph().invoke({"messages": messages}, context=world.settings())["result"]
    assert (world.search.queries, len(result["warnings"])) == ([searched], warnings)


def test_a_failed_turn_does_not_haunt_the_next(world):
    chat, thread = build_graph(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    world.say(answer("634 m"))
    with pytest.raises(InputError):
        chat.invoke({"question": " "}, thread, context=world.settings())
    state = chat.invoke({"messages": [QUESTION]}, thread, context=world.settings())
    assert state["result"]["question"] == QUESTION


def test_as_a_subgraph_with_settings_from_the_environment(world, monkeypatch):
    @dataclass
    class Theirs:
        user: str

    for name, value in world.settings().items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    world.say(answer("634 m"), answer("634 m"))
    assert graph.invoke({"question": QUESTION})["output"] == "634 m"
    parent = StateGraph(MessagesState, Theirs).add_node("research", graph)
    parent = parent.add_edge(START, "research").compile()
    state = parent.invoke({"messages": [QUESTION]}, context=Theirs("a"))
    assert state["messages"][-1].text.startswith("634 m [1]")


@pytest.mark.parametrize(
    "given", [{"question": ""}, {"question": "x" * 20_001}, {"messages": [AIMessage("Hi")]}, {}]
)
def test_a_bad_question_is_refused_before_any_call(world, given):
    with pytest.raises(InputError, match="question"):
        graph.invoke(given, context=world.settings(retrieve="auto"))
    assert world.chat.calls == []


def test_the_timeout_bounds_the_question_and_closes_the_stream(world):
    world.say(answer(634), Say('{"answer": 6', ending="stall"))
    ask(QUESTION, int, **world.settings())
    with pytest.raises(DeadlineError, match="timeout"):
        graph.invoke({"question": QUESTION}, context=world.settings(output_schema=int, timeout=2))
    assert all(call.over.wait(10) for call in world.calls())


async def test_cancelling_closes_the_stream(world):
    world.say(Say('{"answer": 6', ending="stall"))
    task = asyncio.create_task(aask(QUESTION, int, **world.settings()))
    while not (world.calls() and world.calls()[0].chunks_sent):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    task.cancel()
    assert await asyncio.to_thread(world.calls()[0].over.wait, 10)


def test_keywords_beat_variables_which_beat_the_env_file(tmp_path, monkeypatch):
    lines = ["GROUNDWIRE_TOP_N=7", "GROUNDWIRE_HOPS=3", "OPENAI_API_KEY=sk-file", "OTHER=1"]
    (tmp_path / ".env").write_text("\n".join(lines), encoding="utf-8-sig")
    monkeypatch.setenv("GROUNDWIRE_HOPS", "4")
    monkeypatch.setenv("GROUNDWIRE_INCLUDE_DOMAINS", "a.org, https://B.org/path")
    settings = load_settings(retries=9)
    assert (settings.top_n, settings.hops, settings.retries) == (7, 4, 9)
    assert settings.include_domains == ("a.org", "b.org")
    assert settings.api_key.get_secret_value() == "sk-file" and "sk-file" not in repr(settings)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"topn": 3}, "no setting 'topn'"),
        ({"top_n": 0}, "top_n"),
        ({"model": 5}, "LangChain chat model"),
        ({"model": "gpt-5"}, "OPENAI_API_KEY"),
        ({"base_url": "http://127.0.0.1:9/v1"}, "model is not"),
        ({"base_url": "localhost:9"}, "http://"),
    ],
)
def test_a_wrong_setting_names_its_cure(given, named):
    with pytest.raises(SettingsError, match=named):
        ask(QUESTION, **given)


def test_ask_leaves_the_checkpoints_of_a_graph_that_calls_it_alone(world):
    def research(state):
        return {"messages": [AIMessage(ask(QUESTION, **world.settings()).text)]}

    world.say(answer("634 m"))
    saver = InMemorySaver()
    host = StateGraph(MessagesState).add_node(research).add_edge(START, "research").compile(saver)
    host.invoke({"messages": []}, {"configurable": {"thread_id": "1"}})
    assert {saved.config["configurable"]["checkpoint_ns"] for saved in saver.list(None)} == {""}
