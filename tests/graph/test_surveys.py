"""Questions about all the documents of a folder."""

import re

import pytest
from langchain_core.documents import Document
from pydantic import BaseModel, create_model

from groundwire import Cited, ask
from groundwire.planning.surveys import survey_by_wording
from tests.standins.clerk import (
    RENEWALS,
    contract_auditor,
    contract_clerk,
    fields_asked,
    sources_in,
    write_contracts,
)
from tests.standins.world import verdicts

HOW_MANY = "How many contracts renew automatically?"


@pytest.fixture
def folder(tmp_path):
    return write_contracts(tmp_path / "contracts", 30)


@pytest.fixture
def settings(world, folder):
    world.replies |= {"answer": contract_clerk, "verify": contract_auditor}
    return world.chat.settings | {
        "docs": folder,
        "cache": "off",
        "reranker": "off",
    }


def renewing(folder):
    files = sorted(folder.glob("*.md"))
    return [each.name for each in files if any(e in each.read_text() for e in RENEWALS)]


def test_a_count_is_exact_and_cites_each_document(settings, folder):
    result = ask(HOW_MANY, int, **settings)
    (claim,) = result.claims
    assert (result.output, claim.verdict) == (12, "supported")
    assert [each.url.rpartition("/")[2] for each in claim.citations] == renewing(folder)
    assert all(each.quote in RENEWALS for each in claim.citations)
    assert (result.coverage.read, result.coverage.complete) == (30, True)


def test_a_damaged_file_leaves_the_count_unsupported(settings, folder):
    (folder / "torn.pdf").write_bytes(b"%PDF-1.4 torn")
    result = ask(HOW_MANY, int, **settings)
    assert (result.output, result.claims[0].verdict) == (None, "unsupported")
    assert [each.url.rpartition("/")[2] for each in result.coverage.unread] == ["torn.pdf"]
    assert "30 of 31" in result.claims[0].reason


def test_too_small_a_budget_leaves_the_count_unsupported(settings):
    result = ask(HOW_MANY, int, **settings, budget_tokens=3000)
    assert (result.output, result.claims[0].verdict) == (None, "unsupported")
    assert "budget_tokens" in result.coverage.unread[0].reason
    assert result.usage.input_tokens <= 3000


def test_asked_again_only_what_changed_is_read(settings, folder, world, tmp_path):
    settings["cache"] = tmp_path / "cache.sqlite"
    ask(HOW_MANY, int, **settings)
    before = len(world.calls())
    (folder / renewing(folder)[0]).write_text("# Contract\n\nIt ends after a year.")
    assert ask(HOW_MANY, int, **settings).output == 11
    assert len(world.calls()) == before + 1


def test_a_count_and_its_list_fill_one_schema(settings, folder):
    class Renewing(BaseModel):
        count: Cited[int]
        contracts: list[str]

    output = ask(HOW_MANY, Renewing, **settings).output
    assert (output.count.value, output.contracts) == (12, renewing(folder))


def test_a_record_is_taken_from_each_document_that_counts(settings, folder):
    class Terms(BaseModel):
        fee: float

    result = ask("Which contracts renew automatically?", list[Terms], **settings)
    assert [each.fee for each in result.output] == [fee(folder / e) for e in renewing(folder)]
    assert all(f"{e.value:,.0f}" in e.citations[0].quote for e in result.claims)


def fee(path):
    return float(re.search(r"\$([\d,]+)", path.read_text())[1].replace(",", ""))


def test_sums_and_rankings_are_worked_out_by_code(settings, folder):
    fees = {each.name: fee(each) for each in folder.iterdir()}
    total = ask("What is the total fee of all contracts?", float, **settings)
    assert (total.output, len(total.claims[0].citations)) == (sum(fees.values()), 30)
    assert total.claims[0].formula.startswith("sum(")
    assert ask("Which contract has the highest fee?", str, **settings).output == max(
        fees, key=fees.get
    )


TOTAL, HIGHEST = "What is the total fee of all contracts?", "Which contract has the highest fee?"


@pytest.mark.parametrize(
    ("question", "fields", "is_tallied"),
    [
        (TOTAL, {"total_fee": float, "number_of_contracts": int}, True),
        (HIGHEST, {"contract": str, "fee": float}, True),
        (HOW_MANY, {"renewing": int, "files": list[str]}, True),
        (TOTAL, {"total": float, "average": float}, False),
        (HOW_MANY, {"total_fee": float, "files": list[str]}, False),
        (HOW_MANY, {"renewing": list[str], "ending": list[str]}, False),
        (HOW_MANY, {"contracts": list[int]}, False),
        (HIGHEST, {"contract_number": int}, False),
        (HIGHEST, {"supplier": str, "fee": float}, False),
    ],
)
def test_a_tally_fills_only_fields_that_ask_for_it(
    settings, world, tmp_path, question, fields, is_tallied
):
    world.replies["answer"] = lambda call: {"answer": None}
    settings |= {"docs": write_contracts(tmp_path / "few", 3), "hops": 1}
    ask(question, create_model("Asked", **fields), **settings)
    assert fields.keys().isdisjoint(fields_asked(world.calls()[0])) is is_tallied


def test_a_model_may_plan_one_in_any_language(settings, world):
    plan = {"keep": "Does it renew automatically?", "value": None, "total": "count"}
    world.replies["split"] = lambda call: {"queries": [], "each_document": plan}
    result = ask("Wie viele Verträge verlängern sich?", **settings)
    assert result.output.startswith("12 of 30 documents: ")
    assert len(result.claims[0].citations) == 12


@pytest.mark.parametrize(("schema", "none"), [(int, 0), (bool, False), (list[str], [])])
def test_there_are_none_after_a_whole_reading(settings, world, schema, none):
    world.replies["answer"] = lambda call: {"answer": None}
    result = ask("Do any of the contracts mention llamas?", schema, **settings)
    assert (result.status, result.output, result.coverage.complete) == ("answered", none, True)


@pytest.mark.parametrize(
    ("question", "keep", "total"),
    [
        ("How many of the 30 contracts renew?", "Does the contract renew?", "count"),
        ("Which files are signed by Ann?", "Is the file signed by Ann?", "list"),
        ("Do all our contracts have a cap?", "Does the contract have a cap?", "all"),
        ("How many days must notice be given?", None, None),
        ("What is the total number of contracts?", None, None),
        ("How many contracts do we have?", None, None),
        ("Which contracts have the highest fee?", None, None),
        ("Which law governs the contract?", None, None),
    ],
)
def test_wording_tells_a_question_about_the_documents_themselves(question, keep, total):
    survey = survey_by_wording(question, lambda noun: noun == "contract") or {}
    assert (survey.get("keep"), survey.get("total")) == (keep, total)


def test_with_no_key_a_sum_is_read_and_an_undecided_count_is_declined(tmp_path):
    folder = write_contracts(tmp_path / "few", 4)
    total = ask("What is the total fee of all contracts?", float, docs=folder, cache="off")
    assert total.output == sum(map(fee, folder.iterdir()))
    (folder / "silent.md").write_text("# Contract 9\n\nThe supplier is Elm Law.")
    count = ask(HOW_MANY, int, docs=folder, cache="off")
    assert count.output is None and "accounted for" in count.text


def test_fees_in_two_currencies_have_no_sum_and_a_tie_no_winner(settings, tmp_path, world):
    def writer(call):
        return {"answer": {"value": 500}, "evidence": [sources_in(call)[-1].splitlines()[-1]]}

    def asked(question, schema, *fees):
        docs = [Document(f"# Contract {n}\n\nThe fee is {e}.") for n, e in enumerate(fees)]
        return ask(question, schema, **settings | {"docs": docs}).claims[0]

    world.replies |= {"answer": writer, "verify": verdicts()}
    total = "What is the total fee of all contracts?"
    assert asked(total, float, "$500", "USD 500").verdict == "supported"
    assert "different currencies" in asked(total, float, "$500", "€500").reason
    assert "tie" in asked("Which contract has the highest fee?", str, "$500", "$500").reason
