"""What code settles before any model is asked: whether the sources have a value at all."""

import pytest

from groundwire.verification.cutting import cut
from groundwire.verification.evidence import Evidence
from groundwire.verification.local.figures import compare_figures
from groundwire.verification.mentions import Sought


def lines_of(text, title=""):
    return Evidence([{"url": "", "title": title, "text": text}]).lines


def found(value, text, title=""):
    (assertion,) = cut(value, None, "What?")
    return [each.text for each in Sought.of(assertion).mentions(lines_of(text, title))]


@pytest.mark.parametrize(
    ("value", "text", "words"),
    [
        (1200000, "It has 1.2 million people.", "1.2 million"),
        ("1.2 million", "It has 1,200,000 people.", "1,200,000"),
        ("about 1.2 million", "It has 1,234,567 people.", "1,234,567"),
        (1200000, "It has 1 200 000 people.", "1 200 000"),
        (1200000, "It has 12,00,000 people.", "12,00,000"),
        (1234.5, "Total: 1.234,50 EUR", "1.234,50"),
        (5e9, "It cost $5bn.", "5bn"),
        (12, "Twelve men sat.", "Twelve"),
        (205, "There were two hundred and five.", "two hundred and five"),
        (3, "She came third.", "third"),
        (-40, "It fell to −40 degrees.", "−40"),
        (2012, "It was built in 2008-2012.", "2012"),
        (-1270, "Net income: (1,270)", "1,270"),
        (0.125, "The margin was 12.5%.", "12.5"),
        ("12.5 percent", "The margin was 12.5%.", "12.5%"),
        (48210000, "(in thousands)\nRevenue: 48,210", "48,210"),
        ({"revenue_millions": 48.21}, "Revenue was $48,210,000.", "48,210,000"),
        ({"term_months": 24}, "It lasts for two years.", "two"),
        ({"term_months": 18}, "It lasts for eighteen (18) months.", "eighteen"),
        ("1.84 km", "It is 1,840 metres long.", "1,840"),
        ("634 metres", "It is 634m tall.", "634m"),
        ("39.90 USD", "It cost $39.9.", "39.9"),
        ("2012-05-22", "It opened on 22 May 2012.", "22 May 2012"),
        ("2012-05-22", "It opened on May 22nd, 2012.", "May 22nd, 2012"),
        ("2012-05-22", "Made this 22nd day of May, 2012.", "22nd day of May, 2012"),
        ("2012-05-01", "Made the first day of May 2012.", "first day of May 2012"),
        ("2012-05-22", "Opened: 22.05.2012", "22.05.2012"),
        ("2012-05-22T00:00:00Z", "Opened: 5/22/12", "5/22/12"),
        ("2012-05-22T18:30:00Z", "On 22 May 2012 at 6.30 pm.", "22 May 2012 at 6.30 pm"),
        ("May 2012", "Opened: 2012-05-22", "2012-05-22"),
        ("Acme Corp.", "It is made by ACME Corporation.", "ACME Corporation"),
        ("United States", "It is made in the U.S. by hand.", "U.S"),
        ("NY", "It is in New York.", "New York"),
        ("2185550177", "Call 218-555-0177.", "218-555-0177"),
        ("PhD", "She has a Ph.D. in law.", "Ph.D"),
        ("2024-06-03", "Statement for 2024\nOn 3 June it was paid.", "3 June"),
        ("5 years", "Page 5\nIt ends after five years.", "five"),
        (
            "New Jersey",
            f"{'It is agreed that ' * 4}the law is that of New\nJersey.\n",
            "New Jersey",
        ),
        ("José", "Ask \u200fJose\u0301\u200e about it.", "José"),
    ],
)
def test_other_spellings_are_found(value, text, words):
    assert found(value, text)[:1] == [words]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (34, "It is 634 metres tall."),
        ("17A", "She has seat 17C."),
        ("Series A", "It raised a Series B."),
        ("1250 EUR", "It costs 12.50 EUR."),
        ("2023-06-03", "Statement for 2024\nRent was paid on 3 June."),
        (200, "It has 1,200 people."),
        (1.2, "It has 1.2 million people."),
        (1200000, "It has 1,234,567 people."),
        (40, "It fell to -40 degrees."),
        (634000000, "It is 634 m tall."),
        ("25 euros a day", "It costs 125 euros a day."),
        ("25 euros a day", "It costs $25 a day."),
        ("634 feet", "It is 634 metres tall."),
        ({"term_months": 2}, "It lasts for two (2) years."),
        ("2012-05-23", "It opened on 22 May 2012."),
        ("2012-05-01", "It opened in May 2012."),
        ("2012-09-06", "It opened on 9 June 2012."),
        ("INV-2219", "Invoice INV-2291"),
        ("Mark Lee", "It is run by Mark Roe and Ann Lee."),
        (40120000333300026, "Account 40120000333300027"),
        ("Iran", "It is made in Ireland."),
        (10**400, "It is 1e99 or " + "9" * 500),
    ],
)
def test_a_value_that_only_looks_alike_is_not(value, text):
    assert found(value, text) == []


def test_a_markdown_row_is_read_with_its_columns_and_cited_as_it_stands():
    text = "| Item | Price |\n|---|--:|\n| Drill. Red | 129 |\nThat is all."
    row = lines_of(text)[1]
    assert (row.text, text[row.start : row.end]) == (
        "Item: Drill. Red; Price: 129",
        "| Drill. Red | 129 |",
    )


def test_text_without_sentences_is_cut_to_size():
    assert max(len(line.text) for line in lines_of("word " * 2000 + "x" * 5000)) < 750


@pytest.mark.parametrize(
    ("statement", "respelt", "absent", "broken"),
    [
        ("It has two hundred and fifty-seven reviews.", "It has 257 reviews.", [], []),
        ("It has more than 250 reviews.", "It has 257 reviews.", [], []),
        ("It has more than 257 reviews.", None, [], ["more than 257"]),
        ("It opened before 2012-05-01.", None, [], ["before 2012-05-01"]),
        ("It has 275 reviews.", None, ["275"], []),
    ],
)
def test_a_statements_figures_are_compared_by_code(statement, respelt, absent, broken):
    compared = compare_figures(statement, lines_of("It got 257 reviews by 22 May 2012."), "")
    assert (compared.statement, compared.absent, compared.broken) == (
        respelt or statement,
        absent,
        broken,
    )
