"""The top n as a set. The five most relevant snippets often all hold the same half of an answer."""

import math
from collections import Counter
from collections.abc import Collection

from groundwire.language.terms import terms
from groundwire.retrieval.names import mentions, points_to
from groundwire.retrieval.scoring import log_odds
from groundwire.retrieval.snippets import passage
from groundwire.schemas.state import Ranked

# Both are added to the reranker's log-odds, which run from about -10 to 10.
_FOR_NEW_TERMS = 25.0
_FOR_BEING_NAMED = 12.0
# A name in the question or first snippet counts in full, one in the second this much, and so on.
_FADING = 0.7


def select(
    question: str, snippets: list[Ranked], kept: Collection[str], count: int
) -> list[Ranked]:
    """The most relevant snippet, then in turn the one that adds most to those before it.

    A snippet adds the question's terms that the others lack, the rarer the better, and the page of
    something that they or the question name. Texts in `kept` have a place, if there is room.
    """
    wanted = set(terms(question))
    held = {each["text"]: wanted.intersection(terms(passage(each))) for each in snippets}
    holders = Counter(term for found in held.values() for term in found)
    missing = {term: math.log(1 + len(snippets) / holders[term]) for term in sorted(holders)}
    whole = sum(missing.values()) or 1.0
    named = {each["url"]: float(mentions(question, each)) for each in snippets}
    chosen: list[Ranked] = []

    def worth(snippet: Ranked) -> float:
        new = sum(weight for term, weight in missing.items() if term in held[snippet["text"]])
        unopened = all(snippet["url"] != each["url"] for each in chosen)
        link = named[snippet["url"]] if unopened else 0
        return _log_odds(snippet) + _FOR_NEW_TERMS * new / whole + _FOR_BEING_NAMED * link

    left = sorted(snippets, key=_log_odds, reverse=True)
    while left and len(chosen) < count:
        owed = [each for each in left if each["text"] in kept]
        open_to = owed if len(owed) >= count - len(chosen) else left
        best = max(open_to, key=worth) if chosen else left[0]
        left.remove(best)
        missing = {term: missing[term] for term in missing if term not in held[best["text"]]}
        for each in left:
            if not named[each["url"]] and points_to(best, each):
                named[each["url"]] = _FADING ** len(chosen)
        chosen.append(best)
    return chosen


def _log_odds(snippet: Ranked) -> float:
    return log_odds(snippet["score"] or 0.0)
