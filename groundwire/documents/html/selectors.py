"""Matching a page's own selectors, in time that grows only with the page.

The parser's matching backtracks and cannot be stopped: `x ~ p ~ p ~ p` takes it seconds on 300
paragraphs. So it is given simple selectors alone, and their sets of elements are combined here.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from tinycss2.nth import parse_nth

from groundwire.documents.parts import stopping

Tokens = list[Any]
Elements = set[int]  # By their `mem_id`.

_COMBINATORS = (">", "+", "~")
_ANY_OF = ("is", "where", "matches")


class Matcher:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._page = page
        self._simple: dict[str, Elements] = {}
        self._names = {
            name.lower()
            for node in stopping(page.css("[class], [id]"))
            for name in f"{node.attributes.get('class')} {node.id}".split()
        }

    def matches(self, selector: Tokens) -> Elements:
        if not self._names.issuperset(_names_needed(selector)):
            return set()  # As with most of a framework's rules.
        found: Elements | None = None
        for combinator, compound in stopping(_steps(selector)):
            own = self._compound(compound)
            found = own if found is None else self._following(own, combinator, found)
            if not found:
                break
        return found or set()

    def _compound(self, tokens: Tokens) -> Elements:
        calls = [token for token in tokens if token.type == "function"]
        plain = [a for a, b in pairwise([*tokens, None]) if a not in calls and b not in calls]
        found = self._matched(tinycss2.serialize(plain) or "*")
        for call in calls:
            name, options = call.lower_name, listed(call.arguments)
            if not found or name.startswith("nth-"):
                found = found and self._counted(found, name, parse_nth(call.arguments))
            elif name == "has":
                found = found & set().union(*map(self._having, options))
            elif name in ("not", *_ANY_OF):
                inner = set().union(*map(self.matches, options))
                found = found - inner if name == "not" else found & inner
            else:
                return set()
        return found

    def _matched(self, simple: str) -> Elements:
        if simple not in self._simple:
            try:
                self._simple[simple] = {node.mem_id for node in self._page.css(simple)}
            except SelectolaxError:  # A pseudo-element, or a state such as having the focus.
                self._simple[simple] = set()
        return self._simple[simple]

    def _following(self, elements: Elements, combinator: str, others: Elements) -> Elements:
        """Those that stand within or after one of the others, as the combinator says."""
        links = self._links[combinator in "+~"]
        if combinator in ">+":
            return {each for each in elements if links.get(each) in others}
        known: dict[int | None, bool] = {None: False, **dict.fromkeys(others, True)}

        def leads_to_one(element: int | None) -> bool:
            path = []
            while element is not None and element not in known:
                path.append(element)
                element = links.get(element)
            known.update(dict.fromkeys(path, known[element]))
            return known[element]

        return {each for each in elements if leads_to_one(links.get(each))}

    def _having(self, relative: Tokens) -> Elements:
        found = self._matched("*")
        for combinator, compound in stopping(reversed([*_steps(relative)])):
            links, ends, found = (
                self._links[combinator in "+~"],
                found & self._compound(compound),
                set(),
            )
            for element in ends:
                while (element := links.get(element, 0)) and element not in found:
                    found.add(element)
                    if combinator in ">+":
                        break
        return found

    def _counted(self, elements: Elements, name: str, formula: tuple[int, int] | None) -> Elements:
        if formula is None:
            return set()
        (step, first), found = formula, set()
        counts: Counter[tuple[int, str | None]] = Counter()
        for element, parent, tag in self._family[:: -1 if "last" in name else 1]:
            counts[group := (parent, tag if name.endswith("type") else None)] += 1
            beyond = counts[group] - first
            if element in elements and (
                beyond % step == 0 <= beyond // step if step else not beyond
            ):
                found.add(element)
        return found

    @cached_property
    def _family(self) -> list[tuple[int, int, str | None]]:
        """Each element in order, with its parent and its tag."""
        nodes = stopping(self._page.css("*"))
        return [(node.mem_id, node.parent.mem_id if node.parent else 0, node.tag) for node in nodes]

    @cached_property
    def _links(self) -> tuple[dict[int, int], dict[int, int]]:
        """To each element's parent, and to the element before it."""
        parents, before, latest = {}, {}, dict[int, int]()
        for element, parent, _ in self._family:
            parents[element] = parent
            if parent in latest:
                before[element] = latest[parent]
            latest[parent] = element
        return parents, before


def listed(tokens: Tokens) -> list[Tokens]:
    """The selectors between commas."""
    selectors: list[Tokens] = [[]]
    for token in tokens:
        if token == ",":
            selectors.append([])
        elif token.type != "comment":
            selectors[-1].append(token)
    return selectors


def specificity(selector: Tokens) -> int:
    """Ids, classes and tags, as the digits of one number."""
    total = 0
    for before, token in zip([None, *selector], selector, strict=False):
        if token.type == "hash":
            total += 1_000_000
        elif token.type == "function" and token.lower_name in ("is", "not", "has"):
            total += max(map(specificity, listed(token.arguments)))
        elif token.type == "[] block" or (token.type == "function" and token.lower_name != "where"):
            total += 1000
        elif token.type == "ident":
            total += 1000 if before in (".", ":") else 1
    return total


def _steps(selector: Tokens) -> Iterator[tuple[str, Tokens]]:
    """Each compound selector, after its combinator."""
    combinator, compound = " ", list[Any]()
    for token in selector:
        if token.type != "whitespace" and token not in _COMBINATORS:
            compound.append(token)
            continue
        if compound:
            yield combinator, compound
            combinator, compound = " ", []
        combinator = token.value if token in _COMBINATORS else combinator
    if compound:
        yield combinator, compound


def _names_needed(selector: Tokens) -> Iterator[str]:
    for before, token in zip([None, *selector], selector, strict=False):
        if token.type == "hash" or (token.type == "ident" and before == "."):
            yield token.value.lower()
