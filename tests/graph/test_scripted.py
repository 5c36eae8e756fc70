import pytest
from pydantic import BaseModel

from groundwire import Cited, ModelError, RetriesExhaustedError, ScriptedModel, ask, generate

NOTE = "Visitors park at the back. The Mill Bridge is 61 metres long."


class Bridge(BaseModel):
    name: str
    length_m: Cited[int]


class Quiz(BaseModel):
    question: str


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "bridge.md").write_text(NOTE)
    return {"docs": "notes", "reranker": "off", "cache": "off"}


def test_answers_come_in_turn_with_real_citations(notes):
    bridge = Bridge(name="Mill Bridge", length_m=Cited(value=61, quote="61 metres long"))
    model = ScriptedModel(bridge, 61, "It is 61 metres long.", None)
    question = "How long is the Mill Bridge?"
    assert ask(question, Bridge, model=model, **notes).output.length_m.url.endswith("bridge.md")
    result = ask(question, int, model=model, **notes)
    assert (result.output, result.warnings) == (61, [])
    assert result.citations[0].quote == "The Mill Bridge is 61 metres long."
    assert ask(question, model=model, **notes).text == "It is 61 metres long. [1]"
    assert ask(question, model=model, **notes).status == "no_evidence"
    assert NOTE in model.prompts[0]


def test_the_judge_and_a_follow_up_use_up_no_answer(world):
    settings = {"search_url": world.search.url, "reranker": "off", "cache": "off"}
    history = [("user", "Where is the Skytree?"), ("assistant", "In Tokyo.")]
    result = ask("How tall is it?", int, model=ScriptedModel(634), history=history, **settings)
    assert (result.output, result.route, result.warnings) == (634, "search", [])


@pytest.mark.parametrize(
    ("answer", "schema"),
    [(Quiz(question="Why?"), Quiz), ([1, 2], list[int]), ({"a": 1}, dict[str, int])],
)
def test_it_serves_generate_too(answer, schema):
    assert generate("Anything", schema, model=ScriptedModel(answer)) == answer


@pytest.mark.parametrize(
    ("answer", "error"), [(ModelError("down"), ModelError), ("tall", RetriesExhaustedError)]
)
def test_failures_can_be_scripted(notes, answer, error):
    with pytest.raises(error):
        ask("How long is the Mill Bridge?", int, model=ScriptedModel(answer), **notes)
