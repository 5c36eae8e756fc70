import asyncio
from dataclasses import dataclass

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from groundwire import DeadlineError, InputError, SettingsError, aask, ask
from groundwire.graph import build_graph, context, graph
from groundwire.schemas.settings import Keywords, Settings, load_settings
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


@pytest.mark.parametrize("bind_settings", [True, False])
def test_a_bound_graph_takes_nothing_from_its_parents_context(world, monkeypatch, bind_settings):
    @dataclass
    class Theirs:
        model: str = "their-own"
        timeout: str = "whenever"

    settings = world.settings()
    for name, value in ({} if bind_settings else settings).items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    world.say(answer(634))
    research = build_graph(schema=int, **(settings if bind_settings else {}))
    parent = StateGraph(MessagesState, Theirs).add_node("research", research)
    parent = parent.add_edge(START, "research").compile()
    state = parent.invoke({"messages": [QUESTION]}, context=Theirs())
    assert state["messages"][-1].text.startswith("634\n")
    assert world.calls()[0].body["model"] == "stand-in"


def test_bound_settings_win_over_a_context_which_gives_the_rest(world):
    world.say(answer(634))
    bound = build_graph(schema=int, model="bound")
    state = bound.invoke({"question": QUESTION}, context=world.settings(output_schema=str))
    assert (state["output"], world.calls()[0].body["model"]) == (634, "bound")


def test_without_a_context_a_question_is_set_up_once(world, monkeypatch):
    runs, prepare = [], context.prepare_run
    monkeypatch.setattr(context, "prepare_run", lambda *a: runs.append(a) or prepare(*a))
    world.say(answer(634), answer(634))
    bound = build_graph(schema=int, **world.settings())
    assert [bound.invoke({"question": QUESTION})["output"] for _ in range(2)] == [634, 634]
    assert len(runs) == 2


@pytest.mark.parametrize("through", ["ask", "graph"])
def test_a_callers_recursion_limit_does_not_end_the_retries(world, through):
    def research(question):
        settings = world.settings(retries=15)
        if through == "ask":
            return ask(question, int, **settings).output
        return build_graph(schema=int, **settings).invoke({"question": question})["output"]

    world.say(*[answer("tall")] * 15, answer(634))
    assert RunnableLambda(research).invoke(QUESTION, {"recursion_limit": 25}) == 634


def test_a_paused_thread_can_be_edited_and_goes_on(world):
    chat, thread = build_graph(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    world.say(answer("634 m"))
    settings = world.settings()
    chat.invoke({"question": QUESTION}, thread, context=settings, interrupt_before=["generate"])
    chat.update_state(thread, {"asked": "What is the Skytree's height?"}, as_node="rerank")
    assert chat.invoke(None, thread, context=settings)["output"] == "634 m"
    assert "Skytree's height" in world.calls()[0].last_message


def test_an_async_listener_hears_every_event_in_order(world):
    heard, awaited = [], []

    async def slowly(event):
        await asyncio.sleep(0.001)
        awaited.append(event)

    world.say(answer("tall"), answer(634), answer("tall"), answer(634))
    ask(QUESTION, int, on_event=heard.append, **world.settings())
    ask(QUESTION, int, on_event=slowly, **world.settings())
    assert awaited == heard and {"step", "dropped"} <= {event["type"] for event in heard}


def test_an_async_listeners_error_reaches_the_caller(world):
    async def broken(event):
        raise LookupError("mine")

    world.say(answer(634))
    with pytest.raises(LookupError, match="mine"):
        ask(QUESTION, int, on_event=broken, **world.settings())


@pytest.mark.parametrize("number", [2**64, -(2**70)])
def test_a_checkpointer_keeps_an_integer_of_any_size(world, number):
    chat, thread = build_graph(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    world.say(answer([number]))
    context = world.settings(output_schema=list[int])
    state = chat.invoke({"question": QUESTION}, thread, context=context)
    assert state["output"] == [number]
    assert chat.get_state(thread).values["result"]["output"] == [str(number)]
    assert "64 bits" in state["result"]["warnings"][0]


def test_ask_returns_such_an_integer_as_it_is(world):
    world.say(answer([2**64]))
    result = ask(QUESTION, list[int], **world.settings())
    assert (result.model_dump()["output"], result.warnings) == ([2**64], [])


def test_type_checkers_know_every_setting():
    assert set(Keywords.__annotations__) == set(Settings.model_fields)


def test_one_context_serves_graphs_with_different_schemas(world):
    world.say(answer(634), answer("634 m"))
    shared = context.Context(**world.settings())
    turns = [
        build_graph(schema=s).invoke({"question": QUESTION}, context=shared) for s in (int, str)
    ]
    assert [turn["output"] for turn in turns] == [634, "634 m"]
