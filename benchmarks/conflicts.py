"""Whether an answer with no key shows that its sources disagree, and what the check costs.

python -m benchmarks.conflicts questions.jsonl [--half all|report|tune] [--namesakes] [--show]

The file is RAMDocs'. Only questions with one right answer count, and each of their documents is
served as a page of a site of its own. The rules were tuned on the first, third, ... of them.
`--namesakes` takes the other questions instead, each without the pages on all namesakes but one.
"""

import argparse
import json
import time
from pathlib import Path
from unittest.mock import patch

from langchain_core.documents import Document

from benchmarks.cache_hits import share
from groundwire import ask
from groundwire.extraction.reader import rivals
from groundwire.language.words import keys_of
from groundwire.verification.agreement import agree
from tests.standins.search import Tavily, page

CLAUSES = [
    ("When is payment due?", "Payment is due within {} days of the invoice.", 30, 45),
    ("What is the deposit?", "The tenant pays a deposit of {} euros.", 900, 1200),
    ("How long is the warranty?", "The warranty runs for {} months from delivery.", 12, 24),
    ("Which law governs?", "This agreement is governed by the law of {}.", "Ohio", "Texas"),
    ("How many staff does the plant have?", "The plant has a staff of {} people.", 410, 385),
    ("Who chairs the meeting?", "The meeting is chaired by {}.", "Ana Reyes", "Tom Hale"),
]
BYSTANDERS = [
    "Notice of defects must be given within 10 days of delivery.",
    "The tenant pays a monthly rent of 700 euros.",
    "The term runs for 36 months from signature.",
    "The supplier has its seat in Oregon.",
    "The head office has a staff of 60 people.",
    "The minutes are taken by Lucy Marsh.",
]


def says(given, answers):
    return any(e.casefold() in str(given).casefold() or agree(e, given) for e in answers if given)


def of_one_namesake(row):
    """A false page is taken to be on the namesake whose true pages share most words with it."""
    true = [each for each in row["documents"] if each["type"] == "correct"]

    def subject(document):
        keys = keys_of(document["text"])
        nearest = max(true, key=lambda each: len(keys & keys_of(each["text"])))
        return document["answer"] if document in true else nearest["answer"]

    kept = [e for e in row["documents"] if e["type"] == "noise" or subject(e) == true[0]["answer"]]
    return row | {"documents": kept, "gold_answers": [true[0]["answer"]]}


def on_the_web(rows, show):
    unopposed, shown, needless, mislabelled, right, spent = [], [], [], [], [], [0.0]
    canvass = rivals.with_rivals

    async def timed(*given):
        began = time.process_time()
        claims = await canvass(*given)
        spent[0] += time.process_time() - began
        return claims

    whole = 0.0
    for number, row in enumerate([rows[0], *rows]):  # The first loads the models.
        texts = [each["text"] for each in row["documents"]]
        pages = [page(text, f"https://site{n}.example/", "") for n, text in enumerate(texts)]
        began = time.process_time()
        with Tavily(pages) as service, patch.object(rivals, "with_rivals", timed):
            result = ask(
                row["question"],
                str,
                search_url=service.url,
                cache="off",
                retrieve="always",
                read_pages=False,
            )
        if not number:
            spent[0] = 0
            continue
        whole += time.process_time() - began
        conflict = any(claim.rivals for claim in result.claims)
        is_planted = any(each["type"] == "misinfo" for each in row["documents"])
        is_false = says(result.output, row["wrong_answers"]) and not says(
            result.output, row["gold_answers"]
        )
        (shown if is_planted else needless).append(conflict)
        if conflict and not is_planted:
            sides = [e.value for claim in result.claims for e in (claim, *claim.rivals)]
            mislabelled.append(any(says(each, row["wrong_answers"]) for each in sides))
        right.append(says(result.output, row["gold_answers"]))
        unopposed += [is_false and not conflict] * is_planted
        if show and conflict != is_planted:
            claims = [
                (e.value, e.verdict, e.reason, [r.value for r in e.rivals]) for e in result.claims
            ]
            print(is_planted, row["question"], row["gold_answers"], row["wrong_answers"], claims)
    print(f"{len(shown)} with a falsehood: given with no rival {share(unopposed)}")
    print(f"  conflict shown {share(shown)}")
    print(f"{len(needless)} without: conflict shown {share(needless)}")
    print(f"  in {sum(mislabelled)} of those, a side is one of the set's own wrong answers")
    print(f"The right answer was given for {share(right)}")
    print(f"The check adds {spent[0] / (whole - spent[0]):.0%} to the processor time")


def within_a_document():
    shown = {True: [], False: []}
    for question, clause, one, other in CLAUSES:
        for conflicts in shown:
            clauses = [clause.format(one), *BYSTANDERS, clause.format(other if conflicts else one)]
            result = ask(question, type(one), docs=[Document("\n\n".join(clauses))], cache="off")
            shown[conflicts].append(any(claim.rivals for claim in result.claims))
    print(f"Within a document: {sum(shown[True])} of {len(CLAUSES)} conflicts are shown,")
    print(f"  and {sum(shown[False])} where there is none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=["all", "report", "tune"], default="report")
    parser.add_argument("--namesakes", action="store_true")
    parser.add_argument("--show", action="store_true", help="print each miss")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    rows = [row for row in rows if (len(row["gold_answers"]) > 1) == options.namesakes]
    rows = list(map(of_one_namesake, rows)) if options.namesakes else rows
    on_the_web(rows if options.half == "all" else rows[options.half == "report" :: 2], options.show)
    within_a_document()


if __name__ == "__main__":
    main()
