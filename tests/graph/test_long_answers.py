"""Lists that no one reply can hold, and answers that are mended in part."""

import json
import threading
import time
from collections import Counter
from datetime import date

import pytest
from pydantic import BaseModel, Field, create_model, field_validator

from groundwire import BudgetError, RetriesExhaustedError, ask, extract
from groundwire.graph.estimating import estimate
from groundwire.run import prepare_run
from groundwire.runtime.loop import run_sync
from groundwire.schemas.settings import load_settings
from tests.standins.clerk import (
    Ledger,
    Payment,
    as_prose,
    as_table,
    auditor,
    bookkeeper,
    capped,
    fields_asked,
    input_tokens,
    payments,
    payments_in,
    sources_in,
)
from tests.standins.world import claims_in, verdicts, verifier_task


@pytest.fixture
def read(world, tmp_path):
    def read(text, schema=Ledger, writer=bookkeeper, cap=4000, question=None, **settings):
        path = tmp_path / "ledger.md"
        path.write_text(text)
        world.replies["answer"] = lambda call: capped(writer(call), cap)
        world.replies["verify"] = settings.pop("verify", lambda call: capped(auditor(call)))
        settings = world.chat.settings | {"cache": "off", "reranker": "off"} | settings
        if question:
            return ask(question, schema, docs=path, **settings)
        return extract(path, schema, **settings)

    return read


def rows_of(result):
    return result.output.model_dump(mode="json")["payments"]


@pytest.mark.parametrize("written", [as_table, as_prose])
def test_a_long_ledger_comes_back_whole_in_order_and_verified(read, written):
    rows = payments(400)
    result = read(written(rows))
    assert rows_of(result) == rows
    assert {claim.verdict for claim in result.claims} == {"supported"}
    assert result.coverage.complete
    days = [claim.citations[0] for claim in result.claims if claim.path.endswith("/day")]
    assert len({(each.source, each.start) for each in days}) == len(rows)


def test_code_takes_a_long_tables_rows_from_the_models_sample(read, world):
    text = as_table(payments(600))
    result = read(text)
    assert input_tokens(world.chat.calls) < len(text) / 4
    claim = next(each for each in result.claims if each.path == "/payments/333/amount")
    assert claim.citations[0].quote == f"{claim.value:,.2f}"


def test_a_table_is_not_mapped_where_the_sample_shows_a_condition(read, world):
    world.replies["condition"] = lambda call: {"every_line_is_wanted": True}
    rows = payments(200)
    largest = max(row["amount"] for row in rows)
    result = read(
        as_table(rows),
        writer=lambda call: bookkeeper(call, lambda row: row["amount"] < largest),
        question=f"Which payments are below {largest}?",
    )
    assert rows_of(result) == [row for row in rows if row["amount"] < largest]


@pytest.mark.parametrize(
    ("kind", "judged"),
    [(bool, lambda payee: "refund" in payee), (dict[str, str], lambda payee: {})],
)
def test_a_field_that_no_column_gives_is_left_to_the_model(read, kind, judged):
    def with_it(rows):
        return [row | {"remark": judged(row["payee"])} for row in rows]

    rows = payments(110)
    for n, row in enumerate(rows):
        rows[n] = row | {"payee": f"Firm {chr(97 + n // 26)}{chr(97 + n % 26)}"}
    rows[50]["payee"] += "refund"
    item = create_model("Item", __base__=Payment, remark=kind)

    def writer(call):
        reply = bookkeeper(call)
        return reply | {"answer": {"payments": with_it(reply["answer"]["payments"])}}

    schema = create_model("Items", payments=list[item])
    assert rows_of(read(as_table(rows), schema, writer, verifier="off")) == with_it(rows)


def test_a_date_that_recurs_in_another_part_is_another_item(read):
    def writer(call):
        reply = bookkeeper(call)
        return reply | {"answer": [row["day"] for row in reply["answer"]["payments"]]}

    rows = payments(60)
    result = read(as_prose(rows), list[date], writer, verifier="off", context_tokens=500)
    assert list(map(str, result.output)) == [row["day"] for row in rows]


def test_the_five_largest_of_many_parts_are_five(read):
    def largest(rows):
        return sorted(rows, key=lambda row: -row["amount"])[:5]

    def writer(call):
        reply = bookkeeper(call)
        return reply | {"answer": {"payments": largest(reply["answer"]["payments"])}}

    rows = payments(700)
    result = read(as_table(rows), writer=writer, question="What are the five largest payments?")
    assert rows_of(result) == largest(rows)


def test_a_mapping_that_the_verifier_doubts_is_checked_cell_by_cell(read):
    rows = payments(120)
    wrong = rows[0]["payee"]
    result = read(as_table(rows), verify=verdicts(wrong), retries=0, hops=1)
    assert rows_of(result) == [row for row in rows if row["payee"] != wrong]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_reply_that_is_cut_keeps_its_rows_and_goes_on(read, order):
    def writer(call):
        reply = bookkeeper(call)
        return reply | {"answer": {"payments": list(order(reply["answer"]["payments"]))}}

    rows = payments(70)
    assert rows_of(read(as_prose(rows), writer=writer, cap=300)) == rows


@pytest.mark.parametrize(("count", "most"), [(150, None), (30, 20)])
def test_rows_within_rows_are_joined_across_parts_and_second_looks(read, count, most):
    class Account(BaseModel):
        name: str
        payments: list[Payment]

    class Books(BaseModel):
        accounts: list[Account]

    def writer(call):
        accounts, name = {}, None
        for block in call.prompt.split("<source>")[1:]:
            name = next((each for each in books if each in block), name)  # "Title: …" goes on.
            accounts.setdefault(name, []).extend(payments_in(block))
        found = [{"name": name, "payments": rows[:most]} for name, rows in accounts.items() if rows]
        return {"answer": {"accounts": found}, "evidence": [found[0]["payments"][0]["payee"]]}

    books = {"Northern": payments(count, 1), "Southern": payments(count, 2)}
    text = "# Books\n\n" + "\n\n".join(
        f"## {name}\n\n{as_prose(rows)}" for name, rows in books.items()
    )
    accounts = read(text, Books, writer, verifier="off").output.model_dump(mode="json")["accounts"]
    assert {each["name"]: each["payments"] for each in accounts} == books
    assert len(accounts) == 2


def test_only_the_wrong_row_of_a_long_list_is_asked_for_again(read, world):
    rows = payments(40)

    def writer(call):
        reply = bookkeeper(call)
        if "rejected" not in call.prompt:
            reply["answer"]["payments"][20]["amount"] = 77777.77
        return reply

    result = read(as_prose(rows), writer=writer)
    assert rows_of(result) == rows
    _, second = world.calls()
    assert len(payments_in(" ".join(sources_in(second)))) < 10
    assert "77777.77" in second.body["messages"][-2]["content"]
    assert len(claims_in(verifier_task(world.calls("verify")[1]))) == 1


@pytest.mark.parametrize("count", [30, 130])
def test_a_row_that_the_model_gives_twice_is_given_once(read, count):
    def writer(call):
        reply = bookkeeper(call)
        reply["answer"]["payments"].append(reply["answer"]["payments"][-1])
        return reply

    rows = payments(count)
    assert rows_of(read(as_prose(rows), writer=writer, retries=0)) == rows


class Summed(Ledger):
    total: float


def summing(call):
    reply = bookkeeper(call)
    reply["answer"]["total"] = 1.5
    return reply | {"computed": [{"path": "/total", "expression": "sum(/payments/*/amount)"}]}


def test_code_sums_a_list_that_was_written_in_parts(read):
    rows = payments(250)
    result = read(as_prose(rows), Summed, summing)
    assert result.output.total == pytest.approx(sum(row["amount"] for row in rows))
    total = next(claim for claim in result.claims if claim.path == "/total")
    assert (total.verdict, total.formula) == ("supported", "sum(/payments/*/amount)")
    assert len(total.citations) == len(rows)


def test_too_small_a_budget_is_an_error_that_names_it(read):
    with pytest.raises(BudgetError, match="budget_tokens"):
        read(as_prose(payments(20)), budget_tokens=50)


FILLER = "\n\n".join(["The parties shall deal with each other in good faith."] * 150)


class Loan(BaseModel):
    repayment_due: str | None


def test_a_part_brings_the_definitions_of_the_terms_that_it_uses(read):
    def writer(call):
        shown = " ".join(sources_in(call))
        if "repay the loan" in shown and "3 May 2031" in shown:
            return {"answer": {"repayment_due": "3 May 2031"}, "evidence": ["3 May 2031"]}
        return {"answer": None}

    defined = '"Maturity Date" means 3 May 2031.'
    text = "\n\n".join(
        [FILLER, defined, FILLER, "The Borrower shall repay the loan on the Maturity Date."]
    )
    result = read(text, Loan, writer, context_tokens=1500, verify=verdicts())
    assert result.output.repayment_due == "3 May 2031"


def test_where_parts_disagree_the_model_sees_both_passages(read):
    def writer(call):
        shown = " ".join(sources_in(call))
        said = next((each for each in ("9 June 2033", "3 May 2031") if each in shown), None)
        return {"answer": {"repayment_due": said}, "evidence": [said] if said else []}

    clauses = "The loan is due on 3 May 2031.", "Amendment: the loan is now due on 9 June 2033."
    text = "\n\n".join([FILLER, clauses[0], FILLER, FILLER, clauses[1]])
    result = read(text, Loan, writer, context_tokens=1500, verify=verdicts())
    assert result.output.repayment_due == "9 June 2033"


def test_prose_about_a_long_document_draws_on_all_of_it(read):
    facts = ["The pilot began in Lund.", "The pilot ended in Graz."]

    def writer(call):
        shown = " ".join(sources_in(call))
        said = [{"statement": fact, "quote": fact} for fact in facts if fact in shown]
        return {"answer": said or None}

    text = "\n\n".join([FILLER, facts[0], FILLER, FILLER, facts[1]])
    result = read(text, None, writer, question="Brief me.", context_tokens=1500, verify=verdicts())
    assert result.output == " ".join(facts)
    assert [each.quote for each in result.citations] == facts
    assert result.coverage.read == 1


class Firm(BaseModel):
    name: str
    code: str | None = Field(None, pattern=r"^[A-Z]{4}$")
    staff: int | None = None

    @field_validator("staff")
    @classmethod
    def is_even(cls, staff):
        if staff and staff % 2:
            raise ValueError("must be even")
        return staff


FIRM = "Alder Mills has the code am-1 and a staff of 41."


@pytest.mark.parametrize(("key", "value"), [("code", "am-1"), ("staff", 41)])
def test_an_optional_field_that_fails_every_try_is_withheld(read, key, value):
    def writer(call):
        own = {"code": None, "staff": None, key: value, "name": "Alder Mills"}
        return {"answer": {name: own[name] for name in fields_asked(call)}, "evidence": [FIRM]}

    result = read(FIRM, Firm, writer, verify=verdicts())
    assert result.output == Firm(name="Alder Mills")
    (lost,) = [claim for claim in result.claims if claim.withheld]
    assert (lost.path, lost.value) == (f"/{key}", value)
    assert "No try gave a valid value" in lost.reason


def test_a_required_field_that_fails_every_try_is_an_error(read):
    reply = {"answer": {"name": 7, "code": None, "staff": None}, "evidence": [FIRM]}
    with pytest.raises(RetriesExhaustedError):
        read(FIRM, Firm, lambda call: reply)


def test_a_retry_asks_only_for_what_failed(read, world):
    def writer(call):
        staff = None if "rejected" in call.prompt else 52
        own = {"name": "Alder Mills", "code": None, "staff": staff}
        return {"answer": {name: own[name] for name in fields_asked(call)}, "evidence": [FIRM]}

    result = read(FIRM, Firm, writer, verify=verdicts())
    assert result.output == Firm(name="Alder Mills")
    retry = world.calls()[1]
    assert list(fields_asked(retry)) == ["staff"]
    assert json.loads(retry.body["messages"][-2]["content"]) == {"answer": {"staff": 52}}


class Growth(BaseModel):
    growth_percent: float | None


@pytest.mark.parametrize(
    ("value", "expression", "is_right"),
    [
        (8.29, "(4310 - 3980) / 3980 * 100", True),
        (9.29, "(4310 - 3980) / 3980 * 100", False),
        (10.8, "(4410 - 3980) / 3980 * 100", False),
        (8.29, "__import__('os').getpid()", False),
    ],
)
def test_a_growth_rate_rests_on_its_operands_and_on_code(read, value, expression, is_right):
    text = "Revenue was 3,980 in 2022.\n\nIn 2023 it came to 4,310."
    reply = {
        "answer": {"growth_percent": value},
        "evidence": ["3,980", "4,310"],
        "computed": [{"path": "/growth_percent", "expression": expression}],
    }
    (claim,) = read(text, Growth, lambda call: reply, verify=verdicts(), retries=0).claims
    assert claim.withheld is not is_right
    if is_right:
        assert claim.formula == expression
        assert sorted(each.quote for each in claim.citations) == sorted(text.split("\n\n"))


def test_an_estimate_makes_no_call_and_is_near_the_cost(read, world, tmp_path):
    read(as_prose(payments(300)))
    made = list(world.chat.calls)
    settings = load_settings(**world.chat.settings, docs=tmp_path / "ledger.md", cache="off")
    guess = run_sync(estimate("", prepare_run(settings, Ledger, {}, extracting=True)))
    assert world.chat.calls == made
    assert guess.calls == pytest.approx(len(made), rel=0.35)
    assert guess.input_tokens == pytest.approx(input_tokens(made), rel=0.5)


def test_a_part_whose_only_fault_is_its_quote_is_not_written_again(read, world):
    rows = payments(200)
    result = read(as_prose(rows), writer=lambda call: bookkeeper(call) | {"evidence": []})
    assert rows_of(result) == rows
    assert not any("rejected" in call.prompt for call in world.calls())


def test_one_bad_row_in_a_reply_that_is_also_cut_costs_only_that_row(read):
    rows = payments(40)

    def writer(call):
        reply = bookkeeper(call)
        for row in reply["answer"]["payments"]:
            row["day"] = "soon" if row == rows[3] else row["day"]
        return reply

    result = read(as_prose(rows), writer=writer, cap=300, retries=0, context_tokens=600)
    assert rows_of(result) == rows[:3] + rows[4:]
    assert [claim.value["day"] for claim in result.claims if claim.withheld] == ["soon"]


def test_parts_that_a_server_takes_in_turn_are_not_stalled(read, world):
    turn = threading.Lock()

    def writer(call):
        with turn:
            time.sleep(0.4)
        return bookkeeper(call)

    rows = payments(100)
    result = read(as_prose(rows), writer=writer, max_tokens=500, stall_timeout=2, verifier="off")
    assert rows_of(result) == rows
    assert len(world.calls()) == len({call.prompt for call in world.calls()}) > 6


def test_an_operand_may_be_negative_in_its_source(read):
    computed = [{"path": "", "expression": "7.6 - (-2.3)"}]
    reply = {"answer": 9.9, "evidence": ["Net income"], "computed": computed}
    text = "| | 2023 | 2022 |\n|---|---|---|\n| Net income | 7.6 | (2.3) |"
    assert read(text, float, lambda call: reply, verify=verdicts()).output == 9.9


def test_a_condition_that_only_a_rare_row_fails_is_not_mapped_over(read):
    rows = payments(150)
    result = read(
        as_table(rows),
        writer=lambda call: bookkeeper(call, lambda row: row != rows[77]),
        question="List the payments that look genuine.",
    )
    assert rows_of(result) == rows[:77] + rows[78:]


@pytest.mark.parametrize("place", ["list", "column", "instructions"])
def test_a_condition_outside_the_question_is_not_mapped_over(read, place):
    rows, said = payments(110), {place: "Only those that look genuine"}
    item = create_model(
        "Item", __base__=Payment, payee=(str, Field(description=said.get("column")))
    )
    schema = create_model("Items", payments=(list[item], Field(description=said.get("list"))))
    result = read(
        as_table(rows),
        schema,
        lambda call: bookkeeper(call, lambda row: row != rows[77]),
        verifier="off",
        instructions=said.get("instructions"),
    )
    assert rows_of(result) == rows[:77] + rows[78:]
    assert result.coverage.complete


def as_bullets(rows):
    return "\n".join(f"- {row['day']}, {row['payee']}, {row['amount']:.2f}" for row in rows)


def tiring(call):
    """It leaves out the second half of any long list."""
    reply = summing(call)
    if len(rows := reply["answer"]["payments"]) > 20:
        del rows[len(rows) // 2 :]
    return reply | {"answer": {key: reply["answer"][key] for key in fields_asked(call)}}


@pytest.mark.parametrize(
    ("written", "count"), [(as_table, 30), (as_bullets, 30), (as_prose, 30), (as_prose, 130)]
)
def test_rows_that_the_model_passes_over_are_shown_to_it_again(read, written, count):
    rows = payments(count)
    result = read(written(rows), Summed, tiring)
    assert rows_of(result) == rows
    assert result.output.total == pytest.approx(sum(row["amount"] for row in rows))
    assert result.coverage.complete and not result.warnings


@pytest.mark.parametrize("cause", ["stubborn", "no verdict", "no second reply"])
def test_rows_that_stay_passed_over_are_told_of_and_no_total_is_supported(read, world, cause):
    rows = payments(12)

    def writer(call):
        if cause == "no second reply" and world.calls()[1:]:
            return {"answer": 7}
        reply = summing(call)
        reply["answer"]["payments"] = [e for e in reply["answer"]["payments"] if e != rows[8]]
        return reply | {"answer": {key: reply["answer"][key] for key in fields_asked(call)}}

    if cause == "no verdict":
        world.replies["condition"] = lambda call: "Perhaps."
    result = read(as_table(rows), create_model("S", __base__=Ledger, total=float | None), writer)
    assert rows_of(result) == rows[:8] + rows[9:]
    assert result.output.total is None
    assert (result.coverage.read, result.coverage.complete) == (0, False)
    assert f"{rows[8]['amount']:,.2f}" in result.coverage.unread[0].reason
    assert "A list may lack rows" in result.warnings[0]


def test_a_second_look_doubles_no_row_that_two_tables_both_have(read):
    rows = [row for row in payments(12) if row["amount"] != 950]

    def writer(call):
        once = {str(row): row for row in bookkeeper(call)["answer"]["payments"]}
        return bookkeeper(call) | {"answer": {"payments": list(once.values())}}

    result = read(f"{as_table(rows[:2])}\n\nIn full:\n\n{as_table(rows)}", writer=writer)
    assert rows_of(result) == rows
    assert result.coverage.complete


def test_a_second_look_doubles_no_value_whose_line_is_in_doubt(read, world):
    def writer(call):
        reply = bookkeeper(call)
        days = [row["day"] for row in reply["answer"]["payments"]]
        return reply | {"answer": days if world.calls()[1:] else days[:-3]}

    rows = payments(30)
    result = read(as_prose(rows), list[date], writer, verifier="off")
    assert Counter(map(str, result.output)) <= Counter(row["day"] for row in rows)
    assert not result.coverage.complete
