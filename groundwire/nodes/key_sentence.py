"""The sentence to point the embedded model at. The reranker finds it more surely than the model."""

import regex

from groundwire.backends.protocols import Reranker
from groundwire.nodes.selection import passage
from groundwire.schemas.state import Ranked

# A stop after a capital and at most two more letters is taken for that of "J." or "Mrs.".
_END = regex.compile(
    r"""(?<=(?<!\b\p{Lu}\p{Ll}{0,2})[.!?]["”)]?)\s+(?=["“(]?\p{Lu})|(?<=[。！？])|\n(?=[|*-]|\n)"""
)


def key_sentence(question: str, source: Ranked, reranker: Reranker) -> str:
    sentences = [each.strip() for each in _END.split(source["text"]) if each.strip()]
    parts: list[Ranked] = [{**source, "text": each} for each in sentences]
    scores = reranker.scores(question, [passage(part) for part in parts])
    return sentences[scores.index(max(scores))]
