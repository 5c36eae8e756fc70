"""Whether a line speaks of the time that a question is about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Literal

from groundwire.language.lexicon import pattern_of
from groundwire.language.periods import Period, TimeAsked, periods_in, time_asked
from groundwire.schemas.evidence import Freshness
from groundwire.verification.evidence import Evidence, Line, Sources

Fit = Literal["other", "unknown", "timely"]

# How long what a page says is taken to hold. A market rests over a long weekend.
_HOLDS_FOR = {"minutes": timedelta(4), "days": timedelta(365)}


@dataclass(frozen=True)
class Timing:
    today: date
    asked: TimeAsked
    pace: Freshness
    """How fast the answer changes. With "months", it is taken not to."""
    expires: bool
    """False for the caller's own documents, which hold until a later one says otherwise."""

    @classmethod
    def of(cls, question: str, judged: Freshness | None, today: date, expires: bool) -> "Timing":
        asked, pace = time_asked(question, today), judged or "months"
        if asked.period and asked.period.first <= today <= asked.period.last:
            asked = TimeAsked("now") if asked.period.first == asked.period.last else asked
        is_present = asked.kind in ("now", "unsaid")
        changes = asked.kind == "now" or pattern_of("posts").search(question) or not expires
        return cls(
            today, asked, "days" if pace == "months" and changes and is_present else pace, expires
        )

    def for_papers(self) -> "Timing":
        """A finding stands however old it is, unless the question is expressly about now."""
        return replace(self, pace="days" if self.asked.kind == "now" else "months")

    @property
    def wants_the_latest(self) -> bool:
        return self.asked.kind in ("now", "unsaid") and self.pace != "months"

    @property
    def oldest(self) -> date | None:
        """The first day whose pages still tell the present, if that is what is asked."""
        return (
            self.today - _HOLDS_FOR[self.pace] if self.wants_the_latest and self.expires else None
        )

    def day_of(self, line: Line, sources: Sources) -> date | None:
        """The last day on which it is known to have held."""
        published = _published(line, sources)
        named = max((min(e.last, self.today) for e in named_in(line, sources)), default=None)
        is_past = time_asked(line.text, self.today).kind not in ("now", "unsaid")
        # A price is that of the day that is named. "She was made chief in 2019" may hold still.
        if named and is_past and self.pace == "minutes":
            return min(named, published or named)
        return published or named

    def fit(self, line: Line, sources: Sources) -> Fit:
        if self.asked.period:
            return self._fit_to(self.asked.period, line, sources)
        day, oldest = self.day_of(line, sources), self.oldest
        if oldest is None or day is None:
            return "unknown"
        if day >= oldest:
            return "timely"
        return "other" if self.pace == "minutes" or _published(line, sources) else "unknown"

    def is_out_of_time(self, source: Mapping[str, Any]) -> bool:
        """Whether nothing that it says can be of the time asked about."""
        lines = Evidence([source]).lines if source.get("published") else []
        return bool(lines) and all(self.fit(line, [source]) == "other" for line in lines)

    def _fit_to(self, period: Period, line: Line, sources: Sources) -> Fit:
        source, published = sources[line.source], _published(line, sources)
        named = named_in(line, sources)
        if any(map(period.overlaps, named)):
            return "timely"
        around = periods_in(f"{source['title']}\n{source['text']}", line.conventions, published)
        if any(map(period.overlaps, around)) or not published:
            return "unknown"
        slack = _HOLDS_FOR.get(self.pace, _HOLDS_FOR["days"])
        if period.first <= published <= period.last:
            return "timely"
        is_near = period.first - slack <= published <= period.last + _HOLDS_FOR["minutes"]
        # A report on a past event need not name its year. The present tense is of the page's day.
        is_of_its_day = bool(named) or time_asked(line.text, self.today).kind != "past"
        return "other" if self.expires and is_of_its_day and not is_near else "unknown"


def named_in(line: Line, sources: Sources) -> list[Period]:
    return periods_in(line.text, line.conventions, _published(line, sources))


def _published(line: Line, sources: Sources) -> date | None:
    stamp = sources[line.source].get("published")
    return datetime.fromisoformat(str(stamp)).date() if stamp else None
