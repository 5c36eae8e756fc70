"""What a contract says of itself: when it was made, and when it starts and ends."""

from functools import cache

import regex

from groundwire.language.labels import concept_of
from groundwire.language.lexicon import ENGLISH, any_of, languages, listed, pattern_of

MADE, STARTS, ENDS = "signing_date", "start_date", "end_date"
TERM, LAW = "term", "governing_law"

_ASIDE = regex.compile(r" ?\([^()]*\)")
# A verb may stand this far before its date. A contract may be ended for much that is no date.
_REACH = {MADE: 65, STARTS: 55, ENDS: 32}
_A_NOTE = 50
# "Section 4 of this Agreement" is not the whole, though "the term of this Agreement" is.
_NO_SUBJECT = regex.compile(r"(?ri)(\S+) of $")
_NO_SUBJECT_OF_A_DATE = regex.compile(r"(?ri)(\S+) (?:of|with|under|in|to|during|for) $")
_RELATIVE = regex.compile(r"(?r)(\w+),? (?:which|that|whose \w+) (?:(?:shall|will|is|was) )?$")
_AT_AN_EVENT = regex.compile(r" (?:only )?(?:when|once|upon|(?:on|from) the (?:day|date))\b")


def concepts_of_a_date(sentence: str, start: int, is_in_the_head: bool = False) -> list[str]:
    """By the words that come before it. None, if they are about another text."""
    lead = _ASIDE.sub("", sentence[:start]).rstrip(" :")
    found = {
        concept: cue
        for concept, reach in _REACH.items()
        for cue in [*cues_of(concept).finditer(lead, max(len(lead) - reach - 12, 0))][-1:]
        if len(lead) - cue.end() <= reach and not regex.search(r"\d{4}", lead[cue.end() :])
    }
    if not found or pattern_of("choosing").search(lead):
        return []
    last = max(found, key=lambda concept: found[concept].end())
    before, after = lead[: found[last].start()], lead[found[last].end() :]
    if pattern_of("bounding").search(after) or _is_about_another_thing(before):
        return []
    concepts = [ENDS] if last == ENDS else [each for each in found if each != ENDS]
    # In "This Amendment to the Lease of 2019 is made on", the verb is not the nearest text's.
    is_its_verb = last == MADE and before.endswith(" is ") and begins_with_itself(lead)
    subject = "this" if is_its_verb else _subject(lead, _NO_SUBJECT_OF_A_DATE)
    is_a_note = not subject and len(sentence) < _A_NOTE and cues_of(last).match(lead)
    if subject == "this" or (is_in_the_head and (subject == "title" or is_a_note)):
        return concepts
    # An amendment gives "the Agreement" a new end, and also says when that one was made.
    return [each for each in concepts if each != MADE] if subject == "itself" else []


def is_about_itself(lead: str) -> bool:
    """Whether the last text that it names is the one that it stands in."""
    return _subject(_ASIDE.sub("", lead), _NO_SUBJECT) in ("this", "itself")


def starts_at_an_event(sentence: str) -> bool:
    """Other than its signing, as in "This Agreement takes effect when the bank consents"."""
    return any(
        _AT_AN_EVENT.match(sentence, cue.end())
        and begins_with_itself(sentence[: cue.start()])
        and not any(pattern_of(e).search(sentence, cue.end()) for e in ("its_own_day", "signing"))
        for cue in cues_of(STARTS).finditer(sentence)
    )


def names_itself(text: str) -> bool:
    return any(each["this"] for each in _subjects().finditer(text))


def begins_with_itself(text: str) -> bool:
    """As its first sentence does, perhaps after a title."""
    own = next((each for each in _subjects().finditer(text) if each["this"]), None)
    return own is not None and not regex.search(r"\b\p{Ll}{3}|,", text[: own.start()])


@cache
def cues_of(concept: str) -> regex.Pattern[str]:
    tables = (each.table("clauses") for each in languages().values())
    return regex.compile(any_of(e for own in tables for e in own.get(concept, ())), regex.I)


def _is_about_another_thing(before_a_verb: str) -> bool:
    """As in "this Agreement fixes prices until", or "a depot whose permit expires"."""
    for own in [*_subjects().finditer(before_a_verb)][-1:]:
        is_its_object = cues_of(ENDS).fullmatch("".join(before_a_verb[: own.start()].split()[-1:]))
        if is_its_object or _does_something_else(before_a_verb[own.end() :]):
            return True
    thing = _RELATIVE.search(before_a_verb)
    return bool(
        thing and not pattern_of("instruments").match(thing[1]) and concept_of(thing[1]) != TERM
    )


def _does_something_else(words: str) -> bool:
    """By the first that carries meaning. A name, a comma or a length of time ends the search."""
    usual = {*listed("lasting"), *languages()[ENGLISH].words("function_words")}
    found = regex.finditer(r"\G (?!for |\S+ (?:year|month))(\p{Ll}+)", words)
    verb = next((each for each in found if each[1] not in usual), None)
    return verb is not None and not any(cues_of(e).match(words, verb.start(1)) for e in _REACH)


def _subject(lead: str, demoting: regex.Pattern[str]) -> str | None:
    for last in [*_subjects().finditer(lead)][-1:]:
        whose = demoting.search(lead, endpos=last.start())
        return "other" if whose and concept_of(whose[1]) != TERM else last.lastgroup
    return None


@cache
def _subjects() -> regex.Pattern[str]:
    kind, this, itself = (f"(?i:{any_of(listed(e))})" for e in ("instruments", "this", "itself"))
    word = rf"(?:(?!THE\b|THAT\b|{this})[\p{{Lu}}\d][^\s:;]*|and|of|for|to|&|{kind})"
    name = rf"(?:(?:\s+{word}){{0,12}}|\s+\S+(?:\s+{word}){{0,3}})\s+{kind}"
    return regex.compile(
        rf"(?P<this>{this}{name})|(?P<itself>{itself}(?! (?:of|and) \p{{Lu}}| of the \p{{Ll}}))"
        rf"|(?P<title>^(?!(?i:the|an?|whereas)\b)(?:{word}\s+){{0,12}}{kind})|(?P<other>{kind})"
    )
