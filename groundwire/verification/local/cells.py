"""A value in a table or a form is judged by its headers or its label."""

from collections.abc import Sequence

from groundwire.language.dates import Date
from groundwire.verification import wording
from groundwire.verification.cutting import Assertion
from groundwire.verification.local.clauses import is_doubted
from groundwire.verification.local.findings import Finding
from groundwire.verification.local.inquiry import Inquiry
from groundwire.verification.lookup import LIKELY, Options
from groundwire.verification.lookup.asks import Kind
from groundwire.verification.lookup.entries import Entry, is_a_sentence
from groundwire.verification.mentions import Mention, Sought

_SUREST = 0.99
# Somebody has proposed this value, so "none of these" is less likely than for one that is sought.
_WORTH_OF_NONE = 0.25
_CLEARLY_BETTER = 3
_AT_ALL, _OF_NOTE = 0.02, 0.1
_UNRIVALLED = 0.6


def examine_cell(
    assertion: Assertion, mentions: Sequence[Mention], inquiry: Inquiry
) -> Finding | None:
    """None where labels do not settle it."""
    sought = inquiry.sought(assertion)
    options = inquiry.lookup.options(assertion, kind_of(assertion, sought))
    # A name that stands in very many lines has been sought only in some.
    offered = {e.line for e in options.chances if inquiry.owners.allows(assertion, e.line)}
    known = [*mentions, *sought.mentions([*offered - {each.line for each in mentions}])]
    own = [each for each in options.chances if states(each, sought, known)]
    best = max(own, key=options.chances.__getitem__, default=None)
    if assertion.member:
        return (
            found_at(best, options.alone(best)) if best and options.alone(best) >= LIKELY else None
        )
    chance = sum(options.chances[each] for each in own)
    others = (each for each in options.ranked if each[0] not in own)
    rival, theirs = next(others, (None, 0))
    weighed = chance / (1 - (1 - _WORTH_OF_NONE) * options.of_none)
    if best and weighed >= LIKELY:
        return found_at(best, weighed)
    # A question has words that no header has, so it is enough that no other cell comes near.
    is_ahead = best and best.column and chance > max(_CLEARLY_BETTER * theirs, _AT_ALL)
    if best and is_ahead and wording.answers_the_question(assertion):
        return found_at(best, _UNRIVALLED)
    cells = (each.line.cell_at(each.start) for each in mentions)
    may_state = inquiry.lookup.sieve_for(assertion)
    is_in_passing = theirs >= LIKELY and not any(may_state(each.line) for each in mentions)
    if not (is_in_passing or all(cell and not is_a_sentence(cell.text) for cell in cells)):
        return None  # A sentence may say it.
    if rival and rival.cell and any(e.line.cell_at(e.start) is rival.cell for e in mentions):
        return None  # Its label is this value's too.
    is_close = weighed > _OF_NOTE and theirs >= chance
    if rival and (is_close or theirs > max(_CLEARLY_BETTER * chance, _OF_NOTE)):
        reason = f'The sources seem to give "{rival.wording[:80]}" for this.'
        lines = [(best.line if best else mentions[0].line), rival.line]
        return Finding(
            lines=[*dict.fromkeys(lines)], lacking=reason, chance=weighed, rival=rival.mention
        )
    outdated = [each for each in options.outdated if states(each, sought, mentions)]
    if outdated and not best:
        reason = (
            f'It stands under "{outdated[0].column or outdated[0].label}", which is another time.'
        )
        return Finding(lines=[outdated[0].line], lacking=reason, cell=outdated[0].cell)
    return None


def examine_stated(
    assertion: Assertion, mentions: Sequence[Mention], inquiry: Inquiry
) -> Finding | None:
    """A figure that a sentence gives under the field's own name. The reader misses some."""
    sought, question = inquiry.sought(assertion), wording.as_question(assertion)
    for entry, chance in inquiry.lookup.stated(assertion, kind_of(assertion, sought)).ranked[:1]:
        is_plain = not is_doubted(entry.mention, question)
        if chance >= LIKELY and is_plain and states(entry, sought, mentions):
            return found_at(entry, chance)
    return None


def examine_looked_up(assertion: Assertion, inquiry: Inquiry) -> Finding | None:
    """A statement that is just a cell with its headers."""
    options: Options = inquiry.lookup.options(assertion, "text")
    for entry, chance in options.ranked[:1]:
        if entry.statement == assertion.value and chance >= LIKELY:
            return found_at(entry, chance)
    return None


def found_at(entry: Entry, chance: float) -> Finding:
    return Finding(lines=[entry.line], chance=min(chance, _SUREST), cell=entry.cell)


def kind_of(assertion: Assertion, sought: Sought) -> Kind:
    if not isinstance(assertion.value, str):
        return "number"
    is_a_day = len(sought.figures) == 1 and isinstance(sought.figures[0], Date) and not sought.keys
    return "date" if is_a_day and not wording.answers_the_question(assertion) else "text"


def states(entry: Entry, sought: Sought, mentions: Sequence[Mention]) -> bool:
    """Words must be most of the entry: "Birch" is not what "Acme, not Birch" says."""
    if entry.meant:
        return entry.meant == sought.text
    line, start, end = entry.mention
    inside = [m for m in mentions if m.line is line and m.start < end and start < m.end]
    if entry.quantity or not inside:
        return bool(inside) and not (sought.keys - entry.line.keys)
    return sum(each.end - each.start for each in inside) >= (end - start) / 2
