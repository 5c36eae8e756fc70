from datetime import date

import pytest

from groundwire.language.periods import periods_in, time_asked

TODAY = date(2031, 3, 14)


@pytest.mark.parametrize(
    ("question", "kind", "period"),
    [
        ("What is today's euro rate?", "now", None),
        ("Who is the current chief of the class of 2019?", "now", None),
        ("How many have been sold since 2019?", "now", None),
        ("Wie ist der aktuelle Kurs?", "now", None),
        ("Who leads Orvane?", "unsaid", None),
        ("Wer ist hier der Chef?", "unsaid", None),
        ("What does the A2000 cost, at $1999 a piece?", "unsaid", None),
        ("Who was the first chief of Orvane?", "past", None),
        ("What was the rate in 2022?", "stated", "2022-01-01 2022-12-31"),
        ("What was the rate on 5 May 2022?", "stated", "2022-05-05 2022-05-05"),
        ("What were sales in Q3 2024?", "stated", "2024-07-01 2024-09-30"),
        ("Who led it in the 1990s?", "stated", "1990-01-01 1999-12-31"),
        ("Quel était le cours en février 2024 ?", "stated", "2024-02-01 2024-02-29"),
        ("What did it cost last month?", "stated", "2031-02-01 2031-02-28"),
        ("去年的收入是多少？", "stated", "2030-01-01 2030-12-31"),
    ],
)
def test_a_question_is_about_a_time(question, kind, period):
    asked = time_asked(question, TODAY)
    assert (asked.kind, asked.period and " ".join(map(str, asked.period))) == (kind, period)


def test_last_year_is_unknown_in_a_text_without_a_date():
    assert periods_in("It rose last year, on 5 May.") == []
