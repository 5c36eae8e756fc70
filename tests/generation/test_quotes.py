"""What a reply may do without: a quote for nothing, and at its last try some of its quotes."""

import json
from typing import Literal

import pytest
from langchain_core.messages import HumanMessage
from pydantic import BaseModel

from groundwire import Cited, RetriesExhaustedError, ask
from groundwire.accounting import Usage
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import target_for
from groundwire.models.chat import open_chat
from groundwire.runtime.events import listening
from groundwire.schemas.settings import load_settings
from groundwire.validator import Violation
from tests.standins.chat import Say, chat_server
from tests.standins.search import page
from tests.standins.world import QUESTION, QUOTE, URL, answer, verdicts

INVENTED = 'It was "opened" by the emperor \\'


class Tower(BaseModel):
    height: Cited[int]
    year: Cited[int]
    floors: int = 0


class Extras(BaseModel):
    lifts: int | None
    shops: list[str] = []


def cited(height=QUOTE, year=QUOTE, **more):
    fields = {"height": {"quote": height, "value": 634}, "year": {"quote": year, "value": 2012}}
    return {"answer": fields | more}


async def last_try(*replies, schema=Tower, lenient=True):
    with chat_server(replies) as server:
        settings, target = load_settings(retries=1, **server.settings), target_for(schema)
        form, sources = form_for(target, {}, sourced=True), [{"text": QUOTE, "url": URL}]
        job = Job(open_chat(settings), settings, form, target, Usage(), sources, lenient=lenient)
        failed = []
        for _ in replies:
            draft, output = await job.accept(
                await job.attempt([HumanMessage("Go.")], failed), failed
            )
            failed.append(draft)
    return failed, output


@pytest.mark.parametrize("bad", [INVENTED, f"{QUOTE[:20]} is 643", ""])
@pytest.mark.parametrize("chunk_size", [1, 500])
async def test_the_last_try_is_read_past_a_bad_quote(bad, chunk_size):
    events, reply = [], Say(cited(height=bad, floors=29), chunk_size=chunk_size)
    with listening(events.append):
        (first, last), output = await last_try(reply, reply)
    assert (first["fault"]["kind"], last["fault"], output) == ("quote", None, None)
    assert last["misquoted"] == ["/answer/height/quote"]
    assert [quote["path"] for quote in last["quotes"]] == ["/answer/year/quote"]
    assert json.loads(last["text"])["answer"]["floors"] == 29
    assert not any("height" in json.dumps(e["value"]) for e in events if e["type"] == "partial")


async def test_each_bad_quote_of_the_evidence_is_listed():
    reply = answer(634, INVENTED, QUOTE, "Made up as well.")
    (_, last), _ = await last_try(reply, reply, schema=int)
    assert last["misquoted"] == ["/evidence/0", "/evidence/2"]


@pytest.mark.parametrize(
    ("reply", "lenient"),
    [
        (cited(year=INVENTED), False),
        (cited(INVENTED, INVENTED), True),
        (cited(year=INVENTED, floors="many"), True),
    ],
    ids=["no verifier", "no quote is right", "another fault"],
)
async def test_otherwise_a_bad_quote_still_ends_the_tries(reply, lenient):
    with pytest.raises(RetriesExhaustedError) as caught:
        await last_try(reply, reply, lenient=lenient)
    first, last = caught.value.attempts
    assert first == last and json.dumps(reply).startswith(caught.value.reply)


@pytest.mark.parametrize(
    ("schema", "nothing"),
    [
        (list[str], []),
        (list[Cited[str]], []),
        (Extras, {"lifts": None, "shops": []}),
        (dict[str, Extras], {"tower": {"lifts": None}}),
    ],
)
@pytest.mark.parametrize("evidence", [{}, {"evidence": []}])
def test_there_are_none_needs_no_quote(world, schema, nothing, evidence):
    world.say({"answer": nothing, **evidence})
    result = ask(QUESTION, schema, **world.settings(retries=0))
    assert (result.status, result.citations) == ("answered", [])


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("schema", "written", "passes"),
    [
        (Extras, {"lifts": None, "shops": []}, True),
        (Extras, {"lifts": 0, "shops": []}, False),
        (Extras, {"lifts": None, "shops": [""]}, False),
        (bool, False, False),
        ({"type": "integer"}, [], False),
    ],
)
def test_only_nothing_of_the_right_type_goes_unquoted(schema, written, passes, strict):
    form = form_for(target_for(schema), {}, sourced=True)
    validator = form.compiled.validator([QUOTE], strict=strict)
    try:
        validator.feed(json.dumps({"answer": written, "evidence": []}).encode())
    except Violation:
        assert not passes
    assert validator.done == passes


def test_long_text_arrives_as_it_is_written_but_no_unfinished_quote_or_choice(world):
    story, choice = 'It is "very" tall, and from 東京 it shows. ' * 20, "tall " * 30
    passage = f"{QUOTE} " * 5

    class Report(BaseModel):
        kind: Literal[choice]
        story: Cited[str]

    events = []
    world.search.results = [page(passage)]
    world.say({"answer": {"kind": choice, "story": {"quote": passage, "value": story}}})
    ask(QUESTION, Report, on_event=events.append, **world.settings())
    partials = [event["value"] for event in events if event["type"] == "partial"]
    assert {each["kind"] for each in partials} == {choice}
    written = [each["story"] for each in partials if each.get("story")]
    assert {each["quote"] for each in written} == {passage}
    texts = [each["value"] for each in written if "value" in each]
    assert len(texts) > 20 and texts == sorted(texts) and all(map(story.startswith, texts))


@pytest.mark.parametrize(("refuted", "year"), [((), 2012), ((2012,), None)])
def test_a_value_with_a_bad_quote_gets_the_verifiers_or_is_withheld(world, refuted, year):
    class Dated(BaseModel):
        height: Cited[int]
        year: Cited[int] | None

    world.say(cited(year=INVENTED), verify=verdicts(*refuted))
    result = ask(QUESTION, Dated, **world.settings(retries=0, verifier="model"))
    assert result.output.height.value == 634
    assert (result.output.year and result.output.year.value) == year
    assert not year or result.output.year.quote in result.sources[0].text
    assert "misquoted" not in result.model_dump_json()
