"""Loopback servers that speak Tavily's and SearXNG's protocols.

with Tavily([page("The tower is 634 m tall.")], faults=[429]) as service:
    ask(..., search_url=service.url)
service.queries
"""

import threading
import time
from urllib.parse import parse_qsl, urlsplit

from tests.standins.server import Response, serving

HANG_UP = "hang up"


def page(content, url="https://example.org/page", title="A page"):
    return {"url": url, "title": title, "content": content}


class _Service:
    """`results` is a list of pages, or a function from the query to one.

    `faults` is a list that the first requests use up, or a function from the query to a fault or
    None. A fault is a status, a `Response` or `HANG_UP`; `results` may also give one.
    `requests` holds each request's parameters, and `headers` its headers. Like a careless service,
    neither stand-in applies the domain filters that it is sent.
    """

    def __init__(self, results=(), *, faults=(), delay=0.0):
        self.results = results
        self.faults = faults if callable(faults) else list(faults)
        self.delay = delay
        self.requests = []
        self.headers = []
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = serving(self._respond)
        self.url = self._server.__enter__()
        return self

    def __exit__(self, *error):
        self._server.__exit__(*error)

    @property
    def queries(self):
        return [parameters[self.query_name] for parameters in self.requests]

    def _respond(self, request):
        if urlsplit(request.path).path != "/search":
            return Response(b"Not found", 404)
        parameters = self._parameters(request)
        query = parameters[self.query_name]
        with self._lock:
            self.requests.append(parameters)
            self.headers.append(request.headers)
            outcome = self._refusal(parameters) or self._fault(query)
        time.sleep(self.delay)
        outcome = outcome or (self.results(query) if callable(self.results) else self.results)
        if outcome == HANG_UP:
            raise ConnectionError
        if isinstance(outcome, int):
            return Response(self._error(f"Scripted fault {outcome}"), outcome)
        return outcome if isinstance(outcome, Response) else Response(self._body(query, outcome))

    def _fault(self, query):
        if callable(self.faults):
            return self.faults(query)
        return self.faults.pop(0) if self.faults else None


class Tavily(_Service):
    query_name = "query"

    def _parameters(self, request):
        return request.json

    def _refusal(self, parameters):
        return 400 if len(parameters["query"]) > 400 else None

    def _error(self, message):
        return {"detail": {"error": message}}

    def _body(self, query, pages):
        results = [{"score": 1 / n, "raw_content": None, **p} for n, p in enumerate(pages, 1)]
        return {"query": query, "answer": None, "images": [], "results": results}


class Searxng(_Service):
    query_name = "q"

    def _parameters(self, request):
        return dict(parse_qsl(urlsplit(request.path).query))

    def _refusal(self, parameters):
        return None if parameters.get("format") == "json" else 403

    def _error(self, message):
        return {"error": message}

    def _body(self, query, pages):
        results = [{"engine": "standin", **page} for page in pages]
        return {"query": query, "results": results, "answers": [], "unresponsive_engines": []}
