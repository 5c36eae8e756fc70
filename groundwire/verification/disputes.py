"""What becomes of a verified value, given its sources' dates and what other sources say.

In order: the time that is asked about, an amendment, a later date where the fact changes, and
clearly more independent sources. What none of these settles is disputed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from groundwire.language.periods import periods_in
from groundwire.language.words import keys_of
from groundwire.schemas.claims import Citation, Claim, Rival
from groundwire.schemas.drafts import Located
from groundwire.verification.agreement import agree
from groundwire.verification.amending import amends
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Line, Sources
from groundwire.verification.formulas import DOUBTED
from groundwire.verification.timing import Timing, named_in

OUTDATED = "It was true at another time"
UNDATED = "Its source has no date, and such a value changes."

_UNDATED_CONFIDENCE = {"minutes": 0.6, "days": 0.8}
_DISPUTED_CONFIDENCE = 0.4
_CLEARLY_MORE = 2
_COPY_SHARE = 0.9
_SHARED_LABELS = {"ac", "co", "com", "edu", "go", "gob", "gov", "ne", "net", "or", "org"}


@dataclass(frozen=True)
class _Side:
    value: Any
    lines: list[Line]
    citations: list[Citation]


class Court:
    """A claim's `rivals` come in as all that other lines give for it, also those that agree."""

    def __init__(self, sources: Sources, timing: Timing) -> None:
        self._sources, self._timing = sources, timing

    def ruling(self, claim: Claim, assertion: Assertion) -> Claim:
        """Its value is a rival's, if that one wins."""
        if claim.verdict != "supported" or claim.formula or not claim.citations:
            return claim
        if not (claim.rivals or self._timing.oldest or self._timing.asked.period):
            return claim
        sides = self._sides(claim)
        winner, why = self._winner(sides)
        own, best = sides[0], winner or sides[0]
        losers = [e for e in sides if e is not best and not self._is_of_another_year(e, best)]
        rivals = [Rival(value=each.value, citations=each.citations) for each in losers]
        ruled = claim.model_copy(
            update={"rivals": rivals, "reason": why if rivals else claim.reason}
        )
        if winner is None and rivals:
            changes = {"confidence": _DISPUTED_CONFIDENCE, "reason": _differing(best, losers)}
            return ruled.model_copy(update={"verdict": "disputed", **changes})
        if best is not own:
            ruled = ruled.model_copy(update={"value": best.value, "citations": best.citations})
        return self._dated(ruled, best, assertion)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._sources)

    def _sides(self, claim: Claim) -> list[_Side]:
        sides = [self._side(claim.value, claim.citations)]
        for rival in claim.rivals:
            side = self._side(rival.value, rival.citations)
            same = next((n for n, each in enumerate(sides) if agree(each.value, side.value)), None)
            if same is None:
                sides.append(side)
            else:
                old = sides[same]
                lines, citations = [*old.lines, *side.lines], [*old.citations, *side.citations]
                sides[same] = replace(old, lines=lines, citations=citations)
        return [side for side in sides if side.lines] or sides[:1]

    def _side(self, value: Any, citations: list[Citation]) -> _Side:
        places = (Located(path="", source=e.source, start=e.start, end=e.end) for e in citations)
        return _Side(value, self._evidence.under(places), citations)

    def _winner(self, sides: list[_Side]) -> tuple[_Side | None, str | None]:
        rules: list[tuple[Callable[[list[_Side]], list[_Side]], str]] = [
            (self._of_the_time, "The others are of another time than the one asked about."),
            (self._amending, "It amends what the others say."),
            (self._latest, "Its source is the latest, and such a value changes."),
            (self._most_attested, "Clearly more independent sources give it."),
        ]
        why = None
        for rule, reason in rules:
            if len(sides) > 1:
                sides, why = rule(sides) or sides, reason
        return (sides[0], why) if len(sides) == 1 else (None, None)

    def _of_the_time(self, sides: list[_Side]) -> list[_Side]:
        fits = [self._fits(side) for side in sides]
        timely = [side for side, own in zip(sides, fits, strict=True) if "timely" in own]
        return timely or [side for side, own in zip(sides, fits, strict=True) if own != {"other"}]

    def _amending(self, sides: list[_Side]) -> list[_Side]:
        def corrects(line: Line, own: _Side) -> bool:
            """A page may say "replaces" of anything, so it must name the value that it corrects."""
            others = [each for each in sides if each is not own]
            named = (keys_of(str(each.value).removesuffix(".0")) <= line.keys for each in others)
            changed = (amends(line, e, self._sources) for each in others for e in each.lines)
            return any(changed) and (not self._timing.expires or any(named))

        return [side for side in sides if any(corrects(line, side) for line in side.lines)]

    def _latest(self, sides: list[_Side]) -> list[_Side]:
        days = [self._day(side) for side in sides]
        changes = self._timing.wants_the_latest or self._amending(sides)
        if not changes or None in days:
            return []
        last = max(filter(None, days))
        return [side for side, day in zip(sides, days, strict=True) if day == last]

    def _most_attested(self, sides: list[_Side]) -> list[_Side]:
        counts = sorted(
            (sum(1 for _ in self._independent(e.lines)), n) for n, e in enumerate(sides)
        )
        return [sides[counts[-1][1]]] if counts[-1][0] >= _CLEARLY_MORE * counts[-2][0] else []

    def _independent(self, lines: Sequence[Line]) -> Iterator[Line]:
        """Pages of one site count once, and so do copies of one text."""
        for number, line in enumerate(lines):
            site = _site(self._sources[line.source]["url"])
            if not any(
                site == _site(self._sources[each.source]["url"])
                or len(line.keys & each.keys) >= _COPY_SHARE * len(line.keys | each.keys)
                for each in lines[:number]
            ):
                yield line

    def _is_of_another_year(self, one: _Side, other: _Side) -> bool:
        """Each says which time it speaks of, so they do not disagree."""
        own, theirs = (
            [p for e in s.lines for p in named_in(e, self._sources)] for s in (one, other)
        )
        is_apart = own and theirs and not any(a.overlaps(b) for a in own for b in theirs)
        return bool(is_apart) and not _is_a_day(one)

    def _dated(self, claim: Claim, side: _Side, assertion: Assertion) -> Claim:
        fits, day = self._fits(side), self._day(side)
        # Of an object's fields, the question's pace tells nothing: a firm's founding does not age.
        is_a_price = self._timing.pace == "minutes" and not _is_a_whole_day(side)
        is_a_day = _is_a_day(side) and not is_a_price
        if not assertion.prose and (assertion.row or len(assertion.fields) > 1 or is_a_day):
            return claim
        if fits == {"other"}:
            reason = f"{OUTDATED}: its source is of {day}."
            changes = {"verdict": "unsupported", "confidence": DOUBTED, "reason": reason}
            return claim.model_copy(update=changes)
        if self._timing.oldest and "timely" not in fits:
            confidence = min(claim.confidence or 1, _UNDATED_CONFIDENCE[self._timing.pace])
            return claim.model_copy(update={"confidence": confidence, "reason": UNDATED})
        return claim

    def _fits(self, side: _Side) -> set[str]:
        return {self._timing.fit(line, self._sources) for line in side.lines}

    def _day(self, side: _Side) -> date | None:
        days = (self._timing.day_of(line, self._sources) for line in side.lines)
        return max(filter(None, days), default=None)


def _is_a_day(side: _Side) -> bool:
    """When something happened stays as it is."""
    return bool(periods_in(str(side.value)))


def _is_a_whole_day(side: _Side) -> bool:
    """2034 may be a year or a price."""
    return any(each.first == each.last for each in periods_in(str(side.value)))


def _differing(own: _Side, others: Sequence[_Side]) -> str:
    values = " or ".join(str(each.value)[:80] for each in (own, *others))
    return f"Its sources differ, and nothing settles it: {values}"


def _site(url: str) -> str:
    """A file is a site of its own. Under a country's short name, as in co.uk, one label more."""
    labels = (urlsplit(url).hostname or "").split(".")
    is_shared = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SHARED_LABELS
    return ".".join(labels[-2 - is_shared :]) or url
