"""The sentence to point the embedded model at. The reranker finds it more surely than the model."""

from groundwire.models.protocols import Reranker
from groundwire.nodes.selection import passage
from groundwire.schemas.state import Ranked
from groundwire.text import sentences_of


def key_sentence(question: str, source: Ranked, reranker: Reranker) -> str:
    sentences = sentences_of(source["text"])
    parts: list[Ranked] = [{**source, "text": each} for each in sentences]
    scores = reranker.scores(question, [passage(part) for part in parts])
    return sentences[scores.index(max(scores))]
