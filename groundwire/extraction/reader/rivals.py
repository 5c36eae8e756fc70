"""What other lines give for the same thing as a value, found with no chat model."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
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
from groundwire.verification.sameness import (
    are_alike,
    are_namesakes,
    are_one_work,
    in_its_place,
    is_copied,
)

_MOST_READ, _MOST_LOOKED_AT = 6, 40
_CREDIBLE, _BORNE_OUT, _DECIDED = 0.6, 0.5, 0.9
# Lines that share this much of their other words say the same thing of the same subject.
_PARALLEL = 0.6
_LONGEST_VALUE = 80
_NAME_OR_FIGURE = regex.compile(r"\d|^(?:the )?\p{Lu}\S*(?:$|.* \p{Lu}\S*$)")
_FOR_A_KIND = regex.compile(
    r"(?i)(?:what|which) (?:(?:is|was) the \w+ of|\w+ (?:\w+ )?(?:is|was|does|did)) "
    r"|what (?:is|was) .+['’]s \w+\W*$"
)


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
        asks = wording.is_open_question, wording.is_yes_or_no
        return count == 1 and any(kind(assertion.question or "") for kind in asks)
    is_short = len(str(claim.value)) <= _LONGEST_VALUE
    return is_short and not assertion.choices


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
        value, question = self._assertion.value, self._assertion.question or ""
        if isinstance(value, bool) or (self._assertion.prose and wording.is_yes_or_no(question)):
            return self._on_a_yes_or_no(others)
        if self._assertion.prose and others:
            value = next((found[0] for found in self._answers([self._own])), None)
        if value is None or not others:
            return []
        sought = Sought.of(replace(self._assertion, value=value, prose=False))
        own, stating = sought.mentions([self._own]), sought.mentions(others)
        if not own:  # It is a paraphrase, with which nothing can be compared.
            return []
        spoken_for = {each.line for each in stating}
        fitting = [line for line in others if self._is_on_it(line, own[0])]
        # A line that is the same but for the value bears that out as well as the value's own does.
        swapped = (in_its_place(own[0], line) for line in fitting if line not in spoken_for)
        found = [*self._replacements(own[0], stating)]
        found += filter(None, (value_at(self._blank, at) for at in swapped if at))
        plain = {at.line for _, at in found}
        unread = [e for e in fitting if e not in plain and may_hold(self._blank, e)]
        # A later page may name the value only as what it has replaced.
        unread = [e for e in unread if e not in spoken_for or self._is_later(e)][:_MOST_READ]
        heard = {self._own, *spoken_for}
        found += self._answers(unread, heard)
        differing = [
            (v, at.line)
            for v, at in found
            if not agree(value, v) and are_alike(own[0], at) and not self._is_another(v, at.line)
            if at.line in plain or self._is_given(v, at, own[0], heard - {at.line})
        ]
        replaced = {line for _, line in differing}
        agreeing = {*fitting} & spoken_for - replaced
        agreeing |= {at.line for v, at in found if agree(value, v)}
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

    def _on_a_yes_or_no(self, others: Sequence[Line]) -> list[Rival]:
        """Lines in nearly the same words. Of any other, the model says that it contradicts."""
        whole, inquiry = Mention(self._own, 0, 0), Inquiry([], [])
        value, proposition = self._assertion.value, wording.as_proposition(self._blank.about)

        def truth(line: Line) -> bool | None:
            yes, no, _ = inquiry.infer(line.text, proposition)
            return yes > no if max(yes, no) >= _DECIDED else None

        topic = self._asked & self._own.keys
        fitting = [e for e in others if topic <= e.keys and self._is_on_it(e, whole)][:_MOST_READ]
        own = truth(self._own) if fitting else None
        if own is None or value is (not own):
            return []
        return [
            self._rival(
                value if said is own else line.text if self._assertion.prose else said, line
            )
            for line in fitting
            if (said := truth(line)) is not None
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

    def _is_another(self, value: Any, line: Line) -> bool:
        """As a defined term is ("the Company"), or what the value's own line sets beside it."""
        if isinstance(value, str) and keys_of(value) <= self._terms:
            return True
        sought = Sought.of(replace(self._blank.about, value=value))
        is_beside = bool(sought.mentions([self._own]))
        return is_beside and not (enacts(self._own) or enacts(line) or self._is_later(line))

    def _is_later(self, line: Line) -> bool:
        mine, theirs = (
            str(self._sources[e.source].get("published") or "") for e in (self._own, line)
        )
        return theirs > mine

    def _is_given(self, value: Any, at: Mention, own: Mention, heard: set[Line]) -> bool:
        """Whether its source would bear it out, but for the lines that give the claim's value."""
        if self._is_a_fellow_clause(at.line):
            mine, theirs = (e.line.keys - keys_of(e.text) for e in (own, at))
            if len(mine & theirs) < _PARALLEL * len(theirs):
                return False
        alone = replace(self._blank.about, value=value, located=(), quote="", spans=())
        source = _without(self._sources, heard)[at.line.source]
        return weighed(examine(alone, Inquiry([], [source])))[0] >= _BORNE_OUT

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
        is_named = names <= keys_of(texts[1]) or is_copied(theirs, keys_of(texts[0]))
        if not is_named or are_namesakes(names, texts, own.text):
            return False
        # A description has many true wordings. A name, a figure or one of a kind has one.
        is_a_kind = " " not in own.text and _FOR_A_KIND.match(self._assertion.question or "")
        is_exact = (is_a_kind or _NAME_OR_FIGURE.search(own.text)) and not are_one_work(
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


def _kind(assertion: Assertion) -> Kind:
    if isinstance(assertion.value, str):
        return "date" if regex.fullmatch(r"\d{4}-\d\d-\d\d", assertion.value) else "string"
    return "number"
