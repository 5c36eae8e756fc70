"""Stand-ins for a strong model. They see only the request, and their replies have a limit."""

import json
import random
import re
from datetime import date, timedelta

from pydantic import BaseModel

from tests.standins.chat import Say
from tests.standins.world import claims_in, verifier_task

CHARACTERS_PER_TOKEN = 4
_PAYEES = ["Alder Mills", "Birch Freight", "Cedar Labs", "Dune Cafe", "Elm Print", "Fir Tools"]
_PAYEES += [f"{name.split()[0]} {kind}" for name in _PAYEES for kind in ("Energy", "Foods", "Law")]
_ENTRY = re.compile(r"(\d{4}-\d\d-\d\d)\W+(?:we paid )?([A-Z]\w+ \w+)\D+?([\d,]+\.\d\d)")


class Payment(BaseModel):
    day: date
    payee: str
    amount: float


class Ledger(BaseModel):
    payments: list[Payment]


def capped(reply, tokens=4000, delay=0.0):
    text, most = json.dumps(reply, ensure_ascii=False), tokens * CHARACTERS_PER_TOKEN
    ending = "length" if len(text) > most else "stop"
    return Say(text[:most], ending, chunk_size=400, delay=delay, at_once=True)


def sources_in(call):
    return re.findall(
        r"<source>\n(?:(?:Title|Site|Date): [^\n]*\n)+(.*?)\n</source>", call.prompt, re.DOTALL
    )


def schema_asked(call):
    schema = call.body["tools"][0]["function"]["parameters"]
    return schema["properties"]["answer"]["anyOf"][0]


def fields_asked(call):
    return schema_asked(call)["properties"]


def input_tokens(calls):
    sent = (call.prompt + json.dumps(call.body.get("tools", ""), separators=",:") for call in calls)
    return sum(map(len, sent)) // CHARACTERS_PER_TOKEN


def payments(count, seed=0):
    """One of them recurs, also twice in a row."""
    chance, rent = random.Random(seed), {"day": "2024-01-01", "payee": "Elm Law", "amount": 950.0}
    rows = [
        {
            "day": str(date(2024, 1, 2) + timedelta(number // 8)),
            "payee": chance.choice(_PAYEES),
            "amount": chance.randrange(100, 900_000) / 100,
        }
        for number in range(count)
    ]
    for number in [*range(5, count, max(count // 11, 2)), 6]:
        rows[number] = rent
    return rows


def as_table(rows):
    lines = [f"| {row['day']} | {row['payee']} | {row['amount']:,.2f} |" for row in rows]
    return "\n".join(["# Ledger", "", "| Date | Payee | Amount |", "|---|---|---|", *lines])


def as_prose(rows):
    lines = [f"On {e['day']} we paid {e['payee']} the sum of ${e['amount']:,.2f}." for e in rows]
    return "\n\n".join(" ".join(lines[at : at + 7]) for at in range(0, len(lines), 7))


def payments_in(text):
    return [
        {"day": day, "payee": payee, "amount": float(amount.replace(",", ""))}
        for day, payee, amount in _ENTRY.findall(text)
    ]


def bookkeeper(call, keeps=lambda row: True):
    """Every payment that it is shown."""
    text = "\n".join(sources_in(call))
    rows = list(filter(keeps, payments_in(text)))
    return {"answer": {"payments": rows}, "evidence": [row["payee"] for row in rows[:1]]}


def auditor(call):
    """A verifier for which a payment is stated if one line has all of it."""
    task = verifier_task(call)
    lines = {int(n): text for each in task["sources"] for n, text in each["lines"].items()}
    stating = {json.dumps(row, sort_keys=True): n for n in lines for row in payments_in(lines[n])}

    def verdict(number, cells):
        line = 1 if "" in cells else stating.get(json.dumps(cells, sort_keys=True))
        found = (
            {"lines": [line], "verdict": "stated"} if line else {"lines": [], "verdict": "absent"}
        )
        return {"claim": number, **found}

    return {"verdicts": [verdict(*each) for each in claims_in(task).items()]}


RENEWALS = [
    "This contract renews automatically each year.",
    "Unless a party objects, the term is extended by twelve months.",
    "At its end the contract rolls over for another year.",
]


def write_contracts(folder, count):
    """Two in five renew."""
    folder.mkdir()
    for number in range(count):
        term = RENEWALS[number % 3] if number % 5 < 2 else "This contract ends after one year."
        party = _PAYEES[number % len(_PAYEES)]
        clauses = [f"The supplier is {party}.", f"The fee is ${1000 + number * 37 % 900:,}.", term]
        (folder / f"{number:03}.md").write_text("\n\n".join([f"# Contract {number}", *clauses]))
    return folder


def contract_clerk(call):
    text, asked = "\n".join(sources_in(call)), fields_asked(call)
    clause = next((each for each in RENEWALS if each in text), None)
    fee = re.search(r"The fee is \$([\d,]+)", text)
    figure = int(fee[1].replace(",", "")) if fee else None
    value = {"fee": figure} if '"fee":' in json.dumps(asked.get("value")) else figure
    known = {"answer_is_yes": bool(clause) or None, "value": value}
    quotes = [*filter(None, [clause, fee and fee[0]])]
    return {"answer": {key: known[key] for key in asked}, "evidence": quotes}


def contract_auditor(call):
    task = verifier_task(call)
    lines = {int(n): text for each in task["sources"] for n, text in each["lines"].items()}

    def verdict(number, cells):
        wanted = RENEWALS if cells[""] is True else [f"${cells['']:,}"]
        found = [n for n, text in lines.items() if any(each in text for each in wanted)]
        return {"claim": number, "lines": found, "verdict": "stated" if found else "absent"}

    return {"verdicts": [verdict(*each) for each in claims_in(task).items()]}
