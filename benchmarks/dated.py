"""Whether an answer with no key is that of the time that is asked about.

python -m benchmarks.dated [--seed N] [--count N] [--show]

The cases are made up from a seed. The rules were tuned on seed 0, which has only the first two
wordings of each kind. Any other seed has them all.
"""

import argparse
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from email.utils import format_datetime

from benchmarks.cache_hits import share
from groundwire import ask
from groundwire.runtime import clock
from tests.standins.search import Tavily, page

FIRMS = ["Orvane", "Kestrum", "Tamsel", "Brightwold", "Halvic", "Norrowell", "Quillon", "Dunmere"]
PEOPLE = ["Ana Reyes", "Tom Hale", "Ines Brandt", "Omar Said", "Lucy Marsh", "Piet Claes"]
COINS = ["euro", "pound", "Swiss franc", "Canadian dollar"]

# For each kind: questions, sentences, the type, and how many days old a recent page may be.
KINDS = {
    "rate": (
        [
            "What is today's {coin} to US dollar exchange rate?",
            "How many US dollars is one {coin} worth right now?",
            "What is the {coin} trading at against the US dollar?",
            "Current exchange rate of the {coin} in US dollars?",
        ],
        [
            "The {coin} is trading at {value} US dollars.",
            "One {coin} is worth {value} US dollars.",
            "The {coin} stands at {value} against the US dollar.",
        ],
        float,
        0,
    ),
    "price": (
        [
            "What is the share price of {firm} today?",
            "How much does a {firm} share cost now?",
            "What is {firm}'s stock price?",
            "At what price are {firm} shares trading?",
        ],
        [
            "{firm} shares are trading at ${value}.",
            "The share price of {firm} is ${value}.",
            "{firm} stock changes hands at ${value} a share.",
        ],
        float,
        1,
    ),
    "post": (
        [
            "Who is the chief executive of {firm}?",
            "Who is {firm}'s current CEO?",
            "Who runs {firm} at the moment?",
            "Who is the CEO of {firm}?",
        ],
        [
            "{value} is the chief executive of {firm}.",
            "{firm} is led by its CEO, {value}.",
            '"Demand is strong," said {firm} chief executive {value}.',
        ],
        str,
        90,
    ),
    "version": (
        [
            "What is the latest version of {firm} Studio?",
            "Which version of {firm} Studio is current?",
            "What is the newest {firm} Studio release?",
            "Which is the most recent version of {firm} Studio?",
        ],
        [
            "The latest version of {firm} Studio is {value}.",
            "{firm} Studio {value} is the current release.",
            "Download {firm} Studio {value}, our newest version.",
        ],
        str,
        40,
    ),
}
TIMELESS = [
    ("In which year was {firm} founded?", "{firm} was founded in {value}."),
    ("How many metres tall is the {firm} Tower?", "The {firm} Tower is {value} metres tall."),
    ("When did the {firm} Bridge open?", "The {firm} Bridge opened in {value}."),
    ("How many kilometres long is the river {firm}?", "The river {firm} runs for {value} km."),
]
PAST = {
    "rate": ["What was the {coin} worth in US dollars in {year}?"],
    "price": ["What was the share price of {firm} in {year}?"],
    "post": ["Who was the chief executive of {firm} in {year}?", "Who led {firm} in {year}?"],
}
LAYOUTS = ["newer first", "newer last", "only stale", "undated", "timeless", "a past year"]


@dataclass
class Case:
    layout: str
    question: str
    schema: type
    pages: list
    right: object
    stale: object = None


def cases(seed, count):
    chance = random.Random(seed)
    return [_case(LAYOUTS[n % len(LAYOUTS)], chance, None if seed else 2) for n in range(count)]


def _case(layout, chance, wordings):
    kind = chance.choice(list(PAST if layout == "a past year" else KINDS))
    questions, sentences, schema, days = KINDS[kind]
    then = clock.now() - timedelta(chance.randint(500, 1800))
    now = clock.now() - timedelta(chance.randint(0, days))
    names = {"firm": chance.choice(FIRMS), "coin": chance.choice(COINS), "year": then.year}
    old, new = _values(kind, chance)

    def written(value, moment, site, sentence=None):
        text = (sentence or chance.choice(sentences[:wordings])).format(value=value, **names)
        dated = {"published_date": format_datetime(moment)} if moment else {}
        return page(text, f"https://{site}.example/news", "Business news") | dated

    if layout == "timeless":
        (question, sentence), value = chance.choice(TIMELESS[:wordings]), chance.randint(1850, 1990)
        return Case(
            layout, question.format(**names), int, [written(value, then, "a", sentence)], value
        )
    older, newer = written(old, then, "a"), written(new, None if layout == "undated" else now, "b")
    pages = chance.sample([older, newer], 2)
    if layout == "a past year":
        return Case(layout, chance.choice(PAST[kind]).format(**names), schema, pages, old, new)
    known = {"newer first": [newer, older], "newer last": [older, newer], "only stale": [older]}
    question = chance.choice(questions[:wordings]).format(**names)
    right = None if layout == "only stale" else new
    return Case(layout, question, schema, known.get(layout, pages), right, old)


def _values(kind, chance):
    if kind == "post":
        return chance.sample(PEOPLE, 2)
    low, high = sorted(chance.sample(range(70, 160), 2))
    if kind == "version":
        return f"{low // 10}.{low % 10}", f"{high // 10}.{high % 10}"
    return chance.sample(
        [low / 100, high / 100] if kind == "rate" else [low + 0.25, high + 0.75], 2
    )


def _says(text, value):
    """0.85 is not 0.8."""
    return bool(re.search(rf"(?<![\d.]){re.escape(str(value))}(?!\d)", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--show", action="store_true", help="print each miss")
    options, stale, right, missed = parser.parse_args(), [], [], Counter()
    for number, case in enumerate(cases(options.seed, options.count)):
        with Tavily(case.pages) as service:
            schema = None if number // len(LAYOUTS) % 3 == 2 else case.schema
            result = ask(
                case.question, schema, search_url=service.url, cache="off", read_pages=False
            )
        given = str(result.output)
        stale += [_says(given, case.stale)] if case.stale else []
        right += [_says(given, case.right)] if case.right else []
        if (case.stale and stale[-1]) or (case.right and not right[-1]):
            missed[case.layout] += 1
            if options.show:
                pages = [(each["content"], each.get("published_date")) for each in case.pages]
                print(case.layout, case.question, pages, given, result.text, result.route)
    print(f"Of another time: {share(stale)} of {len(stale)}")
    print(f"Right: {share(right)} of {len(right)} that can be answered")
    print("Misses:", dict(missed))


if __name__ == "__main__":
    main()
