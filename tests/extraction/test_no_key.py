"""The defaults with no key, through the graph, on the real reader and entailment model."""

from datetime import date
from pathlib import Path
from typing import Literal

import pytest
from langchain_core.documents import Document
from pydantic import BaseModel, Field

from groundwire import Cited, ask, extract
from groundwire.errors import SettingsError
from groundwire.models.embedded import LocalChat

SKYTREE = Document(
    "Tokyo Skytree is a broadcasting tower in Sumida. It reached its full height of 634 metres in "
    "2011. It opened on 22 May 2012.",
    metadata={"title": "Tokyo Skytree"},
)
TOKYO_TOWER = Document("Tokyo Tower is 333 metres tall.", metadata={"title": "Tokyo Tower"})
LEASE = Document(
    'This lease is made between Harwick Estates Ltd (the "Landlord") and Ada Lorne (the "Tenant"). '
    "The lease runs for a term of two years. The Tenant shall pay a deposit of £1,400."
)
CV = Document("Ada Lorne\n\nada@lorne.example | +44 20 7946 0000\n\nSkills\n\nPython, SQL and Go")


@pytest.fixture(autouse=True)
def composed(monkeypatch):
    """Stands in for the embedded chat model, which is too large here. It has no reply to give."""
    replies, prompts = [], []

    async def stream(self, request, meter):
        prompts.append(request.messages[-1].text)
        yield replies.pop(0).encode()

    monkeypatch.setattr(LocalChat, "stream", stream)
    monkeypatch.setattr(LocalChat, "is_downloaded", True)
    return replies, prompts


def test_a_typed_answer_needs_no_chat_model():
    class Tower(BaseModel):
        name: str
        height_m: Cited[float]
        opened: date

    result = ask("How tall is the Tokyo Skytree?", Tower, docs=[TOKYO_TOWER, SKYTREE], cache="off")
    tower = result.output
    assert (tower.name, tower.height_m.value) == ("Tokyo Skytree", 634)
    assert tower.opened == date(2012, 5, 22) and "634 metres" in tower.height_m.quote
    assert {claim.verdict for claim in result.claims} == {"supported"}
    assert (result.usage.output_tokens, result.warnings) == (0, [])


def test_prose_is_the_sentence_that_answers():
    result = ask("When did the Skytree open?", docs=SKYTREE, cache="off")
    assert result.text == "It opened on 22 May 2012. [1]"


def test_a_choice_that_the_text_does_not_speak_of_is_not_guessed():
    class Shop(BaseModel):
        name: str
        kind: Literal["bakery", "pub", "restaurant"] | None

    text = Document("The Orvane is near Harwick station. It is not dog-friendly.")
    assert extract(text, Shop).output == Shop(name="The Orvane", kind=None)


@pytest.mark.parametrize(
    "question, calls",
    [("Who designed the Tokyo Skytree?", 0), ("Why was the Tokyo Skytree painted white?", 1)],
)
def test_the_chat_model_is_asked_for_an_explanation_but_not_for_a_fact(composed, question, calls):
    replies, prompts = composed
    replies.append('{"answer": null}')
    result = ask(question, docs=SKYTREE, cache="off")
    assert (result.status, len(prompts)) == ("no_evidence", calls)


def test_the_manual_gives_the_right_port_or_none():
    pages = [Path(__file__).parents[2] / "docs" / name for name in ("cache.md", "settings.md")]
    question = "Which port does Weaviate use for gRPC by default?"
    for schema in (None, int, str):  # In one test, the pages are indexed once.
        result = ask(question, schema, docs=pages, cache="off")
        assert result.status == "no_evidence" or "50051" in result.text, schema


def test_what_no_source_says_is_no_evidence():
    result = ask("How tall is the Eiffel Tower?", float, docs=[SKYTREE, TOKYO_TOWER], cache="off")
    assert result.status == "no_evidence"


def test_a_contract_gives_a_list_a_converted_unit_and_null_for_what_it_lacks():
    class Lease(BaseModel):
        parties: list[str]
        landlord: str
        term: int | None = Field(description="Length in months")
        deposit: float | None
        governing_law: str | None

    assert extract(LEASE, Lease, cache="off").output == Lease(
        parties=["Harwick Estates Ltd", "Ada Lorne"],
        landlord="Harwick Estates Ltd",
        term=24,
        deposit=1400,
        governing_law=None,
    )


def test_what_stands_in_no_sentence_is_found_by_its_place_or_form():
    class Applicant(BaseModel):
        name: str
        email: str
        phone: str
        skills: list[str]

    assert extract(CV, Applicant, cache="off", verifier="off").output == Applicant(
        name="Ada Lorne",
        email="ada@lorne.example",
        phone="+44 20 7946 0000",
        skills=["Python", "SQL", "Go"],
    )


def test_a_choice_that_is_denied_or_part_of_a_name_is_not_taken():
    class Venue(BaseModel):
        food: Literal["Indian", "French", "Thai"] | None
        family_friendly: bool | None

    text = "The Orvane, near Tamsel Indian Kitchen, serves Thai food. It is not family friendly."
    assert extract(Document(text), Venue, cache="off").output == Venue(
        food="Thai", family_friendly=False
    )


def test_the_chat_model_writes_only_what_must_be_composed(composed):
    class Digest(BaseModel):
        deposit: float
        summary: str

    replies, prompts = composed
    replies.append('{"answer": {"summary": "A lease."}, "evidence": ["This lease is made"]}')
    assert extract(LEASE, Digest, cache="off").output == Digest(deposit=1400, summary="A lease.")
    assert len(prompts) == 1


def test_a_required_value_that_is_not_found_is_named(composed):
    class Lease(BaseModel):
        deposit: float
        fax_number: int

    result = extract(LEASE, Lease, cache="off")
    assert (result.status, composed[1]) == ("no_evidence", [])
    assert "none for fax_number, which the schema requires" in result.warnings[0]


def test_the_chat_model_is_not_downloaded_unless_it_is_named(monkeypatch):
    class Digest(BaseModel):
        deposit: float
        summary: str | None = None

    monkeypatch.setattr(LocalChat, "is_downloaded", False)
    result = extract(LEASE, Digest, cache="off")
    assert result.output == Digest(deposit=1400)
    assert "Nothing was written for summary" in result.warnings[0]
    with pytest.raises(SettingsError, match=r"--model local:\S+, which downloads 3.4 GB"):
        ask("Write a poem on rent.", retrieve="never")


@pytest.mark.parametrize(
    ("follow_up", "alone"),
    [
        ("And when did it open?", "when did Skytree open?"),
        ("What about Tokyo Tower?", "How tall is the Tokyo Tower?"),
        ("And the opening date?", "What is the opening date?"),
        ("And in 2011?", "How tall is the Skytree in 2011?"),
        ("Who built the bridge?", "Who built the bridge?"),
    ],
)
def test_with_no_chat_model_a_follow_up_is_not_joined(monkeypatch, follow_up, alone):
    monkeypatch.setattr(LocalChat, "is_downloaded", False)
    history = [("user", "How tall is the Skytree?"), ("assistant", "634 metres.")]
    result = ask(follow_up, docs=[SKYTREE, TOKYO_TOWER], history=history, cache="off")
    assert result.question == alone
