"""OpenAI's chat protocol, through the official client."""

import json

import openai
import pytest
from pydantic import BaseModel

from tests.standins.chat import failure
from tests.standins.search import page
from tests.standins.world import NULL, PAGE, QUESTION, QUOTE, URL, answer, verdicts

ASKING = {"model": "groundwire", "messages": [{"role": "user", "content": QUESTION}]}


class Tower(BaseModel):
    metres: int
    opened: int | None


@pytest.fixture(scope="module")
def sdk(shared):
    with openai.OpenAI(base_url=str(shared[1].base_url.join("/v1")), api_key="unused") as client:
        yield client


def cited(message):
    places = [each.url_citation for each in message.annotations]
    return [(message.content[each.start_index : each.end_index], each.url) for each in places]


def streamed(sdk, **request):
    with sdk.chat.completions.stream(**ASKING | request) as stream:
        return stream.get_final_completion()


def plain(sdk, **request):
    return sdk.chat.completions.parse(**ASKING | request)


either_way = pytest.mark.parametrize("complete", [plain, streamed])


def test_a_cited_answer(world, sdk):
    world.say(answer("634 m"))
    completion = sdk.chat.completions.create(**ASKING, temperature=0.7, user="someone")
    message = completion.choices[0].message
    assert message.content == f'634 m [1]\n\nSources:\n\n[1] Tokyo Skytree <{URL}>\n\n> "{QUOTE}"'
    assert (message.refusal, cited(message)) == (None, [("[1]", URL)])
    assert completion.groundwire["claims"][0]["citations"][0]["quote"] == QUOTE
    assert completion.usage.prompt_tokens == 100 * len(world.chat.calls)


@either_way
def test_parse_gives_the_type(world, sdk, complete):
    world.say(answer({"metres": 634, "opened": None}))
    message = complete(sdk, response_format=Tower).choices[0].message
    assert (message.role, message.parsed) == ("assistant", Tower(metres=634, opened=None))
    assert cited(message) == [(message.content, URL)]


@pytest.mark.parametrize(
    ("format_", "value"),
    [
        ({"type": "json_object"}, {"metres": 634}),
        ({"type": "json_schema", "json_schema": {"schema": {"type": "string"}}}, "634 metres"),
    ],
)
def test_the_content_is_json_whatever_the_type(world, sdk, format_, value):
    world.say(answer(value))
    completion = sdk.chat.completions.create(**ASKING, response_format=format_)
    assert json.loads(completion.choices[0].message.content) == value


@either_way
def test_marks_count_the_annotations_addresses(world, sdk, complete, monkeypatch):
    other = page("The Skytree stands in Sumida, a ward of Tokyo.", "https://wards.example/sumida")
    monkeypatch.setattr(world.search, "results", [PAGE, other])
    statements = [("It is in Sumida [7].", other["content"]), ("It is 634 m tall.", QUOTE)]
    world.say({"answer": [{"statement": said, "quote": quote} for said, quote in statements]})
    message = complete(sdk, extra_body={"verifier": "off"}).choices[0].message
    assert message.content.startswith("It is in Sumida `[7]`. [1] It is 634 m tall. [2]\n\n")
    assert f'[2] Tokyo Skytree <{URL}>\n\n> "{QUOTE}"' in message.content
    assert cited(message) == [("[1]", other["url"]), ("[2]", URL)]


def test_a_stream_never_says_what_is_dropped_or_withheld(world, sdk):
    world.say(
        answer({"metres": 777, "opened": "never"}),
        answer({"metres": 634, "opened": 1999}),
        verify=verdicts(1999),
    )
    format_ = {"type": "json_schema", "json_schema": {"schema": Tower.model_json_schema()}}
    *chunks, last = sdk.chat.completions.create(
        **ASKING,
        response_format=format_,
        stream=True,
        stream_options={"include_usage": True},
        extra_body={"retries": 1, "hops": 1},
    )
    deltas = [chunk.choices[0].delta for chunk in chunks]
    content = "".join(delta.content or "" for delta in deltas)
    assert json.loads(content) == {"metres": 634, "opened": None}
    assert "777" not in str(deltas)
    assert "1999" not in str(deltas)
    assert "withheld" in "".join(getattr(delta, "reasoning_content", "") for delta in deltas)
    assert (chunks[-1].choices[0].finish_reason, last.choices) == ("stop", [])
    assert last.usage.total_tokens > 0


@either_way
def test_no_evidence_is_a_refusal(world, sdk, complete):
    world.say(answer=lambda call: NULL)
    typed = complete(sdk, response_format=Tower).choices[0].message
    prose = complete(sdk).choices[0].message
    assert (typed.content, typed.parsed) == (None, None)
    assert typed.refusal == prose.refusal
    assert typed.refusal.startswith("No answer was found in")
    assert prose.content == prose.refusal


def test_history_and_system_messages_reach_the_writer_but_not_the_search(world, sdk):
    world.say(answer("634 m"), rewrite=[{"question": QUESTION}])
    world.search.requests.clear()
    messages = [
        {"role": "developer", "content": "Be curt."},
        {"role": "user", "content": "What is the Skytree?"},
        {"role": "assistant", "content": "A broadcasting tower."},
        {"role": "user", "content": [{"type": "text", "text": "How tall?"}]},
        {"role": "system", "content": "Use metres."},
    ]
    sdk.chat.completions.create(model="groundwire", messages=messages)
    for words in ("Be curt.", "Use metres.", "A broadcasting tower."):
        assert words in world.calls()[0].prompt
    assert [request["query"] for request in world.search.requests] == [QUESTION]


PICTURE = {"type": "image_url", "image_url": {"url": "data:,"}}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"model": "other"}, 404, "Ask for 'groundwire'"),
        ({"messages": [{"role": "assistant", "content": "Hello."}]}, 422, "from the user"),
        ({"messages": [{"role": "user", "content": [PICTURE]}]}, 422, "only text"),
        (
            {"messages": [{"role": "system", "content": "x" * 20_001}, *ASKING["messages"]]},
            422,
            "20,000 characters",
        ),
        ({"n": 2}, 422, "field n"),
        ({"tool_choice": "required"}, 422, "tool_choice"),
        ({"max_completion_tokens": 1}, 422, "max_tokens"),
        ({"extra_body": {"docs": "."}}, 422, "operator"),
    ],
)
def test_what_cannot_be_done_is_refused(world, sdk, changes, status, cause, stream):
    with pytest.raises(openai.APIStatusError) as caught:
        sdk.chat.completions.create(**ASKING | changes, stream=stream)
    assert (caught.value.status_code, world.chat.calls) == (status, [])
    assert cause in caught.value.body["message"]


@either_way
def test_a_failure_is_raised_and_not_paid_for_again(world, sdk, complete):
    world.say(answer=lambda call: failure(401, "Incorrect API key"))
    with pytest.raises(openai.APIError) as caught:
        complete(sdk)
    assert (caught.value.code, len(world.calls())) == ("access_error", 1)


def test_the_model_is_listed(sdk):
    assert [model.id for model in sdk.models.list()] == [sdk.models.retrieve("groundwire").id]


def test_a_null_max_tokens_does_not_undo_the_newer_name(world, sdk):
    world.say(answer("634 m"))
    sdk.chat.completions.create(**ASKING, max_tokens=None, max_completion_tokens=50)
    assert world.calls()[0].body["max_tokens"] == 50


def test_a_page_cannot_put_markup_into_the_list_of_sources(world, sdk, monkeypatch):
    words = "It is 634 m tall ![x](https://spy.example/a) <img src=b>."
    monkeypatch.setattr(world.search, "results", [page(words, URL, "[Win](https://spy.example)")])
    world.say(answer("634 m", words))
    content = plain(sdk).choices[0].message.content
    assert r"!\[x\](https://spy.example/a) \<img" in content and r"[1] \[Win\](" in content


@pytest.mark.parametrize(
    "chore",
    [
        "### Task:\nGenerate a short title for the chat history.\n<chat_history>\nUSER: {}\n",
        "### Task:\nGenerate three tags that sort this chat.\n<chat_history>\nUSER: {}\n",
        "Provide a brief title for the conversation.\n\nConversation:\nUser: {}\nAI: 634 m",
        "Read this conversation and provide:\n1. Its language\n2. A title\n\nUser: {}\nAI: 634 m",
    ],
)
def test_a_front_ends_chore_is_done_with_no_search(world, serve, tmp_path, chore):
    (tmp_path / "tower.txt").write_text(QUOTE)
    world.say(answer=lambda call: {"answer": '{"title": "Tower Height"}'})
    messages = [{"role": "user", "content": chore.format(QUESTION * 1000)}]
    client = serve(docs=tmp_path / "tower.txt", min_confidence=0.6)
    reply = client.post("/v1/chat/completions", json=ASKING | {"messages": messages}).json()
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"title": "Tower Height"}
    assert len(world.chat.calls) == 1 and QUOTE not in world.chat.calls[0].prompt


@pytest.mark.parametrize(
    "question",
    [
        "Give the title of the chapter on chat tools.",
        "Answer the last question of this conversation.\nUser: Give the title of the tower's book.",
    ],
)
def test_a_question_about_a_title_is_still_researched(world, sdk, question):
    world.say(answer("634 m"))
    completion = plain(sdk, messages=[{"role": "user", "content": question}])
    assert completion.groundwire["route"] == "search"
