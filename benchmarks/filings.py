"""What reaches a remote model of a whole filing or CV, what that costs, and what is withheld.

python -m benchmarks.filings EXTRACT_BENCH_CHECKOUT [NAME...]

The stand-in writer gives each gold value that it is shown, in replies of at most 4,000 tokens.
The stand-in verifier supports a claim if the lines that it is shown have its figure. Wrong figures
are planted in a second run, in which the verifier agrees to all, so that only code can refuse them.
"""

import json
import random
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from groundwire import extract
from groundwire.documents.reading import read_document
from tests.standins import clerk
from tests.standins.world import claims_in, running_world, verifier_task

NAMES = ["cv", "adp", "csco", "dell"]
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


class Text:
    def __init__(self, text):
        self.figures = {float(each.replace(",", "")) for each in _FIGURE.findall(text)}
        self.lines = text.splitlines()
        self.letters = re.sub(r"\W", "", text).casefold()

    def gives(self, value, name):
        """A figure of one or two digits stands everywhere, so its line must name the field."""
        if isinstance(value, str | None) or len(f"{abs(value):g}".replace(".", "").strip("0")) > 2:
            return self.has(value)
        lines = (e for e in self.lines if any(word[:5] in e.casefold() for word in name.split("_")))
        return any(Text(line).has(value) for line in lines)

    def has(self, value):
        if isinstance(value, bool) or value is None:
            return False
        if isinstance(value, str):
            return re.sub(r"\W", "", value).casefold() in self.letters
        return abs(value) in self.figures


def leaves(value):
    parts = value.values() if isinstance(value, dict) else value
    if isinstance(value, dict | list):
        return [leaf for part in parts for leaf in leaves(part)]
    return [] if value is None else [value]


def entries(value):
    """A filing's figures, each of which stands in an object of its own."""
    if isinstance(value, dict) and "value" in value:
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [entry for part in parts for entry in entries(part)]


def shown(gold, schema, text, plant, name=""):
    """What is asked for and can be seen."""
    schema = next((e for e in schema.get("anyOf", ()) if e != {"type": "null"}), schema)
    if isinstance(gold, list):
        seen = [e for e in gold if not entries(e) or text.gives(e["value"], name)]
        # A few gold entries have a unit that is no string.
        seen = [e | {"unit": str(e["unit"])} if entries(e) else e for e in seen]
        return [planted(each) if plant and entries(each) else each for each in seen]
    if isinstance(gold, dict) and "properties" in schema:
        asked, required = schema["properties"], schema.get("required", ())
        keys = (key for key in asked if gold.get(key) is not None or key in required)
        return {key: shown(gold.get(key), asked[key], text, plant, key) for key in keys}
    return gold


def planted(entry):
    is_chosen = isinstance(entry["value"], int | float) and round(entry["value"]) % 3 == 0
    return entry | {"value": round(entry["value"] * 1.07 + 3.3, 2)} if is_chosen else entry


def measure(world, file, schema, gold, plant):
    def writer(call):
        sources = clerk.sources_in(call)
        asked = clerk.schema_asked(call)
        answer = shown(gold, asked, Text("\n".join(sources)), plant)
        return clerk.capped(
            {
                "answer": answer,
                "evidence": re.findall(r"(?:[A-Za-z]+ ){2}[A-Za-z]+", "\n".join(sources))[:1],
            }
        )

    def verifier(call):
        task = verifier_task(call)
        lines = {int(n): Text(text) for e in task["sources"] for n, text in e["lines"].items()}

        def verdict(number, cells):
            figure = cells.get("value")
            wanted = leaves(cells) if figure is None else [figure]
            holding = [[n for n, line in lines.items() if line.has(each)] for each in wanted]
            named = list(dict.fromkeys(each[0] for each in holding if each))
            kind = "stated" if named else "absent" if figure and not plant else "derived"
            return {"claim": number, "lines": named or [1], "verdict": kind}

        return clerk.capped({"verdicts": [verdict(*each) for each in claims_in(task).items()]})

    world.replies |= {"answer": writer, "verify": verifier}
    world.chat.calls.clear()
    changes = {"retries": 0} if plant else {}
    return extract(file, schema, **world.chat.settings, cache="off", timeout=3000, **changes)


def filing(checkout, name):
    file = next(checkout.rglob(f"{name}_10q*.pdf"))
    schema = json.loads(next(file.parent.parent.glob("*schema.json")).read_text("utf-8"))
    return file, schema, json.loads(file.with_suffix(".gold.json").read_text("utf-8"))


def cv(folder):
    """Made up: two pages, with 60 values."""
    chance = random.Random(0)
    words = [
        "planned",
        "built",
        "led",
        "tested",
        "the",
        "new",
        "billing",
        "storage",
        "service",
        "for",
        "regional",
        "teams",
    ]

    def sentences(count):
        return " ".join(" ".join(chance.sample(words, 11)).capitalize() + "." for _ in range(count))

    def record(*keys):
        return {"type": "object", "properties": {key: {"type": "string"} for key in keys}}

    jobs = [
        {"employer": f"{name} Ltd", "title": f"Engineer {'I' * (n % 3 + 1)}", "city": f"{name}ton"}
        | {"start": f"May {2000 + 3 * n}", "end": f"April {2003 + 3 * n}"}
        for n, name in enumerate(
            ["Alder", "Birch", "Cedar", "Dune", "Elm", "Fir", "Gorse", "Hazel"]
        )
    ]
    skills = (
        "Python Rust SQL Go Kafka Linux Docker Terraform React Java Scala Spark Redis C Git Bash"
    )
    person = {"name": "Ana Reyes", "email": "ana@mail.example", "phone": "555-0177", "city": "Lund"}
    gold = person | {"jobs": jobs, "skills": skills.split()}
    schema = record(*person)
    schema["properties"] |= {
        "jobs": {"type": "array", "items": record(*jobs[0])},
        "skills": {"type": "array", "items": {"type": "string"}},
    }
    said = "## {title}, {employer}\n\n{city}, {start} to {end}".format_map
    parts = [*person.values(), *(f"{said(job)}\n\n{sentences(7)}" for job in jobs)]
    (file := folder / "cv.md").write_text(
        "\n\n".join([*parts, f"Skills: {', '.join(skills.split())}"])
    )
    return file, schema, gold


def report(world, file, schema, gold):
    text = read_document(file).text
    result = measure(world, file, schema, gold, plant=False)
    tokens = len(text) // clerk.CHARACTERS_PER_TOKEN
    writing, checking = (clerk.input_tokens(world.calls(role)) for role in ("answer", "verify"))
    lost = [claim for claim in result.claims if claim.withheld]
    print(
        f"{file.stem}: {tokens:,} tokens, {len(world.chat.calls)} calls, {result.status}.",
        f"Input {writing / tokens:.2f} to write + {checking / tokens:.2f} to verify.",
        f"Withheld {len(lost)} of {len(result.claims)}: {len(lost) / len(result.claims):.1%}",
    )
    for claim in lost:
        if "cannot stand" not in claim.reason:
            print(f"    {claim.path} {str(claim.value)[:50]}: {claim.reason[:90]}")
    whole = Text(text)
    if held := [each["value"] for each in entries(gold) if whole.has(each["value"])]:
        sent = Text("\n".join(each for call in world.calls() for each in clerk.sources_in(call)))
        print(f"  {sum(map(sent.has, held))} of {len(held)} gold figures reached the model")
        wrong = {planted(each)["value"] for each in entries(gold)} - set(leaves(gold))
        claims = [e for e in measure(world, file, schema, gold, True).claims if e.value in wrong]
        print(f"  {sum(e.withheld for e in claims)} of {len(claims)} planted ones were withheld")


def main() -> None:
    with running_world() as world, TemporaryDirectory() as folder:
        for name in sys.argv[2:] or NAMES:
            report(world, *(cv(Path(folder)) if name == "cv" else filing(Path(sys.argv[1]), name)))


if __name__ == "__main__":
    main()
