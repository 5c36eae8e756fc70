"""Questions with no key that need no chat model."""

from langchain_core.documents import Document

from groundwire import ask
from tests.standins.search import Tavily, page


def test_an_early_year_is_a_year():
    docs = [Document("Halvic was founded in 1898.")]
    assert ask("In which year was Halvic founded?", int, docs=docs).output == 1898


def test_a_question_of_two_parts_is_searched_unsplit():
    with Tavily([page("The Orvane Tower opened in 1998.")]) as service:
        question = "How and when did the Orvane Tower open?"
        result = ask(question, str, search_url=service.url, cache="off")
    assert result.sources and "No sub-questions were searched" in result.warnings[0]
