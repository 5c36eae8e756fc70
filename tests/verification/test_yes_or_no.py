import pytest

from groundwire.verification.wording import SECOND_QUESTION, is_open_question, is_yes_or_no


@pytest.mark.parametrize(
    "question",
    [
        "Do those who smoke sleep less?",
        "Naps in mills: a cure for accidents?",
        "Short naps are enough to prevent accidents?",
    ],
)
def test_a_yes_or_no_question_is_not_open(question):
    assert is_yes_or_no(question) and not is_open_question(question)


@pytest.mark.parametrize(
    "question",
    [
        "Can you tell me who smokes?",
        "Is it known who founded Orvane?",
        "population of Lindau?",
        "Summarize the lease?",
    ],
)
def test_a_request_or_a_few_key_words_are_none(question):
    assert not is_yes_or_no(question)


def test_a_second_question_follows_a_first():
    assert SECOND_QUESTION.search("Is it open, and when did it open?")
    assert SECOND_QUESTION.search("Who built it, and when?")
    assert not SECOND_QUESTION.search("It was a merger between Orvane and what firm?")
