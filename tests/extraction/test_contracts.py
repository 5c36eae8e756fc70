"""A long contract names many days, firms and places. Only its own fill its fields."""

from datetime import date

import pytest
from pydantic import create_model

from groundwire import verify
from tests.extraction.test_tables_and_forms import filled

BODY = "\n\n".join(
    f"{number}. Under this Agreement each side keeps its own records of the {thing}, shows them to "
    "the other on request, bears its own costs in doing so, and corrects any fault that is found "
    "in them without delay and at no charge to the other side or to anyone acting for it."
    for number, thing in enumerate(
        ["orders", "returns", "stocks", "pallets", "routes", "drivers", "claims", "audits"] * 2, 3
    )
)
RECITAL = (
    "WHEREAS Orvane and Tessel Freight Ltd entered into that certain Haulage Agreement dated "
    "3 March 2019, effective as of 1 April 2019, which expires on 31 March 2030;\n\n"
    "2. Birch shall pay the first fee on 1 July 2024."
)
ONE_SENTENCE = (
    'This Supply Agreement (this "Agreement") is made on 6 May 2024 by and between Orvane, Inc. '
    '("Orvane"), a company incorporated under the laws of Delaware, and Birch & Finch LLP, of '
    '9 Mill Lane, Leith ("Birch").'
)
MANY_LINES = """THIS AGREEMENT is dated 6 May 2024

BETWEEN:

(1) Orvane, Inc.

4 Dock Road, Dover, Delaware

(the "Supplier"); and

(2) Birch & Finch LLP, a firm whose office is at Salt and Pepper House in Leith (the "Buyer")"""
COVER = "SUPPLY AGREEMENT\n\nbetween\n\nOrvane, Inc.\n\nand\n\nBirch & Finch LLP\n\n6 May 2024"
LETTER = (
    "6 May 2024\n\nBirch & Finch LLP\n\n9 Mill Lane\n\nDear Ms Lorne,\n\nYou have asked "
    'Orvane, Inc. (formerly Tarn Mills Inc.) (the "Company") for its books.'
)
DAYS = dict.fromkeys(["agreement_date", "effective_date", "expiration_date"], date)


def contract(opening, *clauses):
    return "\n\n".join([opening, RECITAL, *clauses, BODY])


@pytest.mark.parametrize("opening", [ONE_SENTENCE, MANY_LINES, COVER, LETTER])
def test_its_opening_gives_the_parties_and_the_day_however_it_is_laid_out(opening):
    found = filled(contract(opening), parties=list[str], governing_law=str, **DAYS)
    assert sorted(found.pop("parties")) == ["Birch & Finch LLP", "Orvane, Inc."]
    assert [*found.values()] == [None, date(2024, 5, 6), date(2024, 5, 6), None]


@pytest.mark.parametrize(
    ("clause", "name", "value"),
    [
        ("This Agreement takes effect on 1 June 2024.", "start_date", date(2024, 6, 1)),
        ('"Effective Date" means the day of the first delivery.', "effective_date", None),
        ("The term shall be from 1 June 2024 to 31 May 2026.", "end_date", date(2026, 5, 31)),
        ("This Agreement stays in force until 31 May 2026.", "end_date", date(2026, 5, 31)),
        ("Birch may terminate this Agreement if nothing comes by 31 May 2026.", "end_date", None),
        ("Birch may elect for the term to be extended to 31 May 2026.", "end_date", None),
        ("Fees under this Agreement are waived until 31 May 2026.", "end_date", None),
        ("This Agreement takes effect when the bank consents.", "effective_date", None),
        ("This Agreement takes effect upon signature.", "effective_date", date(2024, 5, 6)),
        ("Her first day of work is 1 June 2024.", "start_date", None),
        ("Her employment will commence on 1 June 2024.", "start_date", date(2024, 6, 1)),
        ("It is let for a term commencing on 1 June 2024.", "start_date", date(2024, 6, 1)),
        ("This Agreement shall not terminate before 31 May 2026.", "end_date", None),
        ("This Agreement covers a depot whose permit expires on 31 May 2026.", "end_date", None),
        ("The term currently expires on 31 May 2026.", "end_date", None),
        ("This Agreement fixes prices until 31 May 2026.", "end_date", None),
        ("Birch may not end the tenancy until 31 May 2026.", "end_date", None),
        ("This Note is payable in instalments beginning on 1 June 2024.", "start_date", None),
        ("Clause 4 of this Agreement expires on 31 May 2026.", "end_date", None),
    ],
)
def test_a_day_is_its_own_only_where_it_speaks_of_itself(clause, name, value):
    assert filled(contract(ONE_SENTENCE, clause), **{name: date}) == {name: value}


@pytest.mark.parametrize(
    ("clause", "term"),
    [
        ("9. This Agreement expires two years after it is signed.", "two years"),
        ("This Agreement remains in force for successive periods of two years.", None),
        ("During the term of this Agreement and for two years after, Birch is bound.", None),
        ("If this Agreement expires, Birch keeps its records for seven years.", None),
        ("The term of the warranty is two years.", None),
        ("The Haulage Agreement expires two years after it is signed.", None),
    ],
)
def test_its_term_is_no_other_period(clause, term):
    assert filled(contract(ONE_SENTENCE, clause), term=str) == {"term": term}


def test_its_law_is_not_that_under_which_a_party_was_founded():
    clause = "This Agreement is governed by the laws of Oregon."
    assert filled(contract(ONE_SENTENCE, clause), governing_law=str) == {"governing_law": "Oregon"}


def test_a_role_is_the_party_that_the_opening_casts_in_it():
    opening = (
        'This Loan Agreement is made among Orvane, Inc., a Delaware corporation (the "Borrower"), '
        "the lenders listed below, and Harwick Bank, N.A., as Administrative Agent."
    )
    text = contract(
        opening, '"Borrowing" means a Term Loan.', "Borrower: Orvane c/o Tarn Mills Inc."
    )
    assert filled(text, borrower=str, administrative_agent=str) == {
        "borrower": "Orvane, Inc.",
        "administrative_agent": "Harwick Bank, N.A.",
    }


@pytest.mark.parametrize(("day", "is_kept"), [(date(2024, 5, 6), True), (date(2019, 3, 3), False)])
def test_the_verifier_refuses_the_day_of_another_agreement(day, is_kept):
    given = create_model("Record", agreement_date=date)(agreement_date=day)
    (claim,) = verify(given, contract(ONE_SENTENCE))
    assert claim.withheld is not is_kept


@pytest.mark.parametrize(
    ("named", "buyer", "parties"),
    [
        ('Birch and Finch LLP (the "Buyer")', "Birch and Finch LLP", 2),
        ("Leith Savings and Loan Association, as Buyer,", "Leith Savings and Loan Association", 2),
        ('Birch Ltd, a firm registered in England and Wales (the "Buyer")', "Birch Ltd", 2),
        ('Ann Lorne and Tom Lorne (the "Buyer")', "Ann Lorne and Tom Lorne", 3),
        ('Ann Lorne and Birch Ltd (together, the "Buyer")', "Ann Lorne and Birch Ltd", 3),
    ],
)
def test_a_name_is_whole_whatever_its_and_joins(named, buyer, parties):
    opening = f'This Agreement is made between {named} and Orvane, Inc. (the "Seller").'
    found = filled(contract(opening), buyer=str, parties=list[str])
    assert (found["buyer"], len(found["parties"])) == (buyer, parties)


def test_an_amendment_is_not_made_on_the_day_of_what_it_amends():
    opening = "This Amendment to the Lease dated 10 January 2019 is made on 6 May 2024."
    assert filled(contract(opening), agreement_date=date) == {"agreement_date": date(2024, 5, 6)}


def test_a_plan_has_no_parties_and_a_report_does_not_take_effect():
    plan = "This Plan strikes a balance between Economic Growth and Clean Water."
    assert not filled(f"{plan}\n\n{BODY}", parties=list[str])["parties"]
    report = (
        "8 April 2024\n\nThe agreement between Orvane Ltd and Birch LLP was signed on "
        "2 April 2024. This agreement was welcomed by both."
    )
    assert filled(report, signing_date=date) == {"signing_date": date(2024, 4, 2)}


@pytest.mark.parametrize(
    "clause",
    [
        "This Agreement is all that binds as between the parties.\n\n(b) Data Site Provision.",
        "This Agreement replaces the one entered into between Buyer and Company dated 9 May 2007.",
    ],
)
def test_a_later_clause_adds_no_party(clause):
    text = contract(f'{LETTER} You (the "Buyer") may see them.', clause)
    assert sorted(filled(text, parties=list[str])["parties"]) == [
        "Birch & Finch LLP",
        "Orvane, Inc.",
    ]


def test_a_role_is_not_that_of_another_whom_the_opening_names():
    opening = (
        "This Agreement is made between Tarn Lettings Ltd, acting as agent for Ann Lorne (the "
        '"Landlord"), and Birch Ltd (the "Tenant"), a subsidiary of Orvane Holdings Ltd (the '
        '"Guarantor"), c/o Salt and Pepper LLP.'
    )
    assert filled(contract(opening), landlord=str, guarantor=str, parties=list[str]) == {
        "landlord": "Ann Lorne",
        "guarantor": "Orvane Holdings Ltd",
        "parties": ["Tarn Lettings Ltd", "Birch Ltd"],
    }


def test_a_letter_is_not_between_the_parties_of_an_agreement_that_it_names():
    other = "You have seen the Rights Agreement between the Company and Harwick Trust Company."
    found = filled(contract(f"{LETTER} {other}"), parties=list[str])
    assert sorted(found["parties"]) == ["Birch & Finch LLP", "Orvane, Inc."]


def test_a_short_lease_does_not_start_on_the_day_it_is_made():
    lease = (
        'This Lease is made on 6 May 2024 between Orvane Ltd (the "Landlord") and Ada Lorne '
        '(the "Tenant").\n\nThe Tenant may move in on 1 June 2024.'
    )
    assert filled(lease, start_date=date)["start_date"] in (None, date(2024, 6, 1))
