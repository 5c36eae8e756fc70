"""On the real small models. How often they are right is for benchmarks/claims.py to tell."""

import json
from datetime import date

import pytest
from click.testing import CliRunner
from langchain_core.documents import Document
from pydantic import BaseModel, Field

from groundwire import InputError, ModelError, verify
from groundwire.cli import main
from groundwire.models.reader import Reader
from groundwire.schemas.settings import load_settings
from groundwire.verification.local import LocalVerifier, inquiry
from groundwire.verification.verifier import open_verifier

TALL = "The Tokyo Skytree is 634 metres tall."
TOWERS = [
    f"{TALL} It opened on 22 May 2012. It was originally planned to be 610 metres tall.",
    "Tokyo Tower is 333 metres tall.",
]
HOW_TALL = "How tall is the Tokyo Skytree?"


def verdicts(*args, **keywords):
    return [claim.verdict for claim in verify(*args, **keywords)]


def test_a_right_value_is_cited_to_its_sentence():
    (claim,) = verify(634, TOWERS, question=HOW_TALL)
    (citation,) = claim.citations
    assert (claim.verdict, claim.withheld, claim.reason) == ("supported", False, None)
    assert citation.quote == TOWERS[citation.source][citation.start : citation.end] == TALL


@pytest.mark.parametrize("wrong", [333, 2012, 610, 643, "The Skytree opened on 22 May 2012."])
def test_a_wrong_answer_is_withheld_with_a_reason(wrong):
    (claim,) = verify(wrong, TOWERS, question=HOW_TALL)
    assert (claim.verdict, claim.withheld) == ("unsupported", True)
    assert claim.reason


def test_an_items_siblings_tell_what_it_is_about():
    towers = [{"name": "Tokyo Skytree", "height": 333}, {"name": "Tokyo Tower", "height": 333}]
    assert verdicts(towers, TOWERS) == ["supported", "unsupported", "supported", "supported"]


def test_prose_has_a_claim_for_each_sentence():
    prose = "The Skytree opened in May 2012. Tokyo Tower is over 400 metres tall."
    assert verdicts(prose, TOWERS) == ["supported", "unsupported"]


def test_of_two_contracts_that_share_a_clause_the_one_asked_about_is_cited():
    clause = "This agreement is governed by the laws of Ireland."
    contracts = [
        Document(clause, metadata={"title": f"{name} contract", "source": name, "page": 3})
        for name in ("Acme", "Birch")
    ]
    (claim,) = verify("Ireland", contracts, question="Which law governs the Birch contract?")
    assert [(each.url, each.page) for each in claim.citations] == [("Birch", 3)]


def test_fields_are_found_in_a_long_contract_with_no_question():
    class Agreement(BaseModel):
        effective_date: date
        term_months: int
        renews: bool = Field(description="Whether the agreement renews automatically")

    filler = " ".join(f"Item {n} is delivered within 24 days." for n in range(300))
    text = (
        f"Effective date: March 14, 2021\n{filler} The term is two (2) years. {filler} "
        "The agreement does not renew automatically."
    )
    claims = verify(Agreement(effective_date="2021-03-14", term_months=24, renews=False), text)
    assert [claim.verdict for claim in claims] == ["supported"] * 3
    assert claims[1].citations[0].quote == "The term is two (2) years."


def test_what_cannot_be_judged_is_unchecked_and_kept():
    claims = [
        *verify({"summary": "A marvel that is well worth the queue."}, TOWERS),
        *verify(643, "Высота башни 634 метра.", question="Какова высота башни?"),
    ]
    assert [(each.verdict, each.withheld) for each in claims] == [("unchecked", False)] * 2


def test_the_reader_offers_spans_or_no_answer():
    has, lacks = Reader().read("When did it open?", [TOWERS[0], "Cats like fish."])
    start, end, probability = has.best(3)[0]
    assert (TOWERS[0][start:end], probability > 0.9) == ("22 May 2012", True)
    assert has.no_answer < 0.1 < 0.9 < lacks.no_answer


@pytest.mark.parametrize(
    ("settings", "local"),
    [({}, True), ({"model": "local:a/b"}, True), ({"api_key": "k"}, False)],
)
def test_auto_is_local_beside_the_embedded_model(settings, local):
    assert isinstance(open_verifier(load_settings(**settings)), LocalVerifier) == local


@pytest.mark.parametrize(
    ("value", "sources", "cause"),
    [
        (1, [], "no source text"),
        (1, [{"content": "x"}], "or a mapping with text"),
        (1, None, "NoneType"),
        (object(), "x", "cannot be written as JSON"),
        ([1] * 2001, "x", "in parts"),
    ],
)
def test_bad_input_is_refused_with_its_cause(value, sources, cause):
    with pytest.raises(InputError, match=cause):
        verify(value, sources)


def run(tmp_path, *arguments, **keywords):
    (tmp_path / "towers.txt").write_text("\n\n".join(TOWERS))
    return CliRunner().invoke(main, ["verify", *arguments, "towers.txt"], **keywords)


def test_the_command_shows_each_claim_with_its_quote(tmp_path):
    ended = run(tmp_path, "634 m", "-q", HOW_TALL)
    assert (ended.exit_code, ended.stdout.split()[0]) == (0, "supported")
    assert f'"{TALL}" (file://' in ended.stdout


def test_the_command_reads_json_and_ends_with_3_if_a_value_is_withheld(tmp_path):
    tower = {"name": "Tokyo Skytree", "height": 634, "floors": 99}
    ended = run(tmp_path, "--json", "-", input=json.dumps(tower))
    assert ended.exit_code == 3
    assert [each["withheld"] for each in json.loads(ended.stdout)] == [False, False, True]


def test_the_command_fails_where_its_verifier_does(tmp_path, monkeypatch):
    def missing():
        raise ModelError("It cannot be loaded.")

    monkeypatch.setattr(inquiry, "Reader", missing)
    ended = run(tmp_path, "634", "-q", HOW_TALL)
    assert (ended.exit_code, ended.stdout) == (1, "")
    assert "It cannot be loaded." in ended.stderr


INVOICE = """Brill & Sons Ltd
Tel 01255 496 0118
Invoice no 0457
Due: 3 April
Issued: 4 March 2031
Oak pallets 40 12.50
Delivery is free.
Paid: no
Total due: EUR 696.00"""


def test_a_records_right_values_are_kept_under_terse_names():
    record = {
        "name": "Brill & Sons Ltd",
        "phone": "012554960118",
        "invoice_no": "0457",
        "due": "2031-04-03",
        "items": [{"name": "Oak pallets", "qty": 40}],
        "delivery_fee": 0,
        "paid": False,
        "total": 696,
    }
    assert [claim.path for claim in verify(record, INVOICE) if claim.withheld] == []


def test_a_records_wrong_values_are_withheld():
    record = {"due_date": "2031-03-04", "paid": True, "total": 12.5, "tax": 0}
    assert verdicts(record, INVOICE) == ["unsupported"] * 4


def test_a_name_is_kept_though_the_sources_have_others():
    assert verdicts({"name": "Tokyo Tower", "height": 999}, TOWERS) == ["supported", "unsupported"]


@pytest.mark.parametrize("invented", [10**20, "x" * 99, "Acme Corp"])
def test_a_value_that_no_source_has_is_withheld(invented):
    assert verdicts({"b": invented}, "Some text is here.") == ["unsupported"]


def test_a_value_that_only_a_title_has_is_unchecked():
    assert verdicts({"id": 5512}, {"title": "Ticket 5512", "text": "It is open."}) == ["unchecked"]
