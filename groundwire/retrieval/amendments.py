"""What amends the passages that were chosen. It seldom shares a word with the question."""

from collections.abc import Sequence

from groundwire.language.lexicon import listed, pattern_of
from groundwire.language.terms import terms
from groundwire.retrieval.focus import Focus
from groundwire.retrieval.index import Wanted
from groundwire.retrieval.library import Holdings
from groundwire.retrieval.names import names_in
from groundwire.retrieval.snippets import identity
from groundwire.schemas.evidence import Snippet

_BEST, _LOOKED_AT, _MOST = 3, 20, 3


def amendments_to(chosen: Sequence[Snippet], holdings: Holdings, question: str) -> list[Snippet]:
    """Each with its document's opening, which says what it amends."""
    best, focus = chosen[:_BEST], Focus(holdings, question)
    urls = dict.fromkeys(each["url"] for each in best)
    said = " ".join(
        f"{e['title']} {e['text']}" for e in (*best, *holdings.at([(u, 0) for u in urls]))
    )
    own = {term for term in terms(" ".join(names_in(said))) if not term.isdecimal()}
    figures = {term for each in best for term in terms(each["text"]) if term.isdecimal()}
    wanted = Wanted({" ".join(listed("amending")): 2, " ".join([*own, *figures, question]): 1})
    found = (e for corpus in holdings.corpora for e in corpus.index.search(wanted, _LOOKED_AT))
    kept: dict[object, Snippet] = {}
    for each in holdings.labelled(found):
        opening = holdings.at([(each["url"], 0)])
        whole = " ".join(f"{part['title']} {part['text']}" for part in (*opening, each))
        is_on_it = not (figures | set(terms(question))).isdisjoint(terms(each["text"]))
        is_related = each["url"] in urls or not own or not own.isdisjoint(terms(whole))
        is_admitted = focus.admits(each["url"]) or (
            not focus.is_strict and focus.mentions(each["url"])
        )
        if (
            len(kept) < 2 * _MOST
            and is_on_it
            and is_related
            and is_admitted
            and pattern_of("amending").search(f"{each['title']} {each['text']}")
        ):
            kept |= {identity(part): part for part in (*opening, each)}
    shown = {each["text"] for each in chosen}
    return [each for each in kept.values() if each["text"] not in shown]
