"""One try at the answer, checked as it streams."""

import asyncio
from itertools import takewhile

from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.nodes.generate_prompt import (
    direct_prompt,
    embedded_prompt,
    off_the_subject,
    sourced_prompt,
)
from groundwire.nodes.judge import recalled
from groundwire.nodes.key_sentence import key_sentence
from groundwire.nodes.run import Run
from groundwire.runtime.events import step
from groundwire.schemas.drafts import Draft
from groundwire.schemas.settings import DEFAULT_RERANKER
from groundwire.schemas.state import State, Update


async def generate(state: State, run: Run) -> Update:
    if is_skipped(state, run):
        return {}
    if state["route"] == "direct":
        prompt = direct_prompt(recalled(state["messages"]))
    elif _needs_it_simple(state, run):
        key = await asyncio.to_thread(_key_sentence, state, run)
        prompt = embedded_prompt(state["asked"], state["sources"], run.target, key)
    else:
        prompt = sourced_prompt(state["asked"], state["sources"])
    step("Writing the answer")
    draft = await answer_job(state, run).attempt(prompt, failed_tries(state["drafts"]))
    return {"drafts": [*state["drafts"], draft]}


def _key_sentence(state: State, run: Run) -> str:
    """For prose only: the fields of a schema may each need a sentence of their own."""
    best = state["sources"][0]
    if run.target is None and best["score"] is not None and (reranker := run.backends.reranker):
        return key_sentence(state["asked"], best, reranker)
    return ""


def answer_job(state: State, run: Run) -> Job:
    chat, sourced = run.backends.chat, state["route"] != "direct"
    form = form_for(run.target, run.resources, sourced=sourced, simple=_needs_it_simple(state, run))
    return Job(chat, run.settings, form, run.target, run.usage, state["sources"], run.resources)


def _needs_it_simple(state: State, run: Run) -> bool:
    """A remote model that has failed at prose gets the embedded model's form and examples."""
    failed = failed_tries(state["drafts"])
    starts_over = bool(failed) and not (run.settings.resume and failed[-1]["keep"])
    return run.backends.chat.embedded or (run.target is None and starts_over)


def is_skipped(state: State, run: Run) -> bool:
    """No call is made while a lead is to be followed, or with no source worth reading."""
    if state["route"] == "direct":
        return False
    unread = [each for each in state["sources"] if each["text"] not in state["exhausted"]]
    return state["follow"] or not unread or is_doubted(state, run)


def is_doubted(state: State, run: Run) -> bool:
    """The floor is set for the default reranker. Another's scores mean something else."""
    calibrated = run.backends.chat.embedded and run.settings.reranker == DEFAULT_RERANKER
    return calibrated and bool(state["sources"]) and off_the_subject(state["sources"])


def failed_tries(drafts: list[Draft]) -> list[Draft]:
    """Those on the present sources. A valid draft before them was a null on earlier sources."""
    return list(takewhile(lambda draft: draft["fault"], reversed(drafts)))[::-1]
