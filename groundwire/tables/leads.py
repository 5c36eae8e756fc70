"""Where a person would best look for a field that was not found."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log

from groundwire.fields import Field
from groundwire.language.sentences import sentences_of
from groundwire.language.terms import terms, weighted_terms
from groundwire.schemas.results import Source

_KEY = "groundwire_lead"
_MOST_CHARACTERS = 300


def leads_in(sources: Sequence[Source], wanted: Mapping[str, Field]) -> list[Source]:
    """For each field, the line that has most of its rarer words, as a source of its own."""
    lines = [
        (source, sentence, set(terms(sentence)))
        for source in (sources if wanted else ())
        for line in source.text.splitlines()
        for sentence in sentences_of(line)
    ]
    holding = Counter(term for *_, held in lines for term in held)

    def leads() -> Iterator[Source]:
        for key, field in wanted.items():
            name = " ".join(field.names)
            weights = weighted_terms({field.description: 0.5, name: 1})
            worth = {t: w * log(1 + len(lines) / (holding[t] or 1)) for t, w in weights.items()}
            own = set(terms(name))
            # Half of its name at least, or any line with a "the" would do.
            near = [each for each in lines if own and 2 * len(own & each[2]) >= len(own)]
            if near:
                source, line, _ = max(near, key=lambda each: sum(worth.get(t, 0) for t in each[2]))
                told = {"text": line.strip()[:_MOST_CHARACTERS], "metadata": {_KEY: key}}
                yield source.model_copy(update=told)

    return list(leads())


def is_lead(source: Source) -> bool:
    return _KEY in source.metadata


def lead_for(key: str, sources: Sequence[Source]) -> Source | None:
    return next((each for each in reversed(sources) if each.metadata.get(_KEY) == key), None)
