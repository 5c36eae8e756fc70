"""Long lists, whole folders and sums, with stand-ins that see only the request.

python -m benchmarks.long_answers ledger|folder [--server URL MODEL] [--count N]
python -m benchmarks.long_answers sums pages.jsonl

A stand-in's reply is cut at 4,000 tokens, and a token is four characters. With `--server`, a real
model takes its place. The file is TAT-QA's.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from langchain_core.documents import Document

from groundwire import ask, extract
from groundwire.verification.arithmetic import computed
from tests.standins import clerk
from tests.standins.world import claims_in, running_world, verifier_task

QUIET = {"cache": "off", "reranker": "off", "timeout": 3000}


def ledger(world, folder, server, count):
    world.replies["answer"] = lambda call: clerk.capped(clerk.bookkeeper(call), delay=1)
    world.replies["verify"] = lambda call: clerk.capped(clerk.auditor(call), delay=1)
    for written in (clerk.as_table, clerk.as_prose):
        for rows in map(clerk.payments, [count] if server else [count // 10, count]):
            (path := folder / "ledger.md").write_text(written(rows))
            world.chat.calls.clear()
            began, used = time.monotonic(), time.process_time()
            result = extract(path, clerk.Ledger, **QUIET, **server or world.chat.settings)
            given = result.output.model_dump(mode="json")["payments"] if result.output else []
            usage, used = result.usage, time.process_time() - used
            tokens = clerk.input_tokens(world.chat.calls) or usage.input_tokens
            print(
                f"{written.__name__}, {len(rows)} rows: {sum(row in rows for row in given)} right",
                f"of {len(given)}, whole and in order: {given == rows};",
                dict(Counter(claim.verdict for claim in result.claims)),
                f"{usage.calls} calls, {tokens:,} tokens in,",
                f"{time.monotonic() - began:.1f} s, {used:.1f} s of processor",
                flush=True,
            )


def contracts(world, folder, server, count):
    world.replies |= {"answer": clerk.contract_clerk, "verify": clerk.contract_auditor}
    settings = QUIET | (server or world.chat.settings)
    docs = clerk.write_contracts(folder / "contracts", count)

    def counted(label, **changes):
        result = ask(
            "How many contracts renew automatically?", int, docs=docs, **settings | changes
        )
        said = [(e.value, e.verdict, len(e.citations)) for e in result.claims]
        print(f"{label}: value, verdict, citations {said}. {result.coverage}", flush=True)

    print(f"{sum(number % 5 < 2 for number in range(count))} of {count} renew")
    counted("All")
    if not server:
        counted("A small budget", budget_tokens=10_000)
        (docs / "torn.pdf").write_bytes(b"%PDF-1.4 torn")
        counted("A damaged file")


def sums(world, file):
    """The verifier agrees with everything, so that all that is withheld is withheld by code."""

    def agreeing(call):
        task = verifier_task(call)
        return {
            "verdicts": [{"claim": n, "lines": [], "verdict": "derived"} for n in claims_in(task)]
        }

    world.replies["verify"] = agreeing
    chance, tally = random.Random(0), Counter()
    for page in map(json.loads, file.read_text("utf-8").splitlines()):
        rows = [f"| {' | '.join(row)} |" for row in page["table"]]
        rule = "|---" * len(page["table"][0]) + "|"
        text = "\n\n".join(["\n".join([rows[0], rule, *rows[1:]]), *page["paragraphs"]])
        quote = max(re.findall(r"[A-Za-z]+", page["paragraphs"][0] + " a"), key=len)

        def claim(question, value, expression, text=text, quote=quote):
            work = [{"path": "", "expression": expression}]
            world.replies["answer"] = [{"answer": value, "evidence": [quote], "computed": work}]
            settings = world.chat.settings | QUIET | {"retries": 0, "hops": 1}
            return ask(question, float, docs=[Document(text)], **settings).claims[0]

        for each in (each for each in page["questions"] if each["answer_type"] == "arithmetic"):
            question, value, expression = (
                each["question"],
                float(each["answer"]),
                each["derivation"],
            )
            right = claim(question, value, expression)
            tally["questions"] += 1
            tally["supported"] += right.verdict == "supported" and bool(right.formula)
            wrong = round(value * chance.uniform(1.1, 1.5) + chance.choice([0.13, -0.17]), 2)
            tally["a wrong result withheld"] += claim(question, wrong, expression).withheld
            if changed := _with_a_wrong_operand(right.formula or expression, chance):
                tally["with a wrong operand"] += 1
                tally["of those, withheld"] += claim(question, *changed).withheld
            if right.verdict != "supported":
                print(f"{expression} = {value}: {right.reason}")
    print(dict(tally))


def _with_a_wrong_operand(expression, chance):
    """With the result that it then has, so that only the operand gives it away."""
    figures = re.finditer(r"\d[\d,]*(?:\.\d+)?", expression)
    longest = max(figures, key=lambda figure: len(figure[0]), default=None)
    if not longest:
        return None
    places = len(longest[0].partition(".")[2])
    other = f"{float(longest[0].replace(',', '')) * chance.uniform(1.1, 1.9) + 1:.{places}f}"
    changed = expression[: longest.start()] + other + expression[longest.end() :]
    work = computed(changed, None)
    return work and (round(float(work.value), 2), changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["ledger", "folder", "sums"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--server", nargs=2, metavar=("URL", "MODEL"))
    parser.add_argument("--count", type=int)
    options = parser.parse_args()
    server = options.server and {
        "base_url": options.server[0],
        "model": options.server[1],
        "strategy": "native",
    }
    with running_world() as world, TemporaryDirectory() as folder:
        if options.what == "ledger":
            ledger(world, Path(folder), server, options.count or 2000)
        elif options.what == "folder":
            contracts(world, Path(folder), server, options.count or 300)
        else:
            sums(world, options.file)


if __name__ == "__main__":
    main()
