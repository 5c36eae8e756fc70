"""How near two labels are in meaning, by an embedding model."""

from collections.abc import Sequence

from groundwire.language.lexicon import ENGLISH
from groundwire.models.embedder import open_embedder
from groundwire.models.multilingual import EMBEDDER
from groundwire.models.remembering import Memory
from groundwire.schemas.settings import DEFAULT_EMBEDDER

_memory = Memory(4096)  # Documents of one kind share their labels.


def likenesses(asked: str, labels: Sequence[str], languages: set[str | None]) -> list[float]:
    """Cosines. The weights were fitted to these two models, so the cache's embedder is not used."""
    name = DEFAULT_EMBEDDER if languages <= {ENGLISH, None} else EMBEDDER
    texts = [each.lower() for each in (asked, *labels)]
    own, *others = _memory.of(texts, lambda new: list(open_embedder(name).embed(new)), name)
    return [float(own @ each) for each in others]
