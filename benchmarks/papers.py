"""Whether the right paper is cited, with no key: `python -m benchmarks.papers PUBMEDQA_FOLDER`.

PubMedQA's abstracts are served by the stand-ins of both services. They have no titles, since a
question is its paper's title, and no conclusions. Passages of other papers are a paper each.
"""

import argparse
import json
import logging
from collections import Counter
from pathlib import Path

import bibtexparser

from groundwire import ask
from tests.standins.papers import EuropePmc, OpenAlex, Paper

SCHEMAS = {"prose": None, "text": str, "yes-or-no": bool}


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def papers_of(folder: Path, questions: list[dict]) -> list[Paper]:
    texts = {each["id"]: each["text"] for each in lines(folder / "corpus.jsonl")}
    whole = {e["id"]: "\n\n".join(texts.pop(n, "") for n in e["relevant"]) for e in questions}
    return [
        Paper(f"Study {n}", text, f"10.5555/{name}", (f"Ada Lorne{'s' * (n % 3)}",))
        for n, (name, text) in enumerate((whole | texts).items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--skip", type=int, default=100, help="The first 100 were used in tuning.")
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--schema", choices=SCHEMAS, default="prose")
    given = parser.parse_args()
    logging.disable()
    questions = lines(given.folder / "questions.jsonl")
    papers = papers_of(given.folder, questions)
    by_doi = {paper.doi: paper for paper in papers}
    for serving in (OpenAlex, EuropePmc):
        counts: Counter[str] = Counter()
        with serving(papers) as service:
            for each in questions[given.skip :][: given.limit]:
                settings = service.settings | {"cache": "off", "retrieve": "always"}
                result, doi = (
                    ask(each["question"], SCHEMAS[given.schema], **settings),
                    f"10.5555/{each['id']}",
                )
                shown = [source.work.doi for source in result.sources]
                library = bibtexparser.parse_string(result.bibtex())
                cited = [entry["doi"] for entry in library.entries]
                counts["questions"] += 1
                counts["right paper shown"] += doi in shown
                counts["shown first"] += shown[:1] == [doi]
                counts["answered"] += result.status == "answered"
                counts["right paper cited"] += doi in cited
                counts["references"] += len(cited) + len(library.failed_blocks)
                counts["as the service gave them"] += sum(
                    (entry["author"], entry["title"].strip("{}"), entry["year"], entry["journal"])
                    == (paper.authors[0], paper.title, paper.day[:4], paper.venue)
                    for entry, paper in zip(library.entries, map(by_doi.get, cited), strict=True)
                )
            counts["requests"] = len(service.requests)
        print(serving.__name__, dict(counts))


if __name__ == "__main__":
    main()
