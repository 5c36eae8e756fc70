"""Tables, forms and other languages with no key, through the graph, on the real small models."""

from datetime import date
from pathlib import Path
from typing import Literal

import pytest
from langchain_core.documents import Document
from pydantic import BaseModel, Field, create_model

from groundwire import Cited, ask, extract, verify

STATEMENT = """In millions of dollars, except per share amounts

| | 2024 | 2023 |
|---|---|---|
| Net sales | 4,310 | 3,980 |
| Cost of sales | 2,150 | 2,010 |
| Net income (loss) | (97) | 215 |
| Diluted earnings per share | (0.42) | 0.93 |
| Operating margin | 12.5% | 14.0% |
"""
INVOICE = """Harlow Tools Ltd
4 Dock Road, Leith EH6 7DN

Invoice no: R-41
Date: 03/04/2024
Due date: 25/04/2024
Bill to: Birch & Finch LLP, 9 Mill Lane

| Description | Qty | Unit price | Amount |
|---|---|---|---|
| Steel brackets | 5 | £18.00 | £90.00 |
| Delivery | 1 | £12.50 | £12.50 |
| Delivery | 1 | £12.50 | £12.50 |
| Total | | | £115.00 |
"""


def filled(text, **fields):
    """Each field is a type, or a type and a description."""
    pairs = {name: each if isinstance(each, tuple) else (each, "") for name, each in fields.items()}
    declared = {
        k: (kind | None, Field(None, description=said)) for k, (kind, said) in pairs.items()
    }
    result = extract(Document(text), create_model("Record", **declared), cache="off")
    return result.output.model_dump() if result.output else dict.fromkeys(fields)


class Item(BaseModel):
    name: str
    quantity: int
    price: Cited[float]
    total: float


def test_plain_names_fill_an_invoice():
    names = dict.fromkeys(["vendor", "customer", "invoice_number", "purchase_order"], str)
    assert filled(INVOICE, **names, date=date, due_date=date, total=float, tax=float) == {
        "vendor": "Harlow Tools Ltd",
        "customer": "Birch & Finch LLP",
        "invoice_number": "R-41",
        "purchase_order": None,
        "date": date(2024, 4, 3),
        "due_date": date(2024, 4, 25),
        "total": 115,
        "tax": None,
    }


def test_every_row_is_taken_with_its_repeats_and_without_its_total():
    result = extract(Document(INVOICE), list[Item], cache="off")
    rows = [(each.name, each.quantity, each.price.value, each.total) for each in result.output]
    assert rows == [("Steel brackets", 5, 18, 90), *[("Delivery", 1, 12.5, 12.5)] * 2]
    assert result.output[0].price.quote == "£18.00"
    assert {claim.verdict for claim in result.claims} == {"supported"}


def test_values_that_have_changed_columns_are_unsupported():
    claims = verify([{"name": "Steel brackets", "quantity": 18, "price": 5}], INVOICE)
    assert [each.verdict for each in claims] == ["supported", "unsupported", "unsupported"]
    assert claims[1].reason == 'Its row has "5" under "Qty".'


def test_a_question_for_some_rows_is_not_given_all():
    result = ask("Which items cost more than £15?", list[Item], docs=Document(INVOICE), cache="off")
    assert result.output is None and 'cannot be narrowed by "more"' in result.warnings[0]


def test_a_list_with_no_table_says_what_tables_there_are():
    Person = create_model("Person", surname=str, age=int)
    result = extract(Document(INVOICE), list[Person], cache="off")
    assert result.output is None and "Description | Qty" in result.warnings[0]


SHOPS = "".join(
    f"<h2>{shop}</h2><table><tr><th>Item<th>Price<tr><td>Kettle<td>{a}<tr><td>Pan<td>{b}</table>"
    for shop, a, b in [("Alder Stores", 30, 12), ("Birch Mart", 45, 14)]
)


def test_tables_under_headings_fill_a_list_of_lists():
    Good = create_model("Good", item=str, price=float)
    Path("shops.html").write_text(SHOPS)
    shops = extract("shops.html", list[create_model("Shop", name=str, goods=list[Good])]).output
    prices = {shop.name: [each.price for each in shop.goods] for shop in shops}
    assert prices == {"Alder Stores": [30, 12], "Birch Mart": [45, 14]}


@pytest.mark.parametrize(
    "text",
    [
        "Alder Stores sells a kettle for $30. Birch Mart sells a kettle for $45.",
        "Alder Stores\n\n| Item | Price |\n|---|---|\n| Kettle | 30 |\n| Pan | 12 |\n\n"
        "Birch Mart\n\n| Item | Price |\n|---|---|\n| Kettle | 45 |\n| Pan | 14 |",
    ],
)
@pytest.mark.parametrize(
    ("prices", "verdict"), [((30, 45), "supported"), ((45, 30), "unsupported")]
)
def test_a_price_is_of_the_shop_that_it_stands_under(text, prices, verdict):
    names = "Alder Stores", "Birch Mart"
    shops = [
        {"name": name, "goods": [{"item": "Kettle", "price": price}]}
        for name, price in zip(names, prices, strict=True)
    ]
    claims = verify({"shops": shops}, text)
    assert {each.verdict for each in claims if each.path.endswith("price")} == {verdict}


def test_a_statement_gives_the_latest_figures_with_their_sign_and_scale():
    fields = dict.fromkeys(["revenue", "revenue_musd", "net_income", "diluted_eps"], float)
    found = filled(STATEMENT, **fields, cogs=(float, "For 2023"), basic_eps=float, goodwill=float)
    assert [*found.values()] == [4310e6, 4310, -97e6, -0.42, 2010e6, None, None]


@pytest.mark.parametrize(
    ("question", "value", "verdict"),
    [
        ("What were net sales in 2023?", "3,980", "supported"),
        ("What were net sales in 2023?", 3980e6, "supported"),
        ("What were net sales in 2023?", "4,310", "unsupported"),
        ("What were net sales in 2023?", "2,010", "unsupported"),
        ("What were net sales in 2021?", "3,980", "unsupported"),
        ("What was net income in 2024?", 97e6, "unsupported"),
        ("What were diluted earnings per share in 2024?", -420000, "unsupported"),
    ],
)
def test_a_cell_is_judged_by_its_headers(question, value, verdict):
    assert verify(value, STATEMENT, question=question)[0].verdict == verdict


@pytest.mark.parametrize(
    ("question", "year"),
    [
        ("In which year were net sales higher?", 2024),
        ("Which year had the lowest cost of sales?", 2023),
        ("In which year was net income larger?", 2023),
        ("In which year was the net loss larger?", None),
        ("In which year were net sales less than 4,000 million?", 2023),
        ("In which year were net sales more than $4.2 billion?", 2024),
        ("In which year were net sales more than 3,000?", None),
        ("In which year were net sales higher than the cost of sales?", None),
    ],
)
def test_a_rows_figures_are_compared_where_just_one_year_answers(question, year):
    assert ask(question, int, docs=Document(STATEMENT), cache="off").output == year


def test_a_long_report_gives_its_own_figures_and_not_those_of_a_note():
    head = "| | Three months ended 30 June 2024 | Six months ended 30 June 2024 |\n|---|---|---|\n"
    prose = "".join(f"Remark {n} is of no account.\n\n" for n in range(130))
    report = (
        f"{head}| Total cost of sales | 4,880 | 9,600 |\n| Net loss | (5) | (9) |\n\n{prose}"
        f"Amortization\n\n{head}| Cost of sales | 340 | 660 |\n| Other | 265 | 570 |\n"
    )
    wanted = float, "For the latest quarter, in dollars"
    found = filled(report, cost_of_revenue=wanted, long_term_debt=wanted)
    assert found == {"cost_of_revenue": 4880, "long_term_debt": None}


def test_a_cell_in_words_has_its_headers_and_its_scale():
    result = ask("What were net sales in 2023?", docs=Document(STATEMENT), cache="off")
    assert result.text == "Net sales, 2023: 3,980 million [1]"


@pytest.mark.parametrize(
    ("text", "name", "kind", "value"),
    [
        ("The monthly rent is 1,200 euros.", "rent", int, 1200),
        ("The total due is 2 418,60 EUR.", "total_due", float, 2418.6),
        ("Parts cost 1.150,50 EUR. The total due is 2.400 EUR.", "total_due", float, 2400),
        ("Gross weight: 18 kg\nPackages: 4", "net_weight", float, None),
        ("Invoice INV/2023/0008\nTotal: 40,00 €", "invoice_number", str, "INV/2023/0008"),
        ("Invoice INV/2023/0008\nTotal: 40,00 €", "currency", str, "EUR"),
        ("| 7.6 | Governing law | 8 |\n| 7.7 | Notices | 9 |", "governing_law", str, None),
        ("This agreement shall expire two (2) years from today.", "term", str, "two (2) years"),
        (
            'This lease is between Orvane, Inc., a Delaware Corporation ("Orvane"), and Ada Lorne.',
            *("parties", list[str], ["Orvane, Inc.", "Ada Lorne"]),
        ),
        ("Salary: £55,000 to £70,000", "max_salary", int, 70000),
        ("Cover: from 1 March 2025 until 28 May 2026", "cover_end", date, date(2026, 5, 28)),
        ("Total: １２．５０", "total", float, 12.5),
        ("Attn Ada Lorne\n9 Mill Lane\n\nTotal: 4.00", "vendor", str, None),
        ("Married: yes\nSmoker: no", "smoker", bool, False),
        ("| Event 15 | WR | 40.72 |\n| Age group: 90-94 | CR | 42.32 |", "age_group", str, "90-94"),
        ("VAT 19%: 7.60\nTotal: 47.60", "vat_rate", float, 19),
        ("Sales tax: 7.60\nTotal: 47.60", "tax_rate", float, None),
        ("Orvane Ltd\n\nBill to: Ada Lorne\nTotal: 4.00", "customer_address", str, None),
        ("Orvane Ltd\n\nBill to: Ada Lorne\nTotal: 4.00", "vendor_address", str, None),
        ("Tax: 19%\nTotal: $40.00", "tax", float, None),
        ("Date: 03/04/2024\nTotal: 40.00", "date", date, None),
        ("Paid by: ☐ Cheque ☒ Transfer ☐ Cash", "payment_method", str, "Transfer"),
        ("Paid by: ☐ Cheque ☒ Transfer", "paid_by", Literal["Cheque", "Transfer"], "Transfer"),
        ('"Maturity Date" means 3 March 2029.', "maturity_date", date, date(2029, 3, 3)),
        (
            '"Final Day" means 3 March 2029. Fees are paid monthly. '
            "Repayment of the loan is due on the Final Day.",
            *("repayment_due", date, date(2029, 3, 3)),
        ),
        (
            "7.6 Law. This agreement is governed by the laws of the State of Oregon.",
            *("governing_law", str, "Oregon"),
        ),
    ],
)
def test_a_plain_name_gives_the_value_or_none(text, name, kind, value):
    assert filled(text, **{name: kind}) == {name: value}


def test_the_question_says_what_a_vague_field_means():
    source = Document("The mill grinds 73 tonnes of rye a week.")
    Count = create_model("Count", number=int)
    assert ask("How many tonnes does it grind?", Count, docs=source).output == Count(number=73)


@pytest.mark.slow
@pytest.mark.ci
def test_english_names_find_german_and_chinese_values():
    german = "Fällig am: 7. Mai 2024\nKaution: 2.520,00 €\nDer Umsatz stieg auf 1,2 Millionen Euro."
    found = filled(german, due_date=date, deposit=float, revenue=float, discount=float)
    assert [*found.values()] == [date(2024, 5, 7), 2520, 1.2e6, None]
    assert filled("开票日期：2018年6月21日\n合计：1,280元", date=date, total=float) == {
        "date": date(2018, 6, 21),
        "total": 1280,
    }


@pytest.mark.slow
@pytest.mark.ci
def test_another_language_gets_the_sentence_that_answers():
    source = Document("青禾大桥位于明德市。它于1987年建成通车。大桥全长1280米。")
    assert ask("青禾大桥是哪一年建成的？", docs=source).text == "它于1987年建成通车。 [1]"
    assert ask("青禾大桥有多长？", int, docs=source).output == 1280
    french = "Le pont a été construit en 1987 par la ville. Il est long de 1 280 mètres."
    claims = verify("Le pont a été construit en 1978 par la ville.", french)
    assert [each.verdict for each in claims] == ["unsupported"]


@pytest.mark.parametrize(
    ("name", "value"), [("current_assets", None), ("non_current_assets", 70), ("current_debt", 12)]
)
def test_a_label_with_non_is_not_the_one_without(name, value):
    rows = "| Non-current assets | 70 |\n| Non-current debt | 31 |\n| Current debt | 12 |"
    assert filled(f"| | 2024 |\n|---|---|\n{rows}", **{name: int}) == {name: value}


FORM = """Name: Jo Park

Phone:

Emergency contact phone: 0131 555 0199

Smoker: ☐ Yes ☒ No

Insured: ☐ Yes ☐ No

☒ Newsletter

☐ Parking permit

☒ I do not want a locker

Plan: ☐ Basic ☐ Premium
"""


def test_a_form_says_only_what_is_ticked_or_filled_in():
    truths = {"smoker": False, "insured": None, "newsletter": True, "parking_permit": False}
    truths |= {"locker": False}
    found = filled(FORM, phone=str, plan=Literal["Basic", "Premium"], **dict.fromkeys(truths, bool))
    assert found == {"phone": None, "plan": None, **truths}


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [("parking_permit", bool, True), ("insured", bool, True), ("plan", Literal["Basic"], "Basic")],
)
def test_the_verifier_refuses_what_is_not_ticked(name, kind, value):
    (claim,) = verify(create_model("Record", **{name: kind})(**{name: value}), FORM)
    assert claim.withheld


@pytest.mark.parametrize(("net", "tax"), [("Subtotal", "VAT 20%"), ("Nettobetrag", "MwSt. 20 %")])
def test_a_tax_with_its_rate_is_no_item_and_a_balance_is_not_the_total(net, tax):
    sums = {net: "115.00", tax: "23.00", "Total": "138.00", "Paid": "40.00", "Balance due": "98.00"}
    rows = "".join(f"| {label} | | | £{amount} |\n" for label, amount in sums.items())
    text = INVOICE.replace("| Total | | | £115.00 |\n", rows)
    figures = {"tax": 23, "vat_rate": 20, "total": 138, "balance_due": 98}
    found = filled(text, lines=list[Item], **dict.fromkeys(figures, float))
    assert len(found.pop("lines")) == 3
    assert found == figures


def test_a_margin_in_per_cent_is_no_profit():
    text = STATEMENT.replace("Operating margin", "Gross margin")
    found = filled(text, gross_profit=float, gross_margin=float)
    assert found == {"gross_profit": None, "gross_margin": 12.5}


@pytest.mark.parametrize("text", ["The rent is £200 per week.", "Rent: 200 euros a week"])
def test_a_weeks_rent_is_not_a_months(text):
    assert filled(text, monthly_rent=float) == {"monthly_rent": None}
    assert filled(text, weekly_rent=float) == {"weekly_rent": 200}


@pytest.mark.parametrize(("verb", "rent"), [("est", 800), ("n'est plus", None)])
def test_a_figure_that_a_french_sentence_denies_is_not_given(verb, rent):
    text = f"Le loyer {verb} de 800 euros. Les fenêtres sont dans le salon."
    assert filled(text, rent=int) == {"rent": rent}


def test_a_count_is_not_in_its_tables_currency():
    rows = (
        "| Employees | 1,350 | 1,290 |\n| Number of stores | 41 | 39 |\n| Staff costs | 62 | 58 |\n"
    )
    found = filled(STATEMENT + rows, employees=int, number_of_stores=int, staff_costs=float)
    assert [*found.values()] == [1350, 41, 62e6]
