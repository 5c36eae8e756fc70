from datetime import date

import pytest

from groundwire.language.conventions import conventions_of
from groundwire.language.dates import dates_in
from groundwire.language.definitions import definitions_in
from groundwire.language.identify import OTHER, language_of
from groundwire.language.numbers import numbers_in
from groundwire.language.sentences import sentences_of
from groundwire.language.units import measure_asked, measure_under


def last_figure(text):
    return numbers_in(text, conventions_of(text))[-1]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("Cooking takes 40 minutes.", "duration", 40),
        ("It has been so for years 12 times.", "number", 12),
        ("It made a loss of $(1,240) that year.", "money", -1240),
        ("Net income (loss): (97)", "number", -97),
        ("(12.5)%", "percentage", -12.5),
        ("Balance 1,240.00-", "number", -1240),
        ("The total due is 2 418,60 EUR", "money", 2418.6),
        ("The total due is 2\u202f418,60 EUR", "money", 2418.6),
        ("Parts cost 1.150,50 EUR. The total due is 2.400 EUR.", "money", 2400),
        ("Der Preis ist 1.200 Euro.", "money", 1200),
        ("1.200,- €", "money", 1200),
        ("The monthly rent is 1,200 euros.", "money", 1200),
        ("CHF 1'234.50", "money", 1234.5),
        ("Rs. 2 crore 50 lakh", "money", 25e6),
        ("Umsatz 2021: 1,2 Millionen Euro", "money", 1.2e6),
        ("Die Schulden sind 2 Billionen Euro.", "money", 2e12),
        ("TEUR 40", "money", 40e3),
        ("1,5 milliard d'euros", "money", 1.5e9),
        ("3 mil millones de euros", "money", 3e9),
        ("营业收入1亿2500万元", "money", 125e6),
        ("人民币壹万贰仟元整", "money", 12e3),
        ("It was 4.35 million.", "number", 4350000),
        ("Laufzeit: zwölf Monate", "duration", 12),
        ("Give a fortnight's notice.", "duration", 14),
        ("It opened in 2024.", "year", 2024),
        ("See page 7", "reference", 7),
    ],
)
def test_a_figure_has_one_meaning(text, kind, value):
    figure = last_figure(text)
    assert (figure.kind, figure.values) == (kind, (value,))


def test_brackets_in_a_sentence_are_an_aside():
    assert last_figure("It got 40 of the votes (12.5%) in all.").value == 12.5


def test_a_spelling_that_nothing_settles_is_not_converted():
    assert last_figure("The total due is 2.400 EUR.").converted(measure_asked("total")) is None


@pytest.mark.parametrize(
    ("text", "name", "description", "value"),
    [
        ("$412.5 million", "revenue musd", "", 412.5),
        ("$412,500,000", "revenue", "In thousands of dollars", 412500),
        ("two years", "term months", "", 24),
        ("24 months", "length", "Length of the lease, e.g. 12", 24),
        ("1,840 m", "length km", "", 1.84),
        ("105%", "amount usd", "", None),
        ("€40", "price usd", "", None),
    ],
)
def test_code_converts_to_what_a_field_asks_for(text, name, description, value):
    assert last_figure(text).converted(measure_asked(name, description)) == value


MILLIONS = "In millions of dollars, except per share amounts"
SHARES = "(In millions, except number of shares, which are in thousands, and per-share amounts)"


@pytest.mark.parametrize(
    ("cell", "headers", "note", "value"),
    [
        ("4,310", ["Revenue", "2024"], MILLIONS, 4310e6),
        ("(0.42)", ["Earnings per share", "Basic", "2024"], MILLIONS, -0.42),
        ("12%", ["Margin"], MILLIONS, 12),
        ("2019", ["Revenue"], MILLIONS, 2019e6),
        ("15,004", ["Shares used in computing earnings per share"], SHARES, 15004e3),
        ("15,004", ["Net sales"], SHARES, 15004e6),
        ("31", ["Cash", "2019 $'000"], MILLIONS, 31e3),
        ("31", ["Umsatz"], "in Mio. EUR", 31e6),
        ("31", ["收入"], "单位：万元", 31e4),
        ("31", ["Staff"], "Thousands of people work here.", 31),
    ],
)
def test_headers_and_notes_give_a_cell_its_scale(cell, headers, note, value):
    (figure,) = numbers_in(cell, given=measure_under(headers, [note]))
    assert figure.value == value


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Vertragsbeginn: 7. Mai 2014", date(2014, 5, 7)),
        ("Fait à Lyon, le 1er février 2015", date(2015, 2, 1)),
        ("Ingangsdatum: 12 maart 2016", date(2016, 3, 12)),
        ("Fecha: 9 de enero de 2017", date(2017, 1, 9)),
        ("二〇一八年六月二十一日", date(2018, 6, 21)),
        ("05-Mar-18", date(2018, 3, 5)),
        ("Sent 03/04/2024, due 25/04/2024", date(2024, 4, 3)),
        ("Sent 03/04/2024, due 04/25/2024", date(2024, 3, 4)),
        ("Sent 03.04.2024, due 04.25.2024", date(2024, 3, 4)),
        ("Elle est datée du 03/04/2024 et payée.", date(2024, 4, 3)),
        ("Sent 03/04/2024", None),
        ("Sent 03/04/2024, due 04/25/2024 or 26/04/2024", None),
    ],
)
def test_the_first_date_is_read_in_the_order_that_its_document_shows(text, day):
    assert dates_in(text, conventions_of(text))[0].value == day


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Revenue; 2024: 1,200", None),
        ("Tokyo population", None),
        ("Rio de Janeiro and La Paz are cities.", "en"),
        ("The Tokyo Skytree (東京スカイツリー) is a tower in Sumida.", "en"),
        ("Wer schrieb The Lord of the Rings?", "de"),
        ("La tour est haute de 634 mètres.", "fr"),
        ("La torre mide 634 metros y está en Tokio.", "es"),
        ("东京晴空塔高634米。", "zh"),
        ("東京スカイツリーの高さは634メートルです。", OTHER),
        ("Kto jest premierem Polski?", OTHER),
    ],
)
def test_a_language_is_told_or_left_open(text, language):
    assert language_of(text) == language


def test_an_abbreviation_or_an_ordinal_ends_no_sentence():
    sentences = ["Er beginnt am 7. Mai 2014.", "Er kostet 12,6 Mio. EUR."]
    assert sentences_of(" ".join(sentences)) == sentences


def test_a_defined_term_leads_to_its_sentence():
    sentences = ['Orvane Ltd (the "Borrower") pays.', "“Maturity Date” means 5 June 2031."]
    text = " ".join([*sentences, 'It said "No" to that.'])
    found = {term: text[start:end] for term, (start, end) in definitions_in(text).items()}
    assert found == dict(zip(["Borrower", "Maturity Date"], sentences, strict=True))
