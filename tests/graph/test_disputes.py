"""Answers that know their date, and sources that disagree."""

from datetime import date, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from langchain_core.documents import Document
from pydantic import create_model

from groundwire import Cited, ask, extract
from groundwire.cli import main
from groundwire.runtime import clock
from tests.standins.clerk import sources_in
from tests.standins.search import Tavily, page
from tests.standins.world import claims_in, verdicts, verifier_task

RATE = "What is the euro worth in dollars today?"
HEIGHT = "How tall is the Orvane Tower?"


def said(text, site, days_old=None):
    dated = (
        {}
        if days_old is None
        else {"published_date": format_datetime(clock.now() - timedelta(days_old))}
    )
    return page(text, f"https://{site}/page") | dated


def figure_in(text):
    return next(float(word) for word in text.split() if word.replace(".", "").isdecimal())


def first_figure(call):
    """A writer that takes the first source's word."""
    text = sources_in(call)[0]
    return {"answer": figure_in(text), "evidence": [text]}


def comparing(call):
    """A verifier that names every other figure as a rival."""
    task = verifier_task(call)
    lines = {
        int(n): figure_in(text) for each in task["sources"] for n, text in each["lines"].items()
    }

    def giving(value):
        return [number for number in lines if lines[number] == value]

    value = claims_in(task)[1][""]
    rivals = [{"value": each, "lines": giving(each)} for each in set(lines.values()) - {value}]
    return {
        "verdicts": [{"claim": 1, "lines": giving(value), "verdict": "stated", "rivals": rivals}]
    }


@pytest.fixture
def asked(world):
    def asked(question, pages, schema=float, freshness="months", **changes):
        world.search.results = pages
        world.replies |= {"answer": first_figure, "verify": comparing}
        world.replies["judge"] = lambda call: {"retrieve": True, "freshness": freshness}
        return ask(question, schema, **world.settings(verifier="model", retrieve="auto", **changes))

    return asked


OLD, NEW = (
    said("A euro buys 0.99 dollars.", "a.example", 1500),
    said("The euro is at 1.17 dollars.", "b.example", 0),
)


@pytest.mark.parametrize("pages", [[OLD, NEW], [NEW, OLD]])
def test_todays_value_wins_and_the_old_one_is_its_rival(asked, pages):
    result = asked(RATE, pages, freshness="minutes")
    (claim,) = result.claims
    assert (result.output, claim.verdict, claim.rivals[0].value) == (1.17, "supported", 0.99)
    assert [each.url for each in result.citations] == [NEW["url"]]
    assert claim.rivals[0].citations[0].published < claim.citations[0].published


def test_a_winning_rival_brings_its_own_quote(asked, world):
    world.search.results = [OLD, NEW]
    world.say({"answer": {"quote": OLD["content"], "value": 0.99}}, verify=comparing)
    output = ask(RATE, Cited[float], **world.settings(verifier="model")).output
    assert (output.value, output.quote, output.url) == (1.17, NEW["content"], NEW["url"])


def test_a_stale_value_is_unsupported_and_recent_pages_are_searched_for(asked, world):
    result = asked(RATE, [OLD], freshness="minutes")
    assert (result.output, result.claims[0].verdict) == (None, "unsupported")
    assert "true at another time" in result.claims[0].reason
    assert world.search.requests[-1]["time_range"] == "day"
    assert len(world.calls()) == 1


def test_two_stale_values_are_called_stale_and_not_a_dispute(asked):
    less_old = said("The euro is at 1.05 dollars.", "b.example", 300)
    assert "true at another time" in asked(RATE, [OLD, less_old], freshness="minutes").text


def test_the_second_search_may_bring_todays_value(asked, world):
    result = asked(RATE, lambda query: [OLD] if not world.calls() else [NEW], freshness="minutes")
    assert (result.output, result.claims[0].withheld) == (1.17, False)


def test_a_question_about_a_past_year_gets_that_years_value(asked):
    year = (clock.now() - timedelta(1500)).year
    result = asked(f"What was the exchange rate in {year}?", [NEW, OLD])
    assert result.output == 0.99


def test_a_fact_that_does_not_age_needs_no_recent_source(asked):
    result = asked(HEIGHT, [said("It is 634 metres tall.", "a.example", 4000)])
    assert (result.output, result.claims[0].confidence, result.warnings) == (634, 0.95, [])


def test_an_undated_source_lowers_the_confidence_and_says_why(asked):
    result = asked(RATE, [said("A euro buys 1.1 dollars.", "a.example")], freshness="minutes")
    assert (result.output, result.claims[0].confidence) == (1.1, 0.6)
    assert "no date" in result.claims[0].reason and "no date" in result.warnings[0]


LOW = said("The Orvane Tower is 610 metres tall.", "low.example")
HIGH = [
    "It rises 634 metres over the bay.",
    "Its height is 634 metres in all.",
    "At 634 metres, it tops the city.",
]


def test_what_nothing_settles_is_disputed_and_withheld(asked, world):
    pages = [LOW, said(HIGH[0], "a.example")]
    result = asked(HEIGHT, pages)
    (claim,) = result.claims
    assert (result.output, claim.verdict, claim.rivals[0].value) == (None, "disputed", 634)
    assert result.text.startswith("The sources differ") and len(world.calls()) == 1
    assert asked(HEIGHT, pages, min_confidence=0).output == 610


@pytest.mark.parametrize(
    ("others", "winner"),
    [
        ([said(text, f"site{n}.example") for n, text in enumerate(HIGH)], 634),
        ([said(text, f"w{n}.site.example") for n, text in enumerate(HIGH)], None),
        ([said(HIGH[0] + " " * n + "." * n, f"site{n}.example") for n in range(3)], None),
        ([said(text, f"w{n}.abc.de") for n, text in enumerate(HIGH)], None),
    ],
    ids=["independent", "one site", "copies", "one short site"],
)
def test_only_independent_sources_outnumber(asked, others, winner):
    assert asked(HEIGHT, [LOW, *others]).output == winner


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("The tower, which replaces a warehouse, is 634 metres tall.", None),
        ("Correction: the tower is 634 metres tall, not 610 metres.", 634),
    ],
)
def test_a_page_amends_only_a_value_that_it_names(asked, text, winner):
    assert asked(HEIGHT, [LOW, said(text, "a.example")]).output == winner


def test_a_price_that_looks_like_a_year_ages(world):
    old = said("An ounce of gold costs 2034 dollars.", "a.example", 900)
    world.search.results = [old]
    world.replies |= {
        "answer": lambda call: {"answer": 2034, "evidence": [old["content"]]},
        "verify": verdicts(),
        "judge": lambda call: {"retrieve": True, "freshness": "minutes"},
    }
    settings = world.settings(verifier="model", retrieve="auto")
    result = ask("What is the price of gold today?", int, **settings)
    assert result.output is None and "another time" in result.claims[0].reason


def test_a_rounding_agrees(asked):
    result = asked(
        HEIGHT,
        [said("It is 634.2 metres tall.", "a.example"), said("It is 634.23 metres.", "b.example")],
    )
    assert (result.output, result.claims[0].rivals) == (634.2, [])


def test_a_rival_that_no_source_has_is_dropped(asked, world):
    world.search.results = [LOW]
    invented = {
        "claim": 1,
        "lines": [1],
        "verdict": "stated",
        "rivals": [{"value": 7, "lines": [1]}],
    }
    world.say(verify=lambda call: {"verdicts": [invented]})
    world.replies["answer"] = first_figure
    assert ask(HEIGHT, float, **world.settings(verifier="model")).claims[0].verdict == "supported"


@pytest.fixture
def amended(tmp_path):
    folder = tmp_path / "deals"
    folder.mkdir()
    talk = [
        f"{n}. Each invoice for payment states the days of work in week {n + 50}."
        for n in range(3, 25)
    ]
    clauses = [
        "# Supply contract",
        "It is between Orvane Ltd and Kestrum AG.",
        "2. Payment of an invoice is due within 30 days.",
        *talk,
    ]
    (folder / "supply.md").write_text("\n\n".join(clauses))
    deed = "# Deed\n\nOrvane Ltd and Kestrum AG agree this.\n\n"
    deed += "In clause 2 the figure 30 is replaced by 45."
    (folder / "deed.md").write_text(deed)
    return folder


def test_an_amendment_in_another_file_is_shown_to_the_writer(world, amended):
    def writer(call):
        quote = next(e for e in ("replaced by 45", "within 30 days") if e in call.prompt)
        return {"answer": int(figure_in(quote)), "evidence": [quote]}

    world.replies |= {"answer": writer, "verify": verdicts()}
    settings = world.chat.settings | {"docs": amended, "cache": "off", "reranker": "off"}
    assert ask("Within how many days is payment of an invoice due?", int, **settings).output == 45


class TestWithNoKey:
    def test_the_present_chief_is_named(self):
        pages = [
            said("Tom Hale is the chief executive of Orvane.", "a.example", 1400),
            said("Orvane is led by its chief executive, Ana Reyes.", "b.example", 20),
        ]
        with Tavily(pages) as service:
            result = ask(
                "Who is the chief executive of Orvane?", search_url=service.url, cache="off"
            )
        assert "Ana Reyes" in result.output
        assert "The sources differ" in result.text and "Tom Hale" in result.text

    def test_a_namesake_is_no_rival(self):
        pages = [
            said("Tamsel, Ohio has a population of 5,400.", "a.example"),
            said("Tamsel, Oregon has a population of 61,200.", "b.example"),
        ]
        with Tavily(pages) as service:
            result = ask(
                "What is the population of Tamsel, Ohio?", int, search_url=service.url, cache="off"
            )
        assert (result.output, result.claims[0].rivals) == (5400, [])

    def test_the_same_words_about_another_thing_are_no_rival(self):
        pages = [
            said(f"At the last census the town of {name} had {count} people.", f"{name}.example")
            for name, count in [("Lindau", 5400), ("Kestrum", 6100)]
        ]
        with Tavily(pages) as service:
            result = ask(
                "How many people live in Lindau?", int, search_url=service.url, cache="off"
            )
        assert (result.output, result.claims[0].rivals) == (5400, [])

    def test_a_document_may_disagree_with_itself(self):
        text = "The deposit is 900 euros.\n\nThe rent is 700 euros.\n\nThe deposit is 1200 euros."
        (claim,) = ask("What is the deposit?", int, docs=[Document(text)]).claims
        assert (claim.verdict, {claim.value, claim.rivals[0].value}) == ("disputed", {900, 1200})

    def test_an_amendment_wins(self, amended):
        result = ask(
            "Within how many days is payment of an invoice due?", int, docs=amended, cache="off"
        )
        assert (result.output, [each.value for each in result.claims[0].rivals]) == (45, [30])

    @pytest.mark.parametrize(
        "clause",
        [
            "The Old Lease, as amended, had a deposit of 500 euros.",
            "If the deposit is increased, a fee of 500 euros is due.",
            "## Amendments\n\nEach change of the deposit costs 500 euros.",
        ],
    )
    def test_a_clause_that_only_speaks_of_amendments_changes_nothing(self, clause):
        Path("lease.md").write_text(f"# Amended lease\n\nThe deposit is 900 euros.\n\n{clause}")
        result = ask("What is the deposit?", int, docs="lease.md")
        assert (result.output, result.claims[0].rivals) == (900, [])

    @pytest.mark.parametrize(
        "change",
        [
            "The deposit is hereby increased to 1200 euros.",
            "## Addendum\n\nThe deposit is 1200 euros.",
        ],
    )
    def test_a_document_may_amend_itself(self, change):
        Path("lease.md").write_text(f"# Lease\n\nThe deposit is 900 euros.\n\n{change}")
        assert ask("What is the deposit?", int, docs="lease.md").output == 1200

    def test_an_amendment_of_another_date_leaves_this_one(self):
        text = "The parties entered into the Agreement dated March 2, 2011.\n\n"
        text += "The Term of the Agreement is hereby extended to June 9, 2016."
        schema = create_model("Deal", agreement_date=(date, ...))
        assert extract(Document(text), schema).output.agreement_date == date(2011, 3, 2)

    def test_a_defined_term_is_no_rival_to_its_name(self):
        texts = [
            'The borrower is Orvane Systems, Inc. (the "Company").',
            "Under this note the borrower is the Company.",
        ]
        result = ask("Who is the borrower?", str, docs=list(map(Document, texts)))
        assert result.status == "answered" and result.claims[0].rivals == []

    def test_a_place_within_another_agrees_with_it(self):
        docs = [Document(f"Fort Tamsel is located in {e}.") for e in ("Pima County, Utah", "Utah")]
        assert ask("Where is Fort Tamsel located?", str, docs=docs).claims[0].rivals == []

    def test_two_descriptions_are_no_rivals(self):
        said = ["The barn holds old tools.", "Mostly the barn holds whatever the harvest brings."]
        result = ask("What does the barn hold?", docs=list(map(Document, said)))
        assert result.output in said and result.claims[0].rivals == []

    def test_a_copy_with_another_value_is_a_rival_though_it_names_no_subject(self):
        story = (
            "It was built in {}, and is a brick hall with a steep slate roof, deep wooden cornices "
            "and a square bell tower. A walled cemetery with ancient yews lies beside the river."
        )
        pages = [
            said(f"Tamsel Chapel stands in Lindau. {story.format(1902)}", "a.example"),
            said(story.format(1851), "b.example"),
        ]
        with Tavily(pages) as service:
            result = ask("When was Tamsel Chapel built?", int, search_url=service.url, cache="off")
        (claim,) = result.claims
        assert (claim.verdict, {claim.value, claim.rivals[0].value}) == ("disputed", {1851, 1902})

    def test_what_the_values_own_sentence_sets_beside_it_is_no_rival(self):
        texts = [
            "Tamsel has a population of 5,400, down from 6,100 before the flood.",
            "Tamsel had a population of 6,100.",
        ]
        result = ask("What is the population of Tamsel?", int, docs=list(map(Document, texts)))
        assert (result.output, result.claims[0].rivals) == (5400, [])

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            (
                "Tom Hale is the CEO of Orvane.",
                "Orvane has named Ana Reyes its new CEO, replacing Tom Hale.",
            ),
            (
                "Tom Hale is the CEO of Orvane, and Ana Reyes his deputy.",
                "Ana Reyes now leads Orvane as CEO.",
            ),
        ],
    )
    def test_a_successor_wins_though_one_sentence_names_both(self, old, new):
        with Tavily([said(old, "a.example", 300), said(new, "b.example", 10)]) as service:
            result = ask("Who is the CEO of Orvane?", str, search_url=service.url, cache="off")
        assert result.output == "Ana Reyes"

    @pytest.mark.parametrize("schema", [bool, None])
    @pytest.mark.parametrize(
        ("other", "verdict"),
        [
            ("Tenants may not keep dogs in the building.", "disputed"),
            ("Tenants may not keep snakes in the building.", "supported"),
            ("Tenants are allowed to keep dogs in the building.", "supported"),
        ],
    )
    def test_a_yes_may_be_disputed_by_a_no(self, schema, other, verdict):
        docs = [Document("Tenants may keep dogs in the building."), Document(other)]
        result = ask("May tenants keep dogs in the building?", schema, docs=docs)
        assert [claim.verdict for claim in result.claims] == [verdict]

    def test_the_terminal_shows_where_each_side_is_from(self):
        for name, amount in [("one.md", 900), ("two.md", 1200)]:
            Path(name).write_text(f"The deposit is {amount} euros.")
        command = ["ask", "What is the deposit?", "--docs", "one.md", "--docs", "two.md"]
        shown = CliRunner().invoke(main, command).stdout
        assert "The sources differ" in shown and "one.md)" in shown and "two.md)" in shown
