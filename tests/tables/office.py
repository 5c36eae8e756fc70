"""A folder of contracts, and a model that reads them faithfully unless it is told to lie."""

import csv
import re
from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from groundwire import Cited, extract_table
from tests.standins.world import verdicts

FACTS = {
    "party": r"The buyer is (\w+)\.",
    "fee": r"The fee is ([\d.]+) euros\.",
    "signed": r"It was signed on ([\d-]+)\.",
    "months": r"It lasts (\d+) months\.",
}


class Deal(BaseModel):
    party: Cited[str]
    fee: Cited[Decimal] | None
    signed: Cited[date] | None


class LongerDeal(Deal):
    months: Cited[int] | None


def contract(number, fee="10.50"):
    Path("contracts").mkdir(exist_ok=True)
    Path(f"contracts/{number}.txt").write_text(
        f"The buyer is Buyer{number}. The fee is {fee} euros. "
        f"It was signed on 2031-03-0{number}. It lasts 2{number} months."
    )


def asked_fields(call):
    shown = str(call.body.get("tools") or call.body.get("response_format") or call.prompt)
    return [name for name in FACTS if re.search(rf"""['"]{name}['"]: """, shown)]


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, **dialect):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


class Office:
    def __init__(self, world):
        self.world, self.lies = world, {}
        world.replies["answer"] = self.reply
        for number in (1, 2, 3):
            contract(number)

    def reply(self, call):
        buyer = re.search(FACTS["party"], call.prompt)

        def cited(name):
            found = re.search(FACTS[name], call.prompt)
            value = found and self.lies.get((buyer and buyer[1], name), found[1])
            return found and {"quote": found[0], "value": int(value) if name == "months" else value}

        return {"answer": buyer and {name: cited(name) for name in asked_fields(call)}}

    def lie(self, buyer, **values):
        self.lies |= {(buyer, name): value for name, value in values.items()}
        self.world.replies["verify"] = verdicts(*self.lies.values())

    def asked(self):
        """Each call since the last look: the buyers that it saw, and the fields that it wanted."""
        calls = self.world.calls()
        self.world.chat.calls.clear()
        return sorted(
            (" ".join(sorted(set(re.findall(r"Buyer\d", call.prompt)))), *asked_fields(call))
            for call in calls
        )

    def buyers(self):
        return [buyer for buyer, *_ in self.asked()]

    def settings(self, **changes):
        return self.world.settings(**{"hops": 1, "retries": 0} | changes)

    def extract(self, output="out.csv", schema=Deal, paths="contracts", **options):
        return extract_table(paths, schema, output=output, **self.settings(**options))
