"""Loopback servers with the replies of OpenAlex and Europe PMC, and a small search engine.

with OpenAlex([Paper("Sleep and memory", "Sleep helps memory.")]) as service:
    ask(..., search="openalex", search_url=service.url)
"""

import math
import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from groundwire.language.terms import terms
from tests.standins.server import Response, serving


class Paper(NamedTuple):
    title: str
    abstract: str | None
    doi: str | None = "10.5555/1"
    authors: tuple[str, ...] = ("Ada Lorne", "Zoë Voigt")
    day: str = "2019-05-07"
    venue: str | None = "Journal of Mills"
    retracted: bool = False
    full_text: str | None = None
    """For OpenAlex a PDF's address, and for Europe PMC the body of its XML."""


class _Service:
    """Like the real ones, it wants every word of a query unless OR stands between them.

    `faults` are responses that the first requests use up, and `hidden` DOIs that are not found.
    """

    def __init__(self, papers, faults=()):
        self.papers, self.faults, self.requests, self.headers = papers, list(faults), [], []
        self.hidden = set()

    def __enter__(self):
        self._server = serving(self._respond)
        self.url = self._server.__enter__()
        self.settings = {"search": type(self).__name__.lower(), "search_url": self.url}
        self._terms = [Counter(terms(f"{e.title} {e.abstract or ''}")) for e in self.papers]
        self._holders = Counter(term for held in self._terms for term in held)
        self._usual = sum(held.total() for held in self._terms) / (len(self.papers) or 1)
        return self

    def __exit__(self, *error):
        self._server.__exit__(*error)

    def _respond(self, request):
        address = urlsplit(request.path)
        self.requests.append(dict(parse_qsl(address.query)))
        self.headers.append(request.headers)
        return self.faults.pop(0) if self.faults else self._reply(address.path, self.requests[-1])

    def _found(self, query, since):
        """The papers' numbers, by BM25."""
        wanted, enough = (
            terms(re.sub(r"\b(?:AND|OR)\b", "", query)),
            any if " OR " in query else all,
        )

        def score(number):
            held = self._terms[number]
            length = 1.2 * (0.25 + 0.75 * held.total() / self._usual)
            rarities = (
                (t, math.log(1 + len(self.papers) / self._holders[t])) for t in wanted if held[t]
            )
            return -sum(rarity * held[t] / (held[t] + length) for t, rarity in rarities)

        met = (n for n, held in enumerate(self._terms) if enough(held[term] for term in wanted))
        met = (n for n in met if self.papers[n].doi not in self.hidden)
        return sorted((n for n in met if self.papers[n].day >= since), key=score)


class OpenAlex(_Service):
    def _reply(self, path, form):
        if path != "/works":
            return Response(b"<html>Not found", 404)
        if re.search(r"[?*]", form["search"]) or int(form["per_page"]) > 100:
            return Response({"error": "Invalid query parameters error.", "message": "No."}, 400)
        found = self._found(form["search"], form.get("filter", "").partition(":")[2])
        page, size = int(form["page"]), int(form["per_page"])
        records = map(self._record, found[(page - 1) * size : page * size])
        results = [{name: each[name] for name in form["select"].split(",")} for each in records]
        meta = {"count": len(found), "page": page, "per_page": size, "groups_count": None}
        return Response({"meta": meta, "results": results, "group_by": []})

    def _record(self, number):
        paper, index = self.papers[number], {}
        for place, word in enumerate((paper.abstract or "").split()):
            index.setdefault(word, []).append(place)
        return {
            "id": f"https://openalex.org/W{number}",
            "doi": paper.doi and f"https://doi.org/{paper.doi}",
            "title": paper.title,
            "publication_year": int(paper.day[:4]),
            "publication_date": paper.day,
            "authorships": [{"author": {"display_name": name}} for name in paper.authors],
            "primary_location": {"source": paper.venue and {"display_name": paper.venue}},
            "best_oa_location": paper.full_text and {"is_oa": True, "pdf_url": paper.full_text},
            "is_retracted": paper.retracted,
            "abstract_inverted_index": index or None,
        }


class EuropePmc(_Service):
    def _reply(self, path, form):
        if wanted := re.fullmatch(r"/PMC(\d+)/fullTextXML", path):
            body = self.papers[int(wanted[1])].full_text
            return Response(f"<article><front/><body>{body}</body></article>".encode())
        if path != "/search" or (form["format"], form["resultType"]) != ("json", "core"):
            return Response(b"", 404)
        query, _, dates = form["query"].partition(" AND FIRST_PDATE:[")
        found, start = self._found(query, dates[:10]), int(form["cursorMark"].strip("*") or 0)
        end = start + int(form["pageSize"])
        reply = {"version": "6.9", "hitCount": len(found), "request": {"queryString": query}}
        reply |= {"nextCursorMark": str(end)} if end < len(found) else {}
        return Response(
            reply | {"resultList": {"result": list(map(self._record, found[start:end]))}}
        )

    def _record(self, number):
        """What a paper lacks is left out, and never null."""
        paper = self.papers[number]
        names = (name.rpartition(" ") for name in paper.authors)
        kinds = ["Retracted Publication"] * paper.retracted + ["Journal Article"]
        record = {
            "id": str(number),
            "source": "MED",
            "pmcid": paper.full_text and f"PMC{number}",
            "doi": paper.doi,
            "title": paper.title,
            "authorList": {"author": [{"firstName": a, "lastName": b} for a, _, b in names]},
            "journalInfo": paper.venue and {"journal": {"title": paper.venue}},
            "pubYear": paper.day[:4],
            "abstractText": paper.abstract,
            "pubTypeList": {"pubType": kinds},
            "isOpenAccess": "Y" if paper.full_text else "N",
            "firstPublicationDate": paper.day,
        }
        return {name: value for name, value in record.items() if value}
