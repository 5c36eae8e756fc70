"""Small models cannot weigh a source's date. So code does, before they read."""

from collections.abc import Sequence

import regex

from groundwire.language.periods import periods_in
from groundwire.schemas.state import Ranked, State
from groundwire.verification.timing import Timing

_WHEN = regex.compile(r"(?i)\s+(?:in|on|during|as of|for)\s+(?:\w+,? ){0,2}\d{4}\b")


def timely_first(sources: Sequence[Ranked], timing: Timing) -> list[Ranked]:
    return sorted(sources, key=timing.is_out_of_time)


def in_time(state: State, timing: Timing) -> State:
    """Without the last sources, if they are of another time. The others keep their numbers.

    A year that only the pages' dates give is taken out of the question, as no text could match it.
    """
    sources, period = list(state["sources"]), timing.asked.period
    while sources and timing.is_out_of_time(sources[-1]):
        sources.pop()
    sources = sources or state["sources"]
    texts = (f"{each['title']}\n{each['text']}" for each in sources)
    is_by_date = (
        period
        and any("published" in each for each in sources)
        and not any(period.overlaps(each) for text in texts for each in periods_in(text))
    )
    return {
        **state,
        "sources": sources,
        "asked": _WHEN.sub("", state["asked"]) if is_by_date else state["asked"],
    }
