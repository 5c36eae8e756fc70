"""The bill is true, and a cap stops the run cleanly."""

import json
from pathlib import Path
from typing import Annotated

import pytest
from click.testing import CliRunner
from pydantic import AfterValidator, create_model

from groundwire import fill_table
from groundwire.cli import main
from tests.release.scene import FOUNDING, TEMPLATE, flags, know_firms
from tests.standins.chat import Say, failure
from tests.tables.office import LongerDeal

FIRMS = [{"company": f"Firm{number}"} for number in (0, 2, 3, 4, 5, 6)]


def test_the_judge_is_asked_once_for_a_template(world):
    know_firms(world)
    filled = fill_table(FIRMS, TEMPLATE, FOUNDING, **world.settings(retrieve="auto"))
    assert (filled.statuses, len(world.calls("judge"))) == ({"answered": 6}, 1)


def test_the_total_is_what_the_servers_counted_faults_included(world):
    know_firms(world)
    knowing = world.replies["answer"]
    faults = {
        "Firm2": [failure(500), Say('{"answer": {"year": 19')],
        "Firm3": [Say('{"answer": {"year": 19')] * 3,
        "Firm4": [Say('{"answer": {"ye', ending="length")] * 3,
        "Firm5": [Say('{"answer": {"ye', ending="content_filter")],
    }
    billed = []

    def reply(call):
        waiting = next(
            (left for firm, left in faults.items() if firm in call.prompt and left), None
        )
        said = waiting.pop() if waiting else Say(knowing(call))
        billed.extend([call] * isinstance(said, Say))
        return said

    world.replies["answer"] = reply
    runs = [
        fill_table(FIRMS, TEMPLATE, FOUNDING, output="out.csv", **world.settings(retrieve="auto"))
        for _ in range(2)
    ]
    assert [run.statuses for run in runs] == [{"answered": 3, "failed": 3}, {"answered": 6}]
    billed += world.calls("judge")
    total = runs[1].usage
    assert total.input_tokens == 100 * len(billed)
    assert total.output_tokens == sum(call.chunks_sent for call in billed)
    assert total.searches == len(world.search.queries)
    assert total.input_tokens == sum(run.spent.input_tokens for run in runs)


def test_a_row_that_the_callers_own_code_fails_is_billed(world):
    know_firms(world)
    schema = create_model("Founding", year=Annotated[int, AfterValidator(lambda year: {}[year])])
    filled = fill_table(FIRMS[:1], TEMPLATE, schema, **world.settings())
    assert (filled.errors, filled.usage.input_tokens) == ({"KeyError(1900)": 1}, 100)


@pytest.mark.parametrize("cap", ["--token-cap=200", "--search-cap=2"])
def test_a_cap_stops_the_run_and_the_next_goes_on(world, cap):
    know_firms(world)
    Path("year.json").write_text(json.dumps(FOUNDING))
    Path("in.csv").write_text("company\nFirm0\nFirm2\nFirm3\nFirm4\n")
    given = ["batch", "in.csv", "--question", TEMPLATE, "--schema=year.json", "-oout.csv", cap]
    given += ["--concurrency=1", *flags(world.settings())]
    first, second = (CliRunner().invoke(main, given) for _ in range(2))
    assert (first.exit_code, first.stdout.splitlines()[0]) == (4, "out.csv: 2 answered, 2 pending")
    assert "cap is reached" in first.stderr
    assert (second.exit_code, len(world.calls())) == (0, 4)


def test_an_estimate_makes_no_call_and_covers_only_what_is_left(office):
    Path("contracts/4.pdf").write_text("Not a PDF")
    before = office.extract(estimate=True).estimate
    assert (office.world.chat.calls, list(Path().glob("out*"))) == ([], [])
    filled = office.extract()
    assert before.calls == filled.usage.calls == 3
    sent = sum(len(json.dumps(call.body)) for call in office.world.calls()) / 4
    assert sent / 2 < before.input_tokens < sent * 2
    assert office.extract(estimate=True).estimate == (0, 0, 0)
    grown = office.extract(schema=LongerDeal, estimate=True).estimate
    assert grown.calls == 3 and grown.input_tokens < before.input_tokens

    given = ["extract", "contracts", "--field=party", "--estimate", *flags(office.settings())]
    assert CliRunner().invoke(main, given).stdout.startswith("Estimate: 3 calls")
