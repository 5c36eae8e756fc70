"""What follows from a verdict: another try, another search, and at last withholding."""

from decimal import Decimal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field, model_validator

from groundwire import AccessError, Cited, ModelError, RetriesExhaustedError, ask
from groundwire.graph import build_graph
from tests.standins.chat import Say, failure
from tests.standins.search import page
from tests.standins.world import NULL, PAGE, QUESTION, QUOTE, URL, agreeing, answer, verdicts

OPENED = "It opened on 22 May 2012."
PARIS = "The Eiffel Tower is 330 metres tall."
TORONTO = "The CN Tower is 553 metres tall."


class Tower(BaseModel):
    height_m: Cited[int]
    opened: Cited[int] | None
    floors: int = -1


class Item(BaseModel):
    name: str
    height_m: Cited[int]


def cited(value, quote=QUOTE):
    return {"quote": quote, "value": value}


def tower(height=634, opened=2012, **more):
    return {
        "answer": {"height_m": cited(height), "opened": opened and cited(opened, OPENED), **more}
    }


@pytest.fixture
def checked(world):
    return world.settings(verifier="model", retries=0)


def states(result):
    return {c.path: "withheld" if c.withheld else c.verdict for c in result.claims}


def test_each_value_has_a_claim_and_its_own_evidence(world, checked):
    world.say(tower())
    result = ask(QUESTION, Tower, **checked)
    assert [(c.path, c.value, c.verdict, c.citations[0].quote) for c in result.claims] == [
        ("/height_m", 634, "supported", QUOTE),
        ("/opened", 2012, "supported", OPENED),
    ]
    assert (result.warnings, result.reason, len(world.calls("verify"))) == ([], None, 1)
    assert "own knowledge" not in world.calls()[0].prompt


def test_a_wrong_value_beside_a_real_quote_is_not_returned(world, checked):
    world.say(tower(height=34), verify=verdicts(34))
    result = ask(QUESTION, Tower, **checked)
    assert (result.status, result.reason, result.output) == ("no_evidence", "withheld", None)
    assert states(result) == {"/height_m": "withheld", "/opened": "supported"}
    assert result.claims[0].reason and result.citations == []


def test_an_optional_field_becomes_null_or_its_default(world, checked):
    world.say(tower(opened=1999, floors=29), verify=verdicts(1999, 29))
    result = ask(QUESTION, Tower, **checked)
    assert (result.output.height_m.value, result.output.opened, result.output.floors) == (
        634,
        None,
        -1,
    )
    assert [citation.path for citation in result.citations] == ["/height_m"]
    assert "withheld" in result.warnings[0] and "1999" not in result.text


def test_a_list_loses_the_item_and_paths_follow_what_is_left(world, checked):
    world.search.results = [page(f"{QUOTE} {PARIS} {TORONTO}")]
    written = [("Skytree", 634, QUOTE), ("Eiffel Tower", 553000, PARIS), ("CN Tower", 553, TORONTO)]
    items = [{"name": name, "height_m": cited(height, quote)} for name, height, quote in written]
    world.say({"answer": items}, verify=verdicts(553000))
    result = ask("How tall are the towers?", list[Item], **checked)
    assert [item.name for item in result.output] == ["Skytree", "CN Tower"]
    assert {c.path: c.value for c in result.claims if c.withheld} == {
        "/2/name": "Eiffel Tower",
        "/2/height_m": 553000,
    }
    assert {c.path: c.quote for c in result.citations}["/1/height_m"] == TORONTO
    assert PARIS not in [citation.quote for citation in result.citations]


@pytest.mark.parametrize(
    ("schema", "written"),
    [
        (list[int], [34]),
        (int, 34),
        ({"type": "array", "minItems": 2}, [634, 34]),
        (tuple[int, int], [34, 634]),
    ],
)
def test_what_cannot_stand_without_the_value_is_no_answer(world, checked, schema, written):
    world.say(answer(written), verify=verdicts(34))
    assert ask(QUESTION, schema, **checked).status == "no_evidence"


def test_what_is_left_must_pass_the_callers_validators(world, checked):
    class Dated(Tower):
        @model_validator(mode="after")
        def has_a_year(self):
            if self.opened is None:
                raise ValueError("a year is needed")
            return self

    world.say(tower(opened=1999), verify=verdicts(1999))
    result = ask(QUESTION, Dated, **checked)
    assert result.status == "no_evidence" and "a year is needed" in result.warnings[0]


def test_withholding_keeps_a_decimals_spelling_and_an_alias(world, checked):
    class Exact(BaseModel):
        height: Decimal = Field(alias="height/m")
        opened: int | None

    reply = f'{{"answer": {{"height/m": "634.00", "opened": 1999}}, "evidence": ["{QUOTE}"]}}'
    world.say(reply, verify=verdicts(1999))
    output = ask(QUESTION, Exact, **checked).output
    assert (str(output.height), output.opened) == ("634.00", None)


@pytest.mark.parametrize("as_one_text", [False, True])
def test_prose_loses_the_statement(world, checked, as_one_text):
    said = ["It opened in 1999.", QUOTE]
    statements = {"answer": [{"statement": each, "quote": QUOTE} for each in said]}
    world.say(answer(" ".join(said)) if as_one_text else statements, verify=verdicts(said[0]))
    result = ask(QUESTION, **checked)
    assert (result.output, result.text) == (QUOTE, f"{QUOTE} [1]")
    assert states(result) == {"/0": "supported", "/1": "withheld"}


def test_a_quote_beside_the_point_gives_way_to_the_evidence(world, checked):
    world.say({"answer": cited(634, OPENED)})
    result = ask(QUESTION, Cited[int], **checked)
    assert [result.output.quote] == [citation.quote for citation in result.citations] == [QUOTE]


def test_a_shared_clause_stays_cited_to_the_contract_that_was_asked_about(world, checked, tmp_path):
    clause = "Either party may end this agreement on 30 days' notice."
    for name in ("Orvane", "Kestrum"):
        (tmp_path / f"{name}.md").write_text(f"# {name} lease\n\n{clause}")
    for name in ("Orvane", "Kestrum"):
        world.say({"answer": cited(30, clause)})
        result = ask(f"What notice ends the {name} lease?", Cited[int], docs=".", **checked)
        urls = {result.output.url, result.citations[0].url, result.claims[0].citations[0].url}
        assert urls == {(tmp_path / f"{name}.md").as_uri()}


def test_the_writer_hears_the_reason_and_can_mend_the_value(world, checked):
    events = []
    world.say(tower(height=34), tower(), verify=verdicts(34))
    result = ask(QUESTION, Tower, on_event=events.append, **checked | {"retries": 1})
    assert (result.output.height_m.value, result.warnings) == (634, [])
    assert "/height_m was 34: The sources say otherwise" in world.calls()[1].last_message
    assert result.attempts[0].violation.kind == "unsupported"
    assert [e["value"]["kind"] for e in events if e["type"] == "dropped"] == ["unsupported"]


def test_then_what_is_missing_is_searched_for(world, checked):
    world.search.results = lambda query: [PAGE if "year" in query else page(QUOTE)]
    guess = {"answer": {"height_m": cited(634), "opened": cited(1999)}}
    queries = [{"queries": []}, {"queries": ["Skytree opening year"]}]
    world.say(guess, tower(opened=None), tower(), verify=verdicts(1999), split=queries)
    result = ask(QUESTION, Tower, **checked | {"retries": 1, "subquestions": 1})
    assert states(result) == {"/height_m": "supported", "/opened": "supported"}


def test_a_value_that_the_writer_takes_back_is_still_told_of(world, checked):
    world.say(tower(opened=1999), tower(opened=None), verify=verdicts(1999))
    result = ask(QUESTION, Tower, **checked | {"retries": 1})
    assert states(result) == {"/height_m": "supported", "/opened": "withheld"}


@pytest.mark.parametrize(
    "second", [NULL, failure(401), {"answer": "tall"}, tower(height=34, opened=None)]
)
def test_a_worse_try_or_a_failure_does_not_cost_the_first(world, checked, second):
    world.say(tower(opened=1999), second, verify=verdicts(1999, 34))
    result = ask(QUESTION, Tower, **checked | {"retries": 1})
    assert (result.output.height_m.value, result.output.opened) == (634, None)


@pytest.mark.parametrize(("status", "error"), [(402, AccessError), (429, ModelError)])
def test_a_verifier_that_fails_fails_the_question_with_its_cause(world, checked, status, error):
    world.say(answer(977), verify=lambda call: failure(status))
    with pytest.raises(error, match=f"could not be checked.*status {status}") as caught:
        ask(QUESTION, int, **checked)
    assert caught.value.usage.input_tokens > 0


def test_a_verifier_that_fails_on_a_later_try_lets_nothing_in(world, checked):
    first = verdicts(34)
    world.say(
        answer(34), answer(977), verify=lambda c: failure(402) if world.calls()[1:] else first(c)
    )
    with pytest.raises(AccessError):
        ask(QUESTION, int, **checked | {"retries": 1})


def test_a_local_verifier_that_fails_fails_the_question(world, checked, monkeypatch):
    monkeypatch.setattr("groundwire.verification.local.inquiry.Reader", lambda: 1 / 0)
    world.say(answer(634))
    with pytest.raises(ModelError, match="ZeroDivisionError"):
        ask(QUESTION, int, **checked | {"verifier": "local"})


def test_a_long_list_loses_only_its_invented_value(world, checked):
    values = [10_000 + 7 * n for n in range(720)]
    rows = [f"Mast: {', '.join(map(str, values[n : n + 8]))} m." for n in range(0, 720, 8)]
    world.search.results = [
        page("\n".join(rows[n : n + 15]), f"{URL}{n}") for n in range(0, 90, 15)
    ]
    fast = {"chunk_size": 4000, "at_once": True}
    world.say(
        Say(answer([977, *values], rows[0]), **fast), verify=lambda c: Say(agreeing(c), **fast)
    )
    result = ask("How tall is each mast?", list[int], **checked)
    assert result.output == values and len(world.calls("verify")) > 1
    assert {claim.verdict for claim in result.claims if not claim.withheld} == {"supported"}


def test_a_cache_hit_that_fails_the_check_falls_through_to_search(world, checked):
    settings = checked | {"cache": "cache.db"}
    world.search.results = [page("The Tokyo Skytree is a tower in Sumida.")]
    world.say(NULL, answer(34, "a tower in Sumida"), answer(634), verify=verdicts(34))
    ask(QUESTION, int, **settings)
    world.search.results = [PAGE]
    result = ask(QUESTION, int, **settings)
    assert (result.route, result.output) == ("search", 634)


@pytest.mark.parametrize(
    ("least", "state", "status"), [(0.5, "unchecked", "answered"), (0.6, "withheld", "no_evidence")]
)
@pytest.mark.parametrize("why", ["direct", "off"])
def test_what_is_unchecked_is_kept_unless_the_caller_asks_for_more(
    world, checked, why, least, state, status
):
    changes = {"direct": {"retrieve": "never"}, "off": {"verifier": "off"}}.get(why, {})
    world.say({"answer": 634} if why == "direct" else answer(634), verify=[])
    result = ask(QUESTION, int, **checked | changes | {"min_confidence": least})
    assert (result.status, states(result)) == (status, {"": state})


def test_no_confidence_asked_for_only_marks(world, checked):
    world.say(answer(34), verify=verdicts(34))
    result = ask(QUESTION, int, **checked | {"min_confidence": 0, "retries": 2})
    assert (result.output, states(result), len(world.calls())) == (34, {"": "unsupported"}, 1)


def test_there_are_none_needs_no_quote_and_no_check(world, checked):
    world.say({"answer": []})
    result = ask("Which awards has the Skytree won?", list[Cited[str]], **checked)
    assert (result.status, result.output, world.calls("verify")) == ("answered", [], [])


@pytest.mark.parametrize(
    ("verify", "quote"),
    [(verdicts(), OPENED), (verdicts(2012), None), (verdicts(unchecked=[2012]), None)],
)
def test_one_invented_quote_costs_at_most_its_own_field(world, checked, verify, quote):
    invented = {"height_m": cited(634), "opened": cited(2012, "Its doors opened in 2012.")}
    world.say({"answer": invented}, verify=verify)
    output = ask(QUESTION, Tower, **checked).output
    assert (output.height_m.value, output.opened and output.opened.quote) == (634, quote)


def test_a_failure_before_any_answer_is_still_an_error_with_its_bill(world, checked):
    world.say({"answer": "tall"})
    with pytest.raises(RetriesExhaustedError) as caught:
        ask(QUESTION, Tower, **checked)
    assert caught.value.usage.searches == 1 and caught.value.usage.input_tokens > 0


def test_a_thread_that_is_paused_after_the_check_keeps_its_verdicts(world, checked):
    chat = build_graph(InMemorySaver(), schema=Tower, **checked)
    thread = {"configurable": {"thread_id": "1"}}
    world.say(tower(opened=1999), verify=verdicts(1999))
    chat.invoke({"question": QUESTION}, thread, interrupt_before=["resolve"])
    state = chat.invoke(None, thread)
    assert (state["output"].opened, state["result"]["claims"][1]["withheld"]) == (None, True)
