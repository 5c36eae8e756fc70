"""What other lines give for the same thing as a value, found with no chat model."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from typing import Any

import regex

from groundwire.accounting import Usage
from groundwire.extraction.reader.blanks import Blank, Kind
from groundwire.extraction.reader.values import may_hold, value_at
from groundwire.extraction.reader.windows import read
from groundwire.fields import root_field
from groundwire.language.definitions import defined_by
from groundwire.language.words import keys_of
from groundwire.runtime.threads import in_thread, stoppably
from groundwire.schemas.claims import Citation, Claim, Rival
from groundwire.schemas.drafts import Located
from groundwire.verification import wording
from groundwire.verification.agreement import agree
from groundwire.verification.amending import amends, enacts
from groundwire.verification.cutting import Assertion
from groundwire.verification.evidence import Evidence, Line, Sources
from groundwire.verification.local import LocalVerifier, examine
from groundwire.verification.local.findings import weighed
from groundwire.verification.local.inquiry import Inquiry
from groundwire.verification.mentions import Mention, Sought

_MOST_READ, _MOST_LOOKED_AT = 6, 40
_CREDIBLE, _BORNE_OUT = 0.6, 0.5
# Lines that share this much of their other words say the same thing of the same subject.
_PARALLEL = 0.6
_FEWEST_AROUND, _MOST_REWORDED = 3, 0.25
_COPIED, _FEWEST_COPIED = 0.85, 15
_LONGEST_VALUE, _MOST_WORDS_BY_A_FIGURE = 80, 3
_NAME_OR_FIGURE = regex.compile(r"\d|^(?:the )?\p{Lu}\S*(?:$|.* \p{Lu}\S*$)")
_FOR_A_KIND = regex.compile(
    r"(?i)(?:what|which) (?:(?:is|was) the \w+ of|\w+ (?:\w+ )?(?:is|was|does|did)) "
    r"|what (?:is|was) .+['’]s \w+\W*$"
)
_QUALIFIED = r"(?i:{})(?:, | \()(\p{{Lu}}\p{{L}}+|(?<=\()\p{{L}}+)"


async def with_rivals(
    claims: Sequence[Claim], assertions: Sequence[Assertion], sources: Sources, found: Sources
) -> list[Claim]:
    """Those that agree are among them, as they count for the value.

    `found` has the passages that were not chosen too, which tell what a page is about.
    """
    canvassed = await in_thread(_canvassed, claims, assertions, sources, found)
    return [await _on_its_own(*pair, sources) for pair in zip(canvassed, assertions, strict=True)]


async def _on_its_own(claim: Claim, assertion: Assertion, sources: Sources) -> Claim:
    """A value that has only lost to a rival is checked again without it, so that both are shown."""
    if claim.verdict == "supported" or not claim.rivals:
        return claim
    differing = [each for each in claim.rivals if each.value != claim.value]
    rest = _without(sources, [cited for rival in differing for cited in rival.citations])
    (again,) = await LocalVerifier().check([assertion], rest, Usage()) if differing else [claim]
    is_sound = again.verdict == "supported"
    return (again if is_sound else claim).model_copy(
        update={"rivals": claim.rivals if is_sound else differing}
    )


def _without(sources: Sources, parts: Iterable[Citation | Line]) -> Sources:
    texts = [each["text"] for each in sources]
    for part in parts:
        text = texts[part.source]
        texts[part.source] = text[: part.start].ljust(part.end) + text[part.end :]
    return [{**source, "text": text} for source, text in zip(sources, texts, strict=True)]


def _canvassed(
    claims: Sequence[Claim], assertions: Sequence[Assertion], sources: Sources, found: Sources
) -> list[Claim]:
    pairs = list(zip(claims, assertions, strict=True))
    if not any(_has_one_answer(*pair, len(pairs)) for pair in pairs):
        return list(claims)
    canvass = partial(_Canvass, Evidence(sources), sources, [*sources, *found])
    return [
        claim.model_copy(update={"rivals": canvass(claim, assertion).rivals()})
        if _has_one_answer(claim, assertion, len(pairs))
        else claim
        for claim, assertion in stoppably(pairs)
    ]


def _has_one_answer(claim: Claim, assertion: Assertion, count: int) -> bool:
    if claim.verdict == "unchecked" or not claim.citations or claim.formula or assertion.row:
        return False
    if assertion.prose:
        return count == 1 and wording.is_open_question(assertion.question)
    is_short = len(str(claim.value)) <= _LONGEST_VALUE
    return is_short and not (assertion.choices or isinstance(claim.value, bool))


class _Canvass:
    def __init__(
        self,
        evidence: Evidence,
        sources: Sources,
        found: Sources,
        claim: Claim,
        assertion: Assertion,
    ) -> None:
        self._found = found
        self._assertion, self._evidence, self._sources = assertion, evidence, sources
        cited = claim.citations[0]
        self._own = evidence.under(
            [Located(path="", source=cited.source, start=cited.start, end=cited.end)]
        )[0]
        asking = replace(assertion, prose=False)
        self._question, self._asked = wording.as_question(asking), wording.keys_asked(asking)
        self._blank = Blank(root_field(None), asking, _kind(assertion))

    def rivals(self) -> list[Rival]:
        others = [
            e
            for e in self._evidence.best(self._asked | self._own.keys, _MOST_LOOKED_AT)
            if e is not self._own
        ]
        value = self._assertion.value
        if self._assertion.prose and others:
            value = next((found[0] for found in self._answers([self._own])), None)
        if value is None or not others:
            return []
        sought = Sought.of(replace(self._assertion, value=value, prose=False))
        own, stating = sought.mentions([self._own]), sought.mentions(others)
        if not own:  # It is a paraphrase, with which nothing can be compared.
            return []
        spoken_for = {each.line for each in stating}
        fitting = [e for e in others if e not in spoken_for and self._is_on_it(e, own[0])]
        swapped = (at for line in fitting if (at := _in_its_place(own[0], line)))
        # A line that is the same but for the value bears that out as well as the value's own does.
        found = [*self._replacements(own[0], stating)]
        found += filter(None, (value_at(self._blank, at) for at in swapped))
        plain = {at.line for _, at in found}
        fitting = [e for e in fitting if e not in plain and may_hold(self._blank, e)][:_MOST_READ]
        found += self._answers(fitting, {self._own, *spoken_for})
        rest = _without(self._sources, [self._own, *spoken_for])
        differing = [
            (v, at.line)
            for v, at in found
            if not agree(value, v) and _are_alike(own[0], at) and not self._is_another(v)
            if at.line in plain or self._is_given(v, at, own[0], rest)
        ]
        replaced = {line for _, line in differing}
        agreeing = [line for line in spoken_for - replaced if self._is_on_it(line, own[0])]
        agreeing += (at.line for v, at in found if agree(value, v))
        return [
            *(
                self._rival(self._assertion.value, e)
                for e in sorted(agreeing, key=lambda e: e.index)
            ),
            *(
                self._rival(line.text if self._assertion.prose else v, line)
                for v, line in differing
            ),
        ]

    def _answers(
        self, lines: Sequence[Line], unread: Container[Line] = ()
    ) -> Iterator[tuple[Any, Mention]]:
        runs = [
            [*(e for e in self._evidence.before(line) if e not in unread), line] for line in lines
        ]
        for line, window in zip(lines, read(self._question, runs), strict=True):
            for words, chance in window.best():
                is_short = len(words.text) <= _LONGEST_VALUE
                is_credible = is_short and (line is self._own or chance >= _CREDIBLE)
                if is_credible and words.line is line and (found := value_at(self._blank, words)):
                    yield found

    def _replacements(
        self, own: Mention, stating: Sequence[Mention]
    ) -> Iterator[tuple[Any, Mention]]:
        """An amendment names the old figure too: "in clause 2, 30 is replaced by 45"."""
        label = keys_of(f"{own.line.title} {own.line.text[:12]}")
        for old in (each for each in stating if enacts(each.line)):
            line = old.line
            clauses = keys_of(" ".join(line.text[e.start : e.end] for e in line.numbers if e.role))
            new = [e for e in line.numbers if not e.role and e.start > old.end]
            if len(new) == 1 and (clauses & label or line.keys & own.line.keys & self._asked):
                words = Mention(line, new[0].start, new[0].end)
                yield from filter(None, [value_at(self._blank, words)])

    def _is_another(self, value: Any) -> bool:
        """As a defined term is ("the Company"), or what the value's own line sets beside it."""
        if isinstance(value, str) and keys_of(value) <= self._terms:
            return True
        sought = Sought.of(replace(self._blank.about, value=value))
        return not enacts(self._own) and bool(sought.mentions([self._own]))

    def _is_given(self, value: Any, at: Mention, own: Mention, rest: Sources) -> bool:
        """Whether its source alone would bear it out."""
        if self._is_a_fellow_clause(at.line):
            mine, theirs = (e.line.keys - keys_of(e.text) for e in (own, at))
            if len(mine & theirs) < _PARALLEL * len(theirs):
                return False
        alone = replace(self._blank.about, value=value, located=(), quote="", spans=())
        return weighed(examine(alone, Inquiry([], [rest[at.line.source]])))[0] >= _BORNE_OUT

    def _is_a_fellow_clause(self, line: Line) -> bool:
        mine, theirs = (self._sources[each.source]["url"] for each in (self._own, line))
        return mine == theirs and not amends(line, self._own, self._sources)

    @cached_property
    def _terms(self) -> frozenset[str]:
        url = self._sources[self._own.source]["url"]
        own = (e.text for e in self._evidence.lines if self._sources[e.source]["url"] == url)
        return keys_of(" ".join(each.term for text in own for each in defined_by(text)))

    def _is_on_it(self, line: Line, own: Mention) -> bool:
        """Whether it speaks of the same thing, as far as words can tell."""
        mine, theirs = (self._sources[each.source] for each in (own.line, line))
        rest = own.line.keys - keys_of(own.text)
        is_parallel = len(rest & line.keys) >= _PARALLEL * max(len(rest), len(line.keys) - 2, 3)
        if self._is_a_fellow_clause(line):
            # Within one text, a clause that differs in any other way is about another thing.
            named = {e.key for e in own.line.words[1:] if not own.line.text[e.start].islower()}
            is_same = (named - keys_of(own.text)) | (self._asked & rest) <= line.keys
            return is_parallel and is_same and not line.cells and bool(self._asked & rest)
        # An amendment changes many things, so it must name this one as the amended line does.
        topic, said = self._asked & rest, line.keys | keys_of(line.title)
        if amends(line, own.line, self._sources) and len(topic & said) < _PARALLEL * len(topic):
            return False
        texts = [self._page(each["url"]) for each in (mine, theirs)]
        telling = wording.names_asked(self._assertion) | {e for e in self._asked if e.isdecimal()}
        names = telling & keys_of(texts[0])
        is_named = names <= keys_of(texts[1]) or _is_copied(theirs, keys_of(texts[0]))
        if not is_named or _are_namesakes(names, texts, own.text):
            return False
        # A description has many true wordings. A name, a figure or one of a kind has one.
        is_a_kind = " " not in own.text and _FOR_A_KIND.match(self._assertion.question or "")
        is_exact = (is_a_kind or _NAME_OR_FIGURE.search(own.text)) and not _are_one_work(
            mine, theirs
        )
        return is_parallel or bool(is_exact and self._evidence.match(line, self._asked) > 0)

    def _page(self, url: str) -> str:
        return "\n".join(f"{e['title']}\n{e['text']}" for e in self._found if e["url"] == url)

    def _rival(self, value: Any, line: Line) -> Rival:
        return Rival(
            value=value,
            citations=[self._evidence.cite(line, Assertion(self._assertion.path, value))],
        )


def _in_its_place(own: Mention, line: Line) -> Mention | None:
    """What a line has instead of the value, if it differs in no other name or figure."""
    mine, theirs = own.line.words, line.words
    inside = [n for n, word in enumerate(mine) if word.start < own.end and own.start < word.end]
    matcher = SequenceMatcher(None, [e.key for e in mine], [e.key for e in theirs], autojunk=False)
    changes = [each[1:] for each in matcher.get_opcodes() if each[0] != "equal"]
    swap = next((e for e in changes if e[2] < e[3] and {e[0], e[1] - 1} <= set(inside)), None)
    if swap is None or len(mine) - len(inside) < _FEWEST_AROUND:
        return None
    others = [
        each.text[word.start]
        for change in changes
        if change is not swap
        for each, words in (
            (own.line, mine[slice(*change[:2])]),
            (line, theirs[slice(*change[2:])]),
        )
        for word in words
    ]
    if len(others) > _MOST_REWORDED * len(mine) or not all(map(str.islower, others)):
        return None
    words = theirs[max(swap[2] - swap[0] + inside[0], 0) : swap[3] + inside[-1] + 1 - swap[1]]
    return Mention(line, words[0].start, words[-1].end)


def _is_copied(passage: Mapping[str, Any], page: frozenset[str]) -> bool:
    """Then it is on the page's subject, though it may not name it."""
    keys = keys_of(passage["text"])
    is_repeated = len(keys & page) >= max(_COPIED * len(keys), _FEWEST_COPIED)
    return is_repeated and keys_of(passage["title"]) <= page


def _are_one_work(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Passages that the caller has cut from one text share its title."""
    is_own = not str(one["url"]).startswith("http") and one["url"] != other["url"]
    return is_own and bool(one["title"]) and one["title"] == other["title"]


def _kind(assertion: Assertion) -> Kind:
    if isinstance(assertion.value, str):
        return "date" if regex.fullmatch(r"\d{4}-\d\d-\d\d", assertion.value) else "string"
    return "number"


def _are_alike(one: Mention, other: Mention) -> bool:
    """A name rivals a name, and a figure one in the same unit."""

    def kind(words: Mention) -> object:
        line, start, end = words
        if len(regex.findall(r"\p{L}+", words.text)) > _MOST_WORDS_BY_A_FIGURE:
            return None
        figure = next((e for e in line.numbers if e.start < end and start < e.end), None)
        return figure and (figure.unit or "bare")

    kinds = {kind(one), kind(other)}
    return len(kinds) == 1 or (enacts(other.line) and "bare" in kinds and None not in kinds)


def _are_namesakes(names: frozenset[str], texts: Sequence[str], value: str) -> bool:
    """As "Springfield, Ohio" and "Springfield (Oregon)" are, unless the state is what is asked."""
    pattern = _QUALIFIED.format(
        "|".join(rf"\b{regex.escape(name)}\w*" for name in names) or "(*FAIL)"
    )
    one, other = (set(regex.findall(pattern, text)) for text in texts)
    return (
        bool(one and other)
        and not any(a in texts[1] or a in value for a in one)
        and not any(b in texts[0] for b in other)
    )
