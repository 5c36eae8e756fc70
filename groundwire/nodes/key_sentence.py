"""The sentence to point the embedded model at. The reranker finds it more surely than the model."""

from groundwire.backends.protocols import Reranker
from groundwire.backends.sentences import sentences_of
from groundwire.nodes.selection import passage
from groundwire.schemas.state import Ranked


def key_sentence(question: str, source: Ranked, reranker: Reranker) -> str:
    sentences = sentences_of(source["text"])
    parts: list[Ranked] = [{**source, "text": each} for each in sentences]
    scores = reranker.scores(question, [passage(part) for part in parts])
    return sentences[scores.index(max(scores))]
