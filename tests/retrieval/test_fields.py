"""Evidence for each field, as a stand-in model receives it."""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel, Field, create_model

from groundwire import ask, extract
from groundwire.retrieval.portions import SCRIPTED_BUDGET
from tests.standins.search import page
from tests.standins.world import NULL, QUESTION, QUOTE, answer

FACTS = {
    "governing_law": "The governing law is that of Ohio.",
    "notice_period": "The notice period is sixty days.",
    "interest_rate": "The interest rate is four per cent.",
    "late_fee": "The late fee is 25 euros.",
    "deposit": "The deposit is 900 euros.",
    "venue": "The venue for disputes is Dayton.",
    "renewal": "Renewal happens each June.",
}
Terms = create_model("Terms", **dict.fromkeys(FACTS, (str | None, None)))
BANKS = [f"Lender: Bank number {n}." for n in range(40)]


class Loan(BaseModel):
    deposit: str | None = None
    lenders: list[str] = Field([], description="Every lender")


class Law(BaseModel):
    governing_law: str | None = None


def filler(number):
    return " ".join([f"Clause {number} binds everybody to keep all premises tidy throughout."] * 4)


def spread(facts, between):
    parts = (
        [*(filler(n * between + m) for m in range(between)), fact] for n, fact in enumerate(facts)
    )
    return "\n\n".join(text for part in parts for text in part)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


@pytest.fixture
def settings(world, topics, monkeypatch):
    """Documents of a few pages are to be too long to read whole."""
    monkeypatch.setattr("groundwire.run.REMOTE_BUDGET", SCRIPTED_BUDGET)
    world.replies["answer"] = lambda call: NULL
    return world.settings(embedder=topics, hops=1)


def prompts(world, field=None):
    calls = world.calls()
    return [c.prompt for c in calls if not field or f'"{field}"' in json.dumps(c.body["tools"])]


def test_a_document_that_fits_is_read_whole_and_nothing_is_asked_first(world, settings, topics):
    text = "Alpha; 12\n\nBeta; 13\n\n" + "It goes on, sentence after sentence. " * 30 + "The end."
    result = ask(
        "Extract the fields", Terms, docs=write("t.txt", text), **settings | {"subquestions": 3}
    )
    assert [source.text for source in result.sources] == [text]
    assert (len(world.chat.calls), topics.seen) == (1, [])


def test_each_field_has_its_evidence_its_surroundings_and_the_opening(world, settings):
    facts = [f"{fact}\n\nThat holds for part {n} only." for n, fact in enumerate(FACTS.values())]
    text = "Lease between Ann and Bo.\n\n" + spread(facts, 40)
    result = extract(write("long.txt", text), Terms, **settings | {"subquestions": 3})
    [prompt] = prompts(world)
    assert all(fact in prompt for fact in facts) and "between Ann and Bo" in prompt
    assert len(prompt) < len(text) / 2 and len(world.chat.calls) == 1
    places = [text.index(source.text) for source in result.sources]
    assert places == sorted(places) and result.warnings == []


def test_fields_go_in_groups_when_their_evidence_does_not_fit_together(world, settings):
    extract(write("long.txt", spread(FACTS.values(), 6)), Terms, context_tokens=400, **settings)
    assert len(prompts(world)) > 1
    for field, fact in FACTS.items():
        [prompt] = prompts(world, field)
        assert (
            fact in prompt
            and len(prompt[prompt.index("<source>") : prompt.index("Question:")]) < 400 * 3 + 200
        )


def test_top_n_binds_and_says_which_fields_went_without(world, settings):
    result = extract(write("long.txt", spread(FACTS.values(), 2)), Terms, top_n=3, **settings)
    assert len(result.sources) <= 3 and len(prompts(world)) == 1
    assert "No evidence for" in result.warnings[0] and "renewal" in result.warnings[0]


def test_a_list_is_gathered_from_end_to_end_and_merged(world, settings):
    def read(call):
        banks = [bank for bank in BANKS if bank in call.prompt]
        asked = '"lenders"' in json.dumps(call.body["tools"])
        return answer({"lenders": banks}, banks[0]) if banks and asked else NULL

    world.replies["answer"] = read
    docs = write("loan.txt", spread([*BANKS, FACTS["deposit"]], 1))
    result = extract(docs, Loan, context_tokens=1000, **settings)
    assert (result.output.lenders, result.warnings) == (BANKS, [])
    [prompt] = prompts(world, "deposit")
    assert FACTS["deposit"] in prompt


def test_a_list_in_a_long_document_gets_every_passage_that_speaks_of_it(world, settings):
    extract(write("loan.txt", spread(BANKS, 15)), Loan, **settings)
    [prompt] = prompts(world)
    assert all(bank in prompt for bank in BANKS)


def test_what_states_a_value_is_found_among_much_that_discusses_it(world, settings):
    class Facility(BaseModel):
        maturity_date: str = Field(description="When all outstanding principal must be repaid")
        amount: float = Field(description="Total principal available")
        lenders: list[str] = Field(description="Those who provide the principal")

    talk = "On the Maturity Date the total outstanding principal amount available is repaid to "
    talks = [f"Clause {n} has this effect. {talk}the lenders who provide it." for n in range(400)]
    stated = ["“Maturity Date” means 5 May 2040.", "The total is $2,000,000.", "Lenders"]
    rows = [f"Bank number {n}." for n in range(30)]
    parts = [*talks[:150], stated[0], *talks[150:250], stated[1], *talks[250:], stated[2], *rows]
    deal = create_model("Deal", facility=Facility)
    extract(write("loan.txt", "\n\n".join(parts)), deal, context_tokens=4000, **settings)
    assert [each for each in (*stated, *rows) if each not in prompts(world)[0]] == []


def test_a_list_that_was_cut_says_so(world, settings):
    result = extract(write("loan.txt", spread(BANKS, 4)), Loan, context_tokens=300, **settings)
    assert any("lenders: items may be missing" in warning for warning in result.warnings)


CONTRACT = """This confidentiality agreement is between {0} and its supplier.

Confidential information includes drawings, prices and customer records.

The governing law of this agreement is that of {1}."""


@pytest.mark.parametrize("schema", [str, Law, Loan])
@pytest.mark.parametrize(
    "question, states",
    [
        ("What is the governing law of the Borealis agreement?", {"Utah"}),
        ("What governing law did Borealis's NDA choose?", {"Utah"}),
        ("Which governing law is in 2.txt?", {"Utah"}),
        ("what is the governing law for cobalt?", {"Iowa"}),
        ("Compare the governing law of Acme and Borealis.", {"Ohio", "Utah"}),
        ("What is each agreement's governing law?", {"Ohio", "Utah", "Iowa"}),
    ],
)
def test_a_question_about_one_party_gets_no_others_contract(settings, schema, question, states):
    write("all/12.txt", CONTRACT.format("Acme Tools", "Ohio"))
    write("all/2.txt", CONTRACT.format("Borealis Shipping", "Utah"))
    write("all/cobalt.txt", CONTRACT.format("Cobalt Mines", "Iowa"))
    shown = str(ask(question, schema, docs="all", **settings).sources)
    assert {state for state in ("Ohio", "Utah", "Iowa") if state in shown} == states


@pytest.mark.parametrize(
    "party, name, question",
    [
        ("Acme", "acme", "what is the governing law for acme?"),
        ("eBay", "1", "What is the governing law for eBay?"),
        ("IBM", "1", "IBM: what is the governing law?"),
    ],
)
def test_a_party_is_known_however_its_name_is_written(settings, party, name, question):
    write(f"all/{name}.txt", CONTRACT.format(party, "Ohio"))
    write("all/2.txt", CONTRACT.format("Borealis Shipping", "Utah"))
    shown = str(ask(question, Law, docs="all", **settings).sources)
    assert "Ohio" in shown and "Utah" not in shown


def test_progress_never_shows_a_question_that_nobody_asked(settings):
    events = []
    extract(write("a.txt", FACTS["venue"]), Terms, on_event=events.append, **settings)
    searches = [each["message"] for each in events if "Searching" in each["message"]]
    assert searches == ["Searching for each field"]


def test_a_name_does_not_shut_out_a_document_of_another_kind(settings):
    write("all/about.md", "Acme was founded in 1920 and makes tools.")
    write("all/staff.md", "Everyone gets thirty days of annual leave.")
    result = ask("How much annual leave does Acme give?", str, docs="all", **settings)
    assert "thirty days" in str(result.sources)


def test_a_question_about_a_file_that_is_not_there_is_warned_of(settings):
    for name in ("a", "b"):
        write(f"all/{name}.txt", CONTRACT.format("Acme", "Ohio"))
    result = ask("Which law governs zeta.txt?", str, docs="all", **settings)
    assert "No document is named zeta.txt, so the others were searched." in result.warnings


def test_a_question_that_names_a_file_is_not_served_anothers_from_the_cache(world, settings):
    world.replies["answer"] = lambda call: answer("x", "governing law of this agreement")
    for name, state in (("a", "Ohio"), ("b", "Utah")):
        write(f"all/{name}.txt", CONTRACT.format("Acme", state))
    settings |= {"docs": "all", "cache": "cache.db", "top_n": 9}
    results = [ask(f"Which law governs {name}.txt?", str, **settings) for name in "abb"]
    assert results[2].route == "cache" and "Ohio" not in str(results[2].sources)


def test_on_the_web_each_field_gets_its_part_of_a_page_within_the_budget(world, settings):
    world.search.results = [page(spread(FACTS.values(), 10))]
    result = ask("What binds everybody?", Terms, **settings | {"subquestions": 2})
    assert all(fact in prompts(world)[0] for fact in FACTS.values())
    assert "notice period" in world.calls("split")[0].prompt
    assert result.usage.searches == 3 and "late fee" in " ".join(world.search.queries)


def test_the_cache_serves_a_schema_only_evidence_that_covers_it(world, settings):
    world.replies["answer"] = lambda call: answer({}, QUOTE)
    world.search.results = [page(f"{QUOTE}\n\n{spread(FACTS.values(), 10)}")]
    settings |= {"cache": "cache.db"}
    routes = [ask(QUESTION, schema, **settings).route for schema in (Law, Law, Terms, Law, Terms)]
    assert routes == ["search", "cache", "search", "cache", "cache"]
    assert all(fact in prompts(world, "venue")[-1] for fact in FACTS.values())
