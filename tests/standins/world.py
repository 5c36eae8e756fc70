"""A chat server and a search service together, with the settings that point at them."""

import json
import re
from contextlib import contextmanager

from tests.standins.chat import Say, chat_server, failure
from tests.standins.search import Tavily, page

QUESTION = "How tall is the Tokyo Skytree?"
QUOTE = "The Tokyo Skytree is 634 metres tall."
URL = "https://towers.example/skytree"
PAGE = page(f"{QUOTE} It opened on 22 May 2012.", URL, "Tokyo Skytree")
NULL = {"answer": None, "evidence": []}


def answer(value, *quotes):
    return {"answer": value, "evidence": list(quotes or [QUOTE])}


def verdicts(*wrong, unchecked=()):
    """A verifier's reply that refutes the values in `wrong`. It finds each other value stated in
    the first line of evidence that holds it, or else derived from the first line of all."""

    def reply(call):
        task = verifier_task(call)
        lines = {int(n): text for each in task["sources"] for n, text in each["lines"].items()}

        def one(number, cells):
            values = [value for value in cells.values() if value is not None]
            holding = [
                next((n for n, text in lines.items() if str(value).rstrip(".") in text), None)
                for value in values
            ]
            verdict = "stated" if all(holding) else "derived"
            named = list(dict.fromkeys(filter(None, holding))) or [min(lines)]
            for given, kind in ((wrong, "contradicted"), (unchecked, "uncheckable")):
                if at_fault := [column for column, value in cells.items() if value in given]:
                    columns = {"columns": at_fault} if any(at_fault) else {}
                    return {"claim": number, "lines": named, "verdict": kind, **columns}
            return {"claim": number, "lines": named, "verdict": verdict}

        return {"verdicts": [one(*each) for each in claims_in(task).items()]}

    return reply


def verifier_task(call):
    return json.loads(re.search(r'^\{"sources":.*', call.prompt, re.MULTILINE)[0])


def claims_in(task):
    """Each claim's values by column. A lone value's column has no name."""
    claims = {each["claim"]: {"": each["value"]} for each in task.get("claims", ())}
    for each in task.get("lists", ()):
        for number, row in each["rows"].items():
            cells = zip(each["columns"], row, strict=True) if "columns" in each else [("", row)]
            claims[int(number)] = dict(cells) | each.get("in every row", {})
    return dict(sorted(claims.items()))


def agreeing(call):
    """A verifier's reply that calls every value stated."""
    return {"verdicts": [each | {"verdict": "stated"} for each in verdicts()(call)["verdicts"]]}


def without_a_condition(call):
    """Every line is wanted, unless a question was asked or something says "only"."""
    asked = call.body["messages"][-1]["content"]
    is_plain = asked.endswith("Extract the fields from the documents.")
    return {"every_line_is_wanted": is_plain and not re.search(r"(?i)\bonly\b", asked)}


def role(call):
    """Which node is calling, told by the schema that it asks for."""
    schema = json.dumps(call.body["tools"]) if "tools" in call.body else None
    schema = schema or call.body["messages"][0]["content"]
    if '"verdicts":' in schema:
        return "verify"
    if '"every_line_is_wanted":' in schema:
        return "condition"
    for field, name in (("answer", "answer"), ("freshness", "judge"), ("queries", "split")):
        if f'"{field}":' in schema:
            return name
    return "rewrite" if "Last question:" in call.prompt else "answer"


class World:
    """`replies` has, for each role, a list of replies in turn or a function of the call."""

    def __init__(self):
        self.replies = {
            "judge": lambda call: {"retrieve": True, "freshness": "months"},
            "split": lambda call: {"queries": []},
            "rewrite": [],
            "condition": without_a_condition,
            "verify": verdicts(),
            "answer": [],
        }
        self.chat_delay = 0.0
        self.chat = self.search = None

    def say(self, *answers, **other_roles):
        self.replies["answer"] += answers
        self.replies |= other_roles

    def settings(self, **changes):
        """Only the answer is asked of a model, unless `changes` turn more on."""
        fewest = {"retrieve": "always", "subquestions": 0, "cache": "off", "reranker": "off"}
        fewest["verifier"] = "off"
        return self.chat.settings | {"search_url": self.search.url} | fewest | changes

    def calls(self, name="answer"):
        return [call for call in self.chat.calls if role(call) == name]

    def reply(self, call):
        replies = self.replies[role(call)]
        if not replies:
            return failure(404, f"No reply is scripted for the {role(call)}.")
        reply = replies(call) if callable(replies) else replies.pop(0)
        return Say(reply, delay=self.chat_delay) if isinstance(reply, dict | str) else reply


@contextmanager
def running_world():
    world = World()
    with chat_server(world.reply) as world.chat, Tavily([PAGE]) as world.search:
        yield world
