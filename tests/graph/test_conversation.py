"""History, instructions, LangChain's config, logging, and Groundwire as an agent's tool."""

import json
import logging

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from groundwire import Cited, InputError, SettingsError, as_tool, ask
from tests.standins.world import NULL, QUESTION, QUOTE, URL, answer, verdicts

ALONE = "When did the Tokyo Skytree open?"


def test_history_makes_a_follow_up_stand_alone_and_reaches_the_writer(world):
    world.say(answer(2012, "opened on 22 May 2012"), rewrite=[{"question": ALONE}])
    history = [("user", QUESTION), {"role": "assistant", "content": "About 634 m."}]
    result = ask("and when did it open?", int, history=history, **world.settings())
    assert (result.question, result.queries, result.output) == (ALONE, [ALONE], 2012)
    assert [m["role"] for m in world.calls()[0].body["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert "About 634 m." in world.calls()[0].prompt


@pytest.mark.parametrize("retrieve", ["auto", "never"])
def test_instructions_reach_the_writer_alone(world, retrieve):
    world.say(answer("634 m") if retrieve == "auto" else {"answer": "634 m"})
    settings = world.settings(retrieve=retrieve, subquestions=2, instructions="Be curt. " * 100)
    ask(QUESTION, history=[("system", "Answer in Czech.")], **settings)
    heard = [
        call for call in world.chat.calls if "Be curt." in call.prompt or "Czech" in call.prompt
    ]
    assert heard == world.calls() and "Czech" in heard[0].prompt and "curt" in heard[0].prompt
    assert world.search.queries == [QUESTION] * (retrieve == "auto")


def test_history_that_is_no_messages_is_refused(world):
    with pytest.raises(InputError, match="messages"):
        ask(QUESTION, history=[5], **world.settings())


def test_a_config_names_and_tags_the_run_for_callbacks(world):
    class Recorder(BaseCallbackHandler):
        def __init__(self):
            self.runs, self.chats = [], 0

        def on_chain_start(self, serialized, inputs, *, name=None, tags=(), **_):
            self.runs.append((name, "mine" in tags))

        def on_llm_end(self, response, **_):
            self.chats += 1

    recorder = Recorder()
    world.say(answer(634))
    config = {"callbacks": [recorder], "tags": ["mine"], "run_name": "heights"}
    ask(QUESTION, int, config=config, **world.settings())
    assert recorder.runs[0] == ("heights", True) and ("verify", True) in recorder.runs
    assert recorder.chats == 1


def test_steps_and_warnings_are_logged(world, caplog):
    world.say(answer(34), verify=verdicts(34))
    settings = world.settings(verifier="model", retries=0, api_key="sk-secret-key")
    with caplog.at_level(logging.DEBUG, "groundwire"):
        result = ask(QUESTION, int, **settings)
    logged = [(r.levelname, r.message) for r in caplog.records if r.name == "groundwire"]
    assert ("DEBUG", f"Searching: {QUESTION}") in logged
    assert [text for level, text in logged if level == "WARNING"] == result.warnings != []
    assert "sk-secret-key" not in caplog.text


def agent_with(tool, question=QUESTION):
    def think(state):
        call = {"name": tool.name, "args": {"question": question}, "id": "1"}
        return {"messages": [AIMessage("", tool_calls=[call])]}

    agent = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([tool]))
    return (
        agent.add_edge(START, "think").add_edge("think", "tools").add_edge("tools", END).compile()
    )


@pytest.mark.parametrize("sync", [True, False])
async def test_an_agent_gets_a_cited_answer(world, sync):
    world.say({"answer": {"quote": QUOTE, "value": 634}})
    agent = agent_with(as_tool(Cited[int], **world.settings(verifier="model")))
    state = agent.invoke({"messages": []}) if sync else await agent.ainvoke({"messages": []})
    told = json.loads(state["messages"][-1].content)
    assert (told["status"], told["answer"]["value"]) == ("answered", 634)
    assert told["citations"] == [{"path": "", "url": URL, "quote": QUOTE}]
    assert state["messages"][-1].artifact["claims"][0]["verdict"] == "supported"


def test_the_tool_says_when_there_is_no_evidence(world):
    world.say(NULL)
    told = as_tool(**world.settings()).invoke({"question": QUESTION})
    assert json.loads(told) == {"status": "no_evidence", "answer": None}


def test_an_agent_is_told_of_its_empty_question(world):
    state = agent_with(as_tool(**world.settings()), question=" ").invoke({"messages": []})
    assert state["messages"][-1].status == "error" and "empty" in state["messages"][-1].content


def test_a_wrong_setting_is_refused_when_the_tool_is_made():
    with pytest.raises(SettingsError, match="topn"):
        as_tool(topn=3)
