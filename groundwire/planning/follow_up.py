"""How a follow-up comes to stand alone."""

import json
import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from groundwire.accounting import Usage
from groundwire.errors import ModelNotChosenError
from groundwire.generation.side_calls import BAD_REPLY, SideCalls
from groundwire.models.protocols import example_reply
from groundwire.runtime import clock
from groundwire.runtime.events import step, warn
from groundwire.verification.cutting import Assertion
from groundwire.verification.wording import is_open_question, subject_of

_REWRITE = """\
Today is {today}. Rewrite the last question of a conversation so that it can be understood \
without the conversation. Replace words such as "it" or "there" with the names that they stand \
for. Keep its language and its meaning. Do not answer it."""

_EXAMPLES = {
    ("How deep is Lake Orsa?", "Lake Orsa is 92 m deep.", "Who wrote Dracula?"): (
        "Who wrote Dracula?"
    ),
    ("When was Harwick's town hall built?", "1871.", "and why?"): (
        "Why was Harwick's town hall built?"
    ),
    ("What is the area of Lake Orsa?", "Lake Orsa covers 52 square km.", "what about Lake Venn?"): (
        "What is the area of Lake Venn?"
    ),
    (
        "Who designed the Mill Bridge?",
        "Ada Lorne designed the Mill Bridge.",
        "and where did she study?",
    ): "Where did Ada Lorne study?",
    (
        "How fast is the Lynx ferry?",
        "The Lynx ferry makes 30 knots.",
        "and where does it stop?",
    ): "Where does the Lynx ferry stop?",
}

# Shown an answer's source numbers and links, a small model leaves the follow-up as it is.
_SOURCE_MARKS = re.compile(r"\n\n\[\d+\] \S+|(?<!:) (?:\[\d+\])+| \[uncited\]")

_GOING_ON = re.compile(r"(?i)^\s*(?:(?:and )?(?:what|how) about|and)\b,?")
_PRONOUN = re.compile(r"\b(?:it|he|she|they|him|them|(its|his|their))\b")

_STANDALONE = {
    "type": "object",
    "properties": {"question": {"type": "string", "minLength": 1}},
    "required": ["question"],
}


async def stand_alone(
    question: str, history: Sequence[BaseMessage], side_calls: SideCalls, usage: Usage
) -> str:
    step("Reading the follow-up")
    last = [each.text for each in history if each.type == "human"][-1:]
    try:
        reply = await side_calls.ask(_prompt(question, history), _STANDALONE, usage)
    except ModelNotChosenError:
        alone = _by_rule(question, "".join(last))
        warn(f'With no chat model, the follow-up was read as "{alone}".')
        return alone
    except BAD_REPLY as error:
        cause = str(error)
    else:
        alone = str(reply["question"]).strip() or question
        if _words(alone) == _words(question) or _words(alone) not in map(_words, last):
            return alone
        cause = "The model only repeated that question."
    warn(f"The follow-up was joined to the last question, not rewritten. {cause}")
    return " ".join([*last, question])


def _by_rule(question: str, last: str) -> str:
    """Joined to the last question, it would get that one's answer again."""
    name = subject_of(Assertion("", "", last))
    rest = _GOING_ON.sub("", question).strip()
    if rest != question.strip() and not is_open_question(rest):
        other = rest.rstrip("?").removeprefix("the ")
        if name and name in last and other[:1].isupper():
            return last.replace(name, other)
        if other.isdigit() or other.startswith("in "):
            return re.sub(
                r"(?: in)? \d{4}\b|(?=\?*$)", f" in {other.removeprefix('in ')}", last, count=1
            )
        rest = f"What is {rest}"
    return _PRONOUN.sub(lambda found: name + "'s" * bool(found[1]), rest) if name else rest


def _words(question: str) -> list[str]:
    """Keeps "C++" apart from "C#", but not "who" from "Who?"."""
    return question.casefold().strip().rstrip("?？.。").split()


def _prompt(question: str, history: Sequence[BaseMessage]) -> list[BaseMessage]:
    messages: list[BaseMessage] = [SystemMessage(_REWRITE.format(today=clock.today()))]
    for (asked, answer, last), alone in _EXAMPLES.items():
        messages += [
            _task(last, [HumanMessage(asked), AIMessage(answer)]),
            example_reply(json.dumps({"question": alone})),
        ]
    return [*messages, _task(question, history)]


def _task(question: str, history: Sequence[BaseMessage]) -> HumanMessage:
    turns = (
        f"Q: {each.text}" if each.type == "human" else f"A: {_SOURCE_MARKS.sub('', each.text)}"
        for each in history
    )
    return HumanMessage("\n".join([*(turn[:1000] for turn in turns), f"Last question: {question}"]))
