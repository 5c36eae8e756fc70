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
    except (*BAD_REPLY, ModelNotChosenError) as error:
        cause = str(error)
    else:
        alone = str(reply["question"]).strip() or question
        if _words(alone) == _words(question) or _words(alone) not in map(_words, last):
            return alone
        cause = "The model only repeated that question."
    warn(f"The follow-up was joined to the last question, not rewritten. {cause}")
    return " ".join([*last, question])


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
