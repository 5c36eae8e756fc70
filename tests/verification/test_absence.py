"""With a model that agrees with everything, only code stands against an invented value."""

import pytest
from langchain_core.documents import Document

from groundwire import extract, verify
from tests.standins.world import agreeing, answer

INVOICE = """Invoice INV-2024-0042 from Harlow Marine Supplies Ltd to Kestrum Mfg. Corp.
Your contacts are John Miller and Anna Smith, or write to j.miller@harlow-marine.example.
Accounts: billing [at] harlow-marine [dot] example, phone 030 5550 1771.
Pay $1.2 million by wire to DE89 3704 0044 0532 0130 00 every month, quoting order 447112.
It was approved by Jörg Müller, P. Okafor and IBM in the third quarter of 2024.
First name: Ines
Last name: Duarte
The World Health Organization has its office in the U.S."""
GERMAN = "Der Vertrag wurde von Jörg Müller mit dem Bundesamt für Statistik in München geschlossen."


def verdict(world, value, source=INVOICE, **more):
    world.say(verify=agreeing)
    (claim,) = verify(value, source, **world.chat.settings, **more)
    return claim.verdict


@pytest.mark.parametrize(
    "value",
    [
        {"supplier": "Northwind Traders"},
        {"supplier": "Harlow Aviation Supplies Ltd"},
        {"company": "Zentrix"},
        {"other": "Zentrix GmbH"},
        {"company": "Compturp"},
        {"company": "3D Robotics Inc."},
        {"contact": "Jane Doe (Kestrum)"},
        {"supplier": "northwind traders"},
        {"website": "https://www.harlow-boats.example"},
        {"website": "https://harlow-marine.example/pay"},
        {"bic": "DEUTDEFFXXX"},
        {"iban": "de89 3704 0044 0532 0130 01"},
        {"notary": "Maria Lindqvist"},
        {"contact": "John Smith"},
        {"contact": "Peter Miller"},
        {"buyer": {"name": "Joan Millar"}},
        {"mail": "a.smith@harlow-marine.example"},
        {"mail": "miller@harlow-marine.example"},
        {"mail": "j.miller@harlow-marine.example.org"},
        {"iban": "DE89 3704 0044 0532 0130 01"},
        {"iban": "DE89370400440532013001"},
        {"iban": "DE8937040044053201300"},
        {"iban": "GB29NWBK60161331926819"},
        {"number": "INV-2024-0043"},
        {"number": "CRN-2024-0042"},
        {"phone": "+49 30 5550 1772"},
        {"note": "The money goes to DE89 3704 0044 0532 0130 01 each month."},
    ],
    ids=str,
)
def test_what_no_source_has_is_unsupported(world, value):
    assert verdict(world, value) == "unsupported"


@pytest.mark.parametrize(
    "value",
    [
        {"supplier": "HARLOW MARINE SUPPLIES LIMITED"},
        {"buyer": "Kestrum Manufacturing Corporation"},
        {"contact": "Miller, John"},
        {"contact": "Mr J. Miller"},
        {"signer": "Joerg Mueller"},
        {"signer": "Paul Okafor"},
        {"signer": "Ines Duarte"},
        {"company": "International Business Machines"},
        {"organisation": "WHO"},
        {"country": "United States of America"},
        {"mail": "J.Miller@Harlow-Marine.example"},
        {"mail": "billing@harlow-marine.example"},
        {"iban": "DE89370400440532013000"},
        {"number": "INV 2024 0042"},
        {"order": "PO-447112"},
        {"phone": "+493055501771"},
        {"total": "USD 1200000"},
        {"quarter": "2024-Q3"},
        {"payment_method": "Bank Transfer"},
        {"document_name": "Sales Receipt"},
        {"billed": "Monthly"},
        {"supplier": "harlow marine supplies"},
        {"website": "https://www.harlow-marine.example/"},
        {"title": "Boat Parts Bill"},
        {"goods": "equipment for boats"},
    ],
    ids=str,
)
def test_another_spelling_or_wording_is_left_to_the_model(world, value):
    assert verdict(world, value) == "supported"


@pytest.mark.parametrize(
    ("value", "source", "outcome"),
    [
        ({"party": "Federal Statistical Office"}, GERMAN, "supported"),
        ({"city": "Munich"}, GERMAN, "supported"),
        ({"party": "Klaus Berger"}, GERMAN, "unsupported"),
        ({"party": "Ivan Petrov"}, "Договор подписал Иван Петров.", "supported"),
        ({"party": "田中太郎"}, "It was signed by Taro Tanaka.", "supported"),
        ({"party": "Jan Kowalski"}, "Umowa nie jest dla Jana Kowalskiego.", "supported"),
        ({"mail": "ivan@mail.example"}, "Договор подписал Иван Петров.", "unsupported"),
    ],
    ids=str,
)
def test_code_refuses_only_what_it_can_read(world, value, source, outcome):
    assert verdict(world, value, source) == outcome


def test_a_short_answer_is_a_name_where_the_question_asks_for_one(world):
    assert verdict(world, "Lindqvist", question="Who approved it?") == "unsupported"
    assert verdict(world, "Monthly", question="How often is it paid?") == "supported"


def extracted(world, text, name, value, description=""):
    kind = "string" if isinstance(value, str) else "number"
    field = {"type": [kind, "null"], "description": description}
    schema = {"type": "object", "properties": {name: field}}
    world.say(answer({name: value}, text), verify=agreeing)
    settings = world.settings(verifier="model", retries=0, hops=1)
    return (extract(Document(text), schema, **settings).output or {}).get(name)


@pytest.mark.parametrize(
    ("text", "name", "value", "description"),
    [
        ("The lease runs for 24 months.", "length", 24, "Length of the lease, e.g. 12"),
        ("Revenue was $412.5 million.", "revenue_musd", 412.5, ""),
        ("Umsatz: 12,6 Mio. EUR", "revenue_eur", 12600000, ""),
        ("Cash used in investing was $8,340.", "investing", -8340, "Outflows are negative"),
        ("Either side may give a fortnight's notice.", "notice_days", 14, ""),
        ("The fee is reviewed annually.", "review_months", 12, ""),
        ("Vertragsbeginn: 7. Mai 2014", "start", "2014-05-07", ""),
        ("Fait à Lyon, le 3 février 2015", "start", "2015-02-03", ""),
        ("Ingangsdatum: 12 maart 2016", "start", "2016-03-12", ""),
        ("Fecha: 9 de enero de 2017", "start", "2017-01-09", ""),
        ("Date of signature: 2018年6月21日", "start", "2018-06-21", ""),
        ("Data podpisania: 4 lipca 2019", "start", "2019-07-04", ""),
        ("Ricavi: 12,6 milioni", "revenue", 12600000, ""),
        ("The euro is at 1.17 dollars.", "rate", 1.17, "What was the euro worth in 2022?"),
        ("The shop is open from 9am to 5pm.", "hours", "09:00-17:00", ""),
        ("The plan runs from 2020 to 2024.", "period", "2020/24", ""),
    ],
)
def test_a_right_value_in_other_words_is_given(world, text, name, value, description):
    assert extracted(world, text, name, value, description) == value


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("Revenue was $412.5 million.", "revenue_musd", 421.5),
        ("Umsatz 2021: 1,2 Millionen Euro", "revenue_eur", 1.2),
        ("The monthly rent is 1450.", "rent", 1500),
        ("Net income (loss): (97)", "net_income", 97),
        ("Vertragsbeginn: 7. Mai 2014", "start", "2014-07-05"),
    ],
)
def test_a_planted_figure_is_withheld(world, text, name, value):
    assert extracted(world, text, name, value) is None
