import logging
from pathlib import Path

import bibtexparser
import pytest
from click.testing import CliRunner
from langchain_core.documents import Document

from groundwire import ask
from groundwire.cli import main
from groundwire.errors import SearchError
from groundwire.retrieval import open_search
from groundwire.retrieval.conclusions import conclusion_of
from groundwire.retrieval.papers import PER_PAGE, plain
from groundwire.retrieval.protocol import Brief
from groundwire.schemas.settings import Settings
from tests.standins.papers import EuropePmc, OpenAlex, Paper
from tests.standins.server import Response
from tests.standins.world import answer, verdicts

QUESTION = "How many hours of sleep* do millers need?"
FINDING = "Millers need 9 hours of sleep."
SLEEP = Paper("Sleep in millers", FINDING)
FALSE = Paper("Millers need 2 hours of sleep", "Millers need 2 hours.", "10.5555/2", retracted=True)


@pytest.fixture(params=[OpenAlex, EuropePmc])
def serving(request):
    return request.param


async def find(service, query=QUESTION, recent=False, **settings):
    search = open_search(Settings(**service.settings | {"read_pages": False} | settings))
    return await search.search(query, "days", Brief(recent=recent))


def test_a_papers_reference_is_the_services_own_also_from_the_cache(serving, world, topics):
    with serving([FALSE, SLEEP]) as service:
        settings = world.settings(**service.settings, cache="cache.db", embedder=topics)
        for route in ("search", "cache"):
            world.say(answer(9, FINDING))
            result = ask(QUESTION, int, **settings)
            [source] = result.sources
            assert (result.route, source.url) == (route, "https://doi.org/10.5555/1")
            assert (
                str(source.work) == "Ada Lorne and Zoë Voigt, 2019, Journal of Mills, doi:10.5555/1"
            )
            assert result.citations[0].published.date().isoformat() == SLEEP.day
            assert "2 hours" not in world.calls()[-1].prompt
            assert any("retracted" in each and FALSE.title in each for each in result.warnings)


def test_a_retracted_paper_alone_is_no_evidence(serving, world):
    with serving([FALSE]) as service:
        result = ask(QUESTION, int, **world.settings(**service.settings))
    assert (result.reason, world.calls()) == ("nothing_found", [])
    assert "10.5555/2" in result.warnings[0]


async def test_any_of_the_words_will_do_only_if_no_paper_has_them_all(serving):
    papers = [SLEEP._replace(doi=f"10.5555/{n}", abstract=f"{FINDING} {n}") for n in range(3)]
    with serving(papers) as service:
        assert len(await find(service)) == 3 and len(service.requests) == 1
        assert len(await find(service, 'Do TITLE:"bakers" NOT sleep?')) == 3
        assert " OR " in str(service.requests[-1]) and "NOT" not in str(service.requests[-1])
        assert await find(service, "What of quarks?") == await find(service, "Is it?") == []


async def test_the_next_page_is_read_where_records_have_no_abstract(serving):
    bare = [Paper("Sleep sleep", None, f"10.5555/b{n}") for n in range(PER_PAGE)]
    with serving([*bare, SLEEP._replace(doi=None, venue=None)]) as service:
        [found] = await find(service, "sleep")
    assert found["text"] == FINDING and found["url"].endswith(str(PER_PAGE))
    assert len(service.requests) == 2


async def test_only_a_search_for_recent_papers_leaves_out_old_ones(serving, clock):
    with serving(
        [SLEEP, Paper("Sleep", "Millers sleep.", "10.5555/3", day="2031-01-01")]
    ) as service:
        assert [len(await find(service, "sleep", recent)) for recent in (False, True)] == [2, 1]


async def test_a_passing_fault_is_tried_again_and_a_lasting_one_is_an_error(serving):
    with serving([SLEEP], [Response(b"", 503), Response({"version": "6.9"})]) as service:
        assert len(await find(service, "sleep")) == 1
        service.faults = [Response({"message": "No such field", "errMsg": "No such field"}, 400)]
        with pytest.raises(SearchError, match="No such field"):
            await find(service)


async def test_a_spent_allowance_is_not_tried_again_and_the_key_stays_secret(caplog):
    headers = {"X-RateLimit-Remaining-USD": "0", "X-RateLimit-Reset": "7200"}
    spent = Response({"error": "Rate limit", "message": "k-secret is spent"}, 429, headers=headers)
    with OpenAlex([SLEEP], [spent]) as service, caplog.at_level(logging.INFO):
        with pytest.raises(SearchError, match="OPENALEX_API_KEY") as raised:
            await find(service, openalex_api_key="k-secret")
        assert [each["Authorization"] for each in service.headers] == ["Bearer k-secret"]
    assert "k-secret" not in f"{raised.value} {caplog.text}"


async def test_an_open_paper_is_read_whole_with_its_tables_and_without_its_references():
    body = (
        "<sec><title>Results</title><p>At night they sleep 6 hours<sup><xref>12</xref></sup>.</p>"
        "<table-wrap><table><tr><th>Shift</th><th>Sleep</th></tr><tr><td>Day</td><td>8</td></tr>"
        "</table></table-wrap><ref-list><ref>Millers never sleep.</ref></ref-list></sec>"
    )
    with EuropePmc([SLEEP._replace(full_text=body)]) as service:
        found = await find(service, read_pages=True)
    texts = [each["text"] for each in found]
    assert {FINDING, "At night they sleep 6 hours^12.", "Shift\tSleep\nDay\t8"} <= set(texts)
    assert "never" not in str(texts) and {each["work"]["doi"] for each in found} == {SLEEP.doi}


async def test_an_open_copy_that_cannot_be_read_leaves_the_abstract(warnings):
    with OpenAlex([SLEEP._replace(full_text="https://papers.example/a.pdf")]) as service:
        assert [each["text"] for each in await find(service, read_pages=True)] == [FINDING]
    assert "Only an excerpt" in warnings[0]


def test_an_abstracts_tags_go_and_its_comparisons_stay():
    marked = "<h4>Results</h4>In 10<sup>6</sup> <i>E. coli</i>, p<0.05 and a<b or n>30 &amp; more."
    assert plain(marked) == "Results: In 10^6 E. coli, p<0.05 and a<b or n>30 & more."


def test_bibtex_has_the_cited_papers_with_their_words_as_text(world, monkeypatch):
    title = r"Sleep & 5% of {millers_1} \input{x}}"
    cited = SLEEP._replace(
        title=title, authors=("Zoë Voigt", "Mills and Bakers Group"), doi="10.5/a_{b"
    )
    for name, value in world.settings().items():
        monkeypatch.setenv(f"GROUNDWIRE_{name.upper()}", str(value))
    command = ["ask", QUESTION, "--field", "hours:int", "--search", "openalex", "--bibtex", "a.bib"]
    with OpenAlex([cited, Paper("Sleep", "Bakers sleep.", "10.5555/3")]) as service:
        for _ in range(2):
            world.say(answer({"hours": 9}, FINDING))
            assert CliRunner().invoke(main, [*command, "--search-url", service.url]).exit_code == 0
    library = bibtexparser.parse_file("a.bib")
    [entry] = library.entries
    assert not library.failed_blocks and entry.key == "voigt2019sleep"
    assert entry["author"] == "Zoë Voigt and {Mills and Bakers Group}"
    assert entry["title"].startswith(
        r"{Sleep \& 5\% of \textbraceleft{}millers\_1\textbraceright{}"
    )
    assert r"\input" not in entry["title"] and entry["doi"] == "10.5/a_%7Bb"

    Path("a.bib").write_text("@misc{mine,}")
    assert "Name a new file" in CliRunner().invoke(main, command).output
    assert Path("a.bib").read_text() == "@misc{mine,}"


@pytest.mark.parametrize(
    ("question", "hours"), [(QUESTION, 9), ("How many hours do millers sleep today?", None)]
)
def test_a_finding_ages_only_for_a_question_about_now(world, question, hours):
    world.replies["judge"] = lambda call: {"retrieve": True, "freshness": "days"}
    world.replies |= {"answer": lambda call: answer(9, FINDING), "verify": verdicts()}
    with EuropePmc([SLEEP]) as service:
        settings = world.settings(**service.settings, retrieve="auto", verifier="model")
        assert ask(question, int, **settings).output == hours


@pytest.mark.parametrize(
    "abstract",
    [
        "Aim: To test naps. Conclusions: Naps help. Funding: The Guild.",
        "We tested naps. CONCLUSION Naps help. Trial registration: NCT01.",
        "Naps help. © 2019 The Guild.",
    ],
)
def test_a_conclusion_ends_before_the_afterwords(abstract):
    assert conclusion_of(abstract) == "Naps help."


class TestAYesOrNoQuestionWithNoKey:
    ASKED = "Does a midday nap reduce accidents among millers?"
    CONCLUSION = "A short nap did not make mill work safer."
    NAPS = Paper(
        "Napping and safety in mills",
        "Aim: To learn whether a midday nap reduces accidents among millers.\n\n"
        "Methods: Accidents among 412 millers with and without a midday nap were recorded.\n\n"
        "Results: Millers with a midday nap had 4% fewer accidents (p=0.6).\n\n"
        f"Conclusions: {CONCLUSION}",
        "10.5555/naps",
    )
    DUST = Paper("Flour dust", "Flour dust causes asthma among millers.", "10.5555/dust")

    def test_it_gets_the_papers_conclusion_and_no_verdict(self, serving):
        with serving([self.DUST, self.NAPS]) as service:
            result = ask(self.ASKED, **service.settings, cache="off")
        assert [each.quote for each in result.citations][-1].endswith(self.CONCLUSION)
        assert len(result.claims) == 1 and "not a yes or a no" in result.warnings[0]
        assert "10.5555/naps" in result.bibtex() and "dust" not in result.bibtex()

    def test_a_paper_on_something_else_is_not_quoted(self):
        with EuropePmc([self.DUST]) as service:
            result = ask(self.ASKED, **service.settings, cache="off")
        assert result.sources and (result.status, result.citations) == ("no_evidence", [])

    def test_a_document_is_quoted_only_where_it_speaks_to_the_point(self):
        rule = "Tenants may not keep dogs in the building."
        docs = Document(f"The building has four floors. {rule} Rent is due monthly.")
        assert ask("May tenants keep dogs in the building?", docs=docs).citations[0].quote == rule
        assert ask("Does the building have a swimming pool?", docs=docs).citations == []
