"""A typed, cited question under each strategy, against a real server.

python -m benchmarks.servers URL MODEL [QUESTIONS]
"""

import sys

from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from pydantic import BaseModel

from groundwire import Cited, GroundwireError, ask

FACTS = {
    "How long is the Alder Bridge?": ("The Alder Bridge is 412 metres long.", 412),
    "How long is the Fenwick Tunnel?": ("The Fenwick Tunnel is 2380 metres long.", 2380),
    "How long is Marsh Pier?": ("Marsh Pier is 95 metres long.", 95),
}


class Length(BaseModel):
    metres: Cited[int]


def outcome(question: str, **settings) -> str:
    fact, metres = FACTS[question]
    search = RunnableLambda(lambda _: [Document(fact)])
    fewest = {"retrieve": "always", "subquestions": 0, "cache": "off", "reranker": "off"}
    settings["max_tokens"] = 200
    try:
        result = ask(question, Length, search=search, verifier="off", **fewest, **settings)
    except GroundwireError as error:
        return f"{type(error).__name__}: {error}"
    if result.output is None:
        return result.status
    verdict = "right" if result.output.metres.value == metres else "WRONG"
    return f"{verdict} at try {len(result.attempts)}, quoting {result.output.metres.quote!r}"


def main(url: str, model: str, questions: str = "3") -> None:
    for strategy in ("native", "prompt", "tool", "auto"):
        for question in list(FACTS)[: int(questions)]:
            print(strategy, outcome(question, base_url=url, model=model, strategy=strategy))


if __name__ == "__main__":
    main(*sys.argv[1:])
