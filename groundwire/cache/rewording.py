"""Whether two questions ask the same thing.

No distance between vectors settles that: Paris to Rome and Rome to Paris are all but one point. So
the words decide what may differ, and the embedder can only object.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from groundwire.cache.reading import Reading, Term, read
from groundwire.cache.words import LEXICON, wording

_LEAST_SIMILARITY = 0.85
# Comparing the order of words takes cubic time, so longer questions have to be repeated exactly.
_MOST_WORDS = 80
_YEAR = re.compile(r"(19|20)\d\d")
_SUPERLATIVES = set(LEXICON["english"]["superlatives"].split())
_LOGIC = {"and", "or"}
_JOINERS = {*_LOGIC, "vs", "versus", "/"}
_PIVOTS = {"of", "in", "on", "at", "for", "to", "from", "by", "with", "as", "than", "if", "'s"}


def same_question(one: str, other: str, similarity: float) -> bool:
    """`similarity` is the cosine of their vectors."""
    if similarity < _LEAST_SIMILARITY:
        return False
    if wording(one) == wording(other):
        return True
    a, b = read(one), read(other)
    return (
        max(len(a.terms), len(b.terms)) <= _MOST_WORDS
        and a.asks == b.asks
        and len({a.tense, b.tense} - {None}) <= 1
        and _same_names(a, b)
        and _same_subject(a, b)
        and _same_logic(a, b)
        and _same_roles(a, b)
        and _same_order(a, b)
    )


def _same_names(a: Reading, b: Reading) -> bool:
    """Stems alone would take Adams for Adam, and sets 2 + 2 + 2 for 2 + 2."""
    names_a, names_b = ({t.stem: t.word for t in one.terms if t.name} for one in (a, b))
    marks_a, marks_b = (
        Counter(t.word for t in one.terms if t.name and not t.word.islower()) for one in (a, b)
    )
    return marks_a == marks_b and all(names_b.get(s, word) == word for s, word in names_a.items())


def _same_subject(a: Reading, b: Reading) -> bool:
    """Only light words may differ: any other could narrow the subject, or be an opposite."""
    shared = _shared_stems(a, b)
    only_a, only_b = ([t for t in one.content if t.stem not in shared] for one in (a, b))
    if not (extra := only_a + only_b):
        return bool(shared)
    spelled = {term.word for term in extra}
    singles_out = spelled & _SUPERLATIVES and "way" not in spelled and not (only_a and only_b)
    return all([shared, a.english, b.english, not singles_out, *(term.light for term in extra)])


def _same_logic(a: Reading, b: Reading) -> bool:
    """France and Spain is not France or Spain, and where both words occur, nothing may move."""
    logic_a, logic_b = ([t.word for t in one.terms if t.word in _LOGIC] for one in (a, b))
    if {*logic_a, *logic_b} != _LOGIC:
        return True
    order_a, order_b = (
        [t.stem for t in one.terms if t.word in _LOGIC or not (t.filler or t.light)]
        for one in (a, b)
    )
    return order_a == order_b


def _same_roles(a: Reading, b: Reading) -> bool:
    """From Paris is not to Paris, and the teacher's son is not the teacher of the son."""
    shared = _shared_stems(a, b)
    roles_a, roles_b = (
        {(t.role, t.stem) for t in one.content if t.role and t.stem in shared} for one in (a, b)
    )
    lost, gained = roles_a - roles_b, roles_b - roles_a
    names = {term.stem for term in a.terms + b.terms if term.name}
    return not (
        {role for role, _ in lost} & {role for role, _ in gained}
        or {stem for role, stem in lost if role != "of"}
        & {stem for role, stem in gained if role != "of"}
        or any(role == "by" or (role != "of" and stem in names) for role, stem in lost | gained)
    )


def _same_order(a: Reading, b: Reading) -> bool:
    """A phrase may move. Two words may not trade places, unless they are a list."""
    places_b = _places(b)
    shared = [(place, places_b[key]) for key, place in _places(a).items() if key in places_b]
    return not any(
        _traded(a.terms[x_in_a : y_in_a + 1], b.terms[y_in_b : x_in_b + 1])
        for (x_in_a, x_in_b), (y_in_a, y_in_b) in combinations(shared, 2)
        if y_in_b < x_in_b
    )


def _traded(x_to_y: Sequence[Term], y_to_x: Sequence[Term]) -> bool:
    (x, *between, y), between_reversed = x_to_y, y_to_x[1:-1]
    if _pivots(between) & _pivots(between_reversed):
        return True  # Cats chase dogs; dogs chase cats.
    if all(any(t.filler and t.word in _JOINERS for t in b) for b in (between, between_reversed)):
        return False
    if not (between or between_reversed):
        return "not" not in (x.word, y.word)  # Milk chocolate; chocolate milk.
    marked = (x.role and y.role) or (y_to_x[0].role and y_to_x[-1].role)
    return x.name and y.name and _is_number(x) == _is_number(y) and not marked


def _is_number(term: Term) -> bool:
    return term.word[-1].isdigit()


def _shared_stems(a: Reading, b: Reading) -> set[str]:
    return {term.stem for term in a.content} & {term.stem for term in b.content}


def _places(reading: Reading) -> dict[tuple[str, int], int]:
    """Where the first, second, ... occurrence of each word stands, if its place matters."""
    years = [term.word for term in reading.terms if _YEAR.fullmatch(term.word)]
    free = {"difference", *years} if len(years) == 1 else {"difference"}
    seen: Counter[str] = Counter()
    places = {}
    for place, term in enumerate(reading.terms):
        if not term.filler and term.word not in free:
            seen[term.stem] += 1
            places[term.stem, seen[term.stem]] = place
    return places


def _pivots(terms: Sequence[Term]) -> set[str]:
    return {term.stem for term in terms if not term.filler or term.word in _PIVOTS}
