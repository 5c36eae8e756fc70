"""How often a field's gold value reaches the model, in a prompt that asks for that field.

Runs `extract` against a stand-in server that records its prompts and answers null.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.agreements import Case, credit_agreements, ndas
from groundwire import extract, run
from groundwire.documents.reading import read_document
from groundwire.schemas.settings import EMBEDDED_MODEL
from tests.standins.world import NULL, running_world

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
NUMBERS = dict(enumerate(NUMBERS)) | {
    18: "eighteen",
    24: "twentyfour",
    30: "thirty",
    36: "thirtysix",
}
SUFFIX = r"\b(the|inc|incorporated|corp|corporation|co|company|llc|ltd|limited|l\.?p|n\.?a|and)\b"
MATURITY = r"(maturity|termination)date(means|shallmean)"
SHINGLE = 24


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def name_pattern(name: str) -> str:
    """The labels spell out or drop a company's form, and drop a person's initial."""
    words = re.findall(r"[^\W_]+", re.sub(SUFFIX, "", name.casefold()))
    return ".{0,3}?".join(words)


def date_pattern(iso: str) -> str:
    day = date.fromisoformat(iso)
    month, year = f"{day:%b}".lower() + "[a-z]{0,6}", f"(20|19)?{day:%y}"
    number = f"0?{day.day}(st|nd|rd|th)?"
    return f"{month}{number}{year}|{number}(dayof|of)?{month}{year}|0?{day.month}0?{day.day}{year}"


def evidence_test(name: str, gold: Any, document: str) -> Callable[[str], bool]:
    """Whether a squeezed text holds what the value rests on. A list needs every item."""
    if isinstance(gold, list):
        patterns = [name_pattern(each) for each in gold]
    elif isinstance(gold, int | float):
        patterns = [str(int(gold))]
    elif name.endswith("date"):
        patterns = [date_pattern(gold)]
        if name == "maturity_date" and not re.search(patterns[0], document):
            patterns = [MATURITY]  # It is worked out from a definition.
    elif name == "term":
        count, unit = gold.split()
        spelled = NUMBERS.get(float(count), "never")
        patterns = [f"({squeezed(count)}|{spelled})(th|nd|rd|st)?({unit.rstrip('s')}|anniversary)"]
    elif name in ("jurisdiction", "governing_law"):  # An address names a state too.
        place = squeezed(re.sub(r"(?i).*(state|commonwealth) of", "", gold))
        patterns = [f"(govern|constru|interpret).{{0,250}}{place}|{place}.{{0,60}}(law|govern)"]
    elif len(gold) < 80 and name not in ("use_of_proceeds", "borrowing_request"):
        patterns = [name_pattern(gold)]
    else:  # A clause, with small changes: most of those of its stretches that the document has.
        said = squeezed(gold)
        stretches = (said[start : start + SHINGLE] for start in range(len(said) - SHINGLE + 1))
        real = [each for each in stretches if each in document]
        return lambda text: bool(real) and sum(each in text for each in real) >= 0.8 * len(real)
    return lambda text: all(re.search(pattern, text) for pattern in patterns)


def stated(gold: dict[str, Any], top: str = "") -> Iterator[tuple[str, str, Any]]:
    """Each value with its top-level field and its name. Absence and a currency have no passage."""
    for name, value in gold.items():
        if isinstance(value, dict):
            yield from stated(value, top or name)
        elif value and value is not True and value != "NOT_FOUND" and name != "currency":
            yield top or name, name, value


def measure(cases: Iterator[Case], tokenizer: Tokenizer, **settings: Any) -> None:
    fields, readable, reached = Counter(), Counter(), Counter()
    tokens, calls, seconds = [], [], []
    for case in cases:
        with running_world() as world:
            world.replies["answer"] = lambda call: NULL
            start = time.process_time()
            extract(case.file, case.schema, **world.chat.settings, **settings)
            seconds.append(time.process_time() - start)
        bodies = (json.dumps(call.body, ensure_ascii=False) for call in world.chat.calls)
        tokens.append(sum(len(tokenizer.encode(body)) for body in bodies))
        calls.append(len(world.calls()))
        document, missed = squeezed(read_document(case.file).text), []
        for top, name, gold in stated(case.gold):
            holds = evidence_test(name, gold, document)
            asking = [
                call
                for call in world.calls()
                if f'"{top}"' in json.dumps(call.body).replace('\\"', '"')
            ]
            shown = re.findall(
                r"<source>\nTitle: .*\n((?s:.*?))</source>", "".join(c.prompt for c in asking)
            )
            found = holds(squeezed("".join(shown)))
            fields[name] += 1
            readable[name] += holds(document)
            reached[name] += found
            missed += [name + "?" * (not holds(document))] * (not found)
        print(
            f"{case.file.name[:14]} {tokens[-1]:6} tokens {seconds[-1]:5.1f} s", *missed, flush=True
        )
    for name in fields:
        print(
            f"{name:30} {reached[name]:3} of {fields[name]:3}; in the whole text: {readable[name]}"
        )
    print(
        f"reached {reached.total()} of {fields.total()} = {reached.total() / fields.total():.3f}; "
        f"in the whole text {readable.total()}; tokens: mean {sum(tokens) // len(tokens)}, most "
        f"{max(tokens)}; {sum(calls) / len(calls):.1f} readings and "
        f"{sum(seconds) / len(seconds):.1f} s of CPU a document"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["nda", "credit"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--start", type=int, help="the first document, from 0")
    parser.add_argument("--stop", type=int)
    parser.add_argument("--small", action="store_true", help="use the embedded model's budget")
    given = parser.parse_args()
    if given.small:
        run.REMOTE_BUDGET = run.EMBEDDED_BUDGET
    cases = (ndas if given.kind == "nda" else credit_agreements)(given.checkout)
    vocabulary = hf_hub_download(EMBEDDED_MODEL.removeprefix("local:"), "tokenizer.json")
    measure(islice(cases, given.start, given.stop), Tokenizer.from_file(vocabulary))


if __name__ == "__main__":
    main()
