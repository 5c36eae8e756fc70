"""Where several sources have a quote, the citation is the right one."""

import json

import pytest
from pydantic import BaseModel, Field

from groundwire import Cited, ask
from groundwire.generation.building import build
from groundwire.generation.citing import located
from groundwire.generation.forms import form_for
from groundwire.generation.target import Target
from groundwire.validator import Reply

CLAUSE = "Either party may end it with 30 days' notice."
NOTICE = {"quote": CLAUSE, "value": 30}
SOURCES = [
    {"url": "file:///acme_lease.pdf", "title": "The lease", "text": f"125 euros a day. {CLAUSE}"},
    {"url": "file:///contract_b.pdf", "title": "Brill lease", "text": CLAUSE, "page": 2},
    {"url": "file:///contract_b.pdf", "title": "Brill lease", "text": "25 euros a day.", "page": 3},
    {"url": "file:///contract_a.pdf", "title": "Čapek", "text": CLAUSE},
]


class Lease(BaseModel):
    tenant: str = ""
    notice: Cited[int] = Field(alias="noticeDays")
    fee: Cited[int] | None = None


def cited(schema, answer, question="", sources=SOURCES):
    target = Target(schema)
    form = form_for(target, {}, sourced=True)
    reply = Reply(form.compiled, [source["text"] for source in sources])
    reply.feed(json.dumps({"answer": answer}).encode())
    quotes = located(reply.quotes, reply.document, sources, question)
    output = build(form.answer_in(reply.document.decode()), quotes, target, sources, {})
    return output, [quote["source"] for quote in quotes]


@pytest.mark.parametrize(
    ("question", "rest", "source"),
    [
        ("What is the notice?", {}, 0),
        ("What is the notice in the Brill lease?", {}, 1),
        ("Is there a notice period in contract B?", {}, 1),
        ("What notice does Contract A ask for?", {}, 3),
        ("And in C\u030capek's?", {}, 3),
        ("What is the notice?", {"tenant": "Brill Ltd"}, 1),
        ("What is the notice?", {"fee": {"quote": "25 euros a day", "value": 25}}, 1),
        ("What is Acme's notice?", {"fee": {"quote": "25 euros a day", "value": 25}}, 0),
    ],
)
def test_a_shared_clause_is_cited_to_the_document_that_the_answer_is_about(question, rest, source):
    lease, sources = cited(Lease, {"noticeDays": NOTICE, **rest}, question)
    assert sources[0] == source
    assert lease.notice.url == SOURCES[source]["url"]
    assert lease.notice.page == SOURCES[source].get("page")


def test_the_same_words_are_cited_to_each_items_own_document():
    items = [{"tenant": tenant, "noticeDays": NOTICE} for tenant in ("Brill", "Acme")]
    leases, sources = cited(list[Lease], items, "Compare Acme with Brill.")
    assert sources == [1, 0]
    assert [lease.notice.url for lease in leases] == [SOURCES[1]["url"], SOURCES[0]["url"]]
    by_name, sources = cited(dict[str, Cited[int]], {"Brill": NOTICE, "Acme": NOTICE})
    assert (sources, by_name["Brill"].page, by_name["Acme"].page) == ([1, 0], 2, None)


def test_a_whole_number_wins_even_over_the_document_that_is_named():
    answer = {"quote": "25 euros a day", "value": 25, "page": 9}
    fee, sources = cited(Cited[int], answer, "What does Acme pay?")
    assert (fee.quote, fee.page, sources) == ("25 euros a day", 3, [2])
    assert cited(Cited[int], answer, sources=SOURCES[:1])[0].quote == "125 euros a day"


def test_the_model_is_shown_no_page():
    assert list(Target(Cited[int]).json_schema["properties"]) == ["quote", "value"]


def test_ask_cites_the_file_that_the_question_names(world, tmp_path):
    (folder := tmp_path / "leases").mkdir()
    question = "How many days' notice ends the Brill lease?"
    (folder / "brill.txt").write_text(CLAUSE)
    (folder / "other.txt").write_text(f"{question} {CLAUSE}")
    world.say({"answer": NOTICE})
    result = ask(question, Cited[int], **world.settings(docs=folder))
    assert result.output.url == result.citations[0].url
    assert result.output.url.endswith("brill.txt")
