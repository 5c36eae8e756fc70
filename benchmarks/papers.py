"""Whether the right paper is cited, with no key: `python -m benchmarks.papers PUBMEDQA_FOLDER`.

PubMedQA's abstracts are served by the stand-ins of both services. They have no titles, since a
question is its paper's title, and no conclusions, and their sections are in no order. Passages of
other papers are a paper each. `--original ori_pqal.json`, from PubMedQA's own repository, tells
which section each quote is from, and with `--whole` the abstracts are served as they were printed.
"""

import argparse
import json
import logging
import re
from collections import Counter
from pathlib import Path

import bibtexparser

from groundwire import ask
from groundwire.errors import ModelNotChosenError
from tests.standins.papers import EuropePmc, OpenAlex, Paper

SERVICES = {"openalex": OpenAlex, "europepmc": EuropePmc}
SCHEMAS = {"prose": None, "text": str, "yes-or-no": bool}
FINDINGS = re.compile("RESULT|FINDING|CONCLUSION")


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def sections_in(original: Path) -> dict[str, list[tuple[str, str]]]:
    return {
        name: [*zip(e["LABELS"], e["CONTEXTS"], strict=True), ("CONCLUSION", e["LONG_ANSWER"])]
        for name, e in json.loads(original.read_bytes()).items()
    }


def papers_of(folder: Path, questions: list[dict], printed: dict | None = None) -> list[Paper]:
    texts = {each["id"]: each["text"] for each in lines(folder / "corpus.jsonl")}
    whole = {e["id"]: "\n\n".join(texts.pop(n, "") for n in e["relevant"]) for e in questions}
    if printed:  # Without the sections' names, which would give the conclusion away.
        whole = {name: " ".join(text for _, text in printed[name]) for name in whole}
    return [
        Paper(f"Study {n}", text, f"10.5555/{name}", (f"Ada Lorne{'s' * (n % 3)}",))
        for n, (name, text) in enumerate((whole | texts).items())
    ]


def measure(serving, papers, questions, schema, hide: bool, sections: dict) -> Counter:
    by_doi, counts = {paper.doi: paper for paper in papers}, Counter[str]()
    with serving(papers) as service:
        settings = service.settings | {"cache": "off", "retrieve": "always"}
        for each in questions:
            doi = f"10.5555/{each['id']}"
            service.hidden = {doi} if hide else set()
            counts["questions"] += 1
            try:
                result = ask(each["question"], schema, **settings)
            except ModelNotChosenError:
                continue
            shown = [source.work.doi for source in result.sources]
            library = bibtexparser.parse_string(result.bibtex())
            cited = [entry["doi"] for entry in library.entries]
            counts["right paper shown"] += doi in shown
            counts["shown first"] += shown[:1] == [doi]
            counts["answered"] += result.status == "answered"
            counts["right paper cited"] += doi in cited
            counts["only others cited"] += bool(cited) and doi not in cited
            quoted = {
                label
                for label, text in sections.get(each["id"], ())
                if any(cited.quote[-40:] in text for cited in result.citations)
            }
            counts["quoted from the conclusion"] += "CONCLUSION" in quoted
            counts["from that or the results"] += any(map(FINDINGS.search, quoted))
            if isinstance(result.output, bool):
                counts["as labelled"] += each["answers"] == ["yes" if result.output else "no"]
            counts["references"] += len(cited) + len(library.failed_blocks)
            counts["as the service gave them"] += sum(
                (entry["author"], entry["title"].strip("{}"), entry["year"], entry["journal"])
                == (paper.authors[0], paper.title, paper.day[:4], paper.venue)
                for entry, paper in zip(library.entries, map(by_doi.get, cited), strict=True)
            )
        counts["requests"] = len(service.requests)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--skip", type=int, default=200, help="The first 200 were used in tuning.")
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--schema", choices=SCHEMAS, default="prose")
    parser.add_argument("--service", choices=SERVICES, action="append")
    parser.add_argument("--hide-relevant", action="store_true", help="Without the right paper.")
    parser.add_argument("--original", type=Path)
    parser.add_argument("--whole", action="store_true")
    given = parser.parse_args()
    logging.disable()
    questions = lines(given.folder / "questions.jsonl")
    sections = sections_in(given.original) if given.original else {}
    papers = papers_of(given.folder, questions, sections if given.whole else None)
    asked, schema = questions[given.skip :][: given.limit], SCHEMAS[given.schema]
    for name in given.service or SERVICES:
        counts = measure(SERVICES[name], papers, asked, schema, given.hide_relevant, sections)
        print(name, dict(counts), flush=True)


if __name__ == "__main__":
    main()
