"""What the sources say on a yes-or-no question, in their own sentences and with no verdict."""

from collections.abc import Sequence

import regex

from groundwire.language.words import keys_of
from groundwire.retrieval.scoring import Scorer, log_odds
from groundwire.schemas.evidence import Snippet
from groundwire.schemas.state import Ranked
from groundwire.verification.evidence import Evidence, Line

NO_VERDICT = (
    "This is what the closest source says, not a yes or a no. To weigh it takes a chat model."
)

_MOST_SCORED, _MOST_QUOTED = 6, 2
# Added to the reranker's log-odds, for the share of the question's words that a text has.
_FOR_ITS_WORDS = 8
# A paper is about one thing. Any other text may name the subject and be silent on the point.
_SURE_OF_A_PAPER, _SURE_OF_A_SENTENCE = 5, 8
_ONLY_ASKS = regex.compile(
    r"(?i)\?\W*$|^(?:\w+: )?to \w+ |\b(?:aim|purpose|objective|goal)s?(?::| of th| was\b)"
    r"|\b(?:aimed|sought) to\b|(?<!regardless of )\bwhether\b(?! or not)|\bhypothesi[sz]ed\b"
)
_TELLS_THE_METHOD = regex.compile(
    r"(?i)\b(?:w(?:as|ere)|we) (?:\w+ly |also |then )?(?:analy[sz]|assess|calculat|collect|compar"
    r"|conduct|determin|divid|enroll|evaluat|examin|exclud|includ|investigat|measur|obtain|perform"
    r"|randomi[sz]|record|recruit|review|studi|us)ed\b|\bstatistically significant\.$"
)
_TELLS_A_FINDING = regex.compile(
    r"(?i)\b(?:significant|associat|correlat|suggest|indicate|conclu|show|found|no differen"
    r"|higher|lower|than\b|similar|improved|increased|decreased|reduced)|\bp ?[<=>]|\d ?%"
)


def bearing_on(question: str, sources: Sequence[Ranked], scorer: Scorer) -> list[Line]:
    """Empty unless a source is clearly on the question's subject."""
    evidence, keys = Evidence(sources), keys_of(question)
    best = max(sources, key=lambda source: source["score"] or 0)
    told = [line for line in evidence.lines if not _ONLY_ASKS.search(line.text)]

    def worth(score: float | None, lines: Sequence[Line]) -> float:
        held = keys & frozenset().union(*(e.keys | keys_of(e.title) for e in lines))
        share = sum(map(evidence.rarity, held)) / (sum(map(evidence.rarity, keys)) or 1)
        return (0 if score is None else log_odds(score)) + _FOR_ITS_WORDS * share

    def ranked(lines: Sequence[Line]) -> list[tuple[float, Line]]:
        lines = evidence.ranked(keys, {e.text: e for e in lines}.values())[:_MOST_SCORED]
        alone = [Snippet(url="", title=e.title, text=e.text, retrieved_at=0) for e in lines]
        scores = [e["score"] for e in scorer.scored(question, alone) or ()] or [None] * len(lines)
        found = [(worth(score, [line]), line) for score, line in zip(scores, lines, strict=True)]
        return sorted(found, key=lambda each: -each[0])

    if "work" not in best:
        return [line for value, line in ranked(told)[:1] if value >= _SURE_OF_A_SENTENCE]
    own = [line for line in evidence.lines if sources[line.source]["url"] == best["url"]]
    if worth(best["score"], own) < _SURE_OF_A_PAPER:
        return []
    findings = _findings([e for e in own if e in told], keys, best.get("conclusion", ""))
    return sorted((e for _, e in ranked(findings)[:_MOST_QUOTED]), key=lambda line: line.index)


def _findings(lines: Sequence[Line], asked: frozenset[str], conclusion: str) -> list[Line]:
    """Those of the conclusion, unless the abstract breaks off before one."""
    lines = [line for line in lines if not _TELLS_THE_METHOD.search(line.text)]
    closing = [e for e in lines if keys_of(e.text.split(": ", 1)[-1]) <= keys_of(conclusion)]
    on_it = [line for line in lines if line.keys & asked]
    concluding = [line for line in closing if line in on_it]
    telling = [line for line in (*closing, *on_it) if _TELLS_A_FINDING.search(line.text)]
    if not (_TELLS_THE_METHOD.search(conclusion) or _ONLY_ASKS.search(conclusion)):
        return concluding or [line for line in closing if line in telling] or telling or on_it
    return telling or concluding or on_it
