"""What a valid answer costs from a real, unsteered model, under three ways of retrying.

python -m benchmarks.wasted_tokens CORPUS.jsonl BASE_URL MODEL [COUNT]

The model fills a record for each of a seeded sample of passages. All three ways share the
validator, the prompts and the error messages. They differ in when a faulty try stops, and in
whether its valid start is kept. A token is wasted if it is not part of a valid answer.
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Literal

from langchain_core.messages import AIMessage, HumanMessage
from pydantic import BaseModel, Field

from groundwire import RetriesExhaustedError, TruncationError
from groundwire.accounting import Usage
from groundwire.backends import Backends
from groundwire.generation.forms import form_for
from groundwire.generation.job import Job
from groundwire.generation.target import target_for
from groundwire.schemas.settings import load_settings


class Entity(BaseModel, extra="forbid"):
    name: str
    kind: Literal["person", "place", "organisation", "event", "other"]


class Record(BaseModel, extra="forbid"):
    topic: str
    year: int | None
    entities: list[Entity] = Field(max_length=4)
    summary: str


EXAMPLE = Record(
    topic="Polar travel",
    year=1911,
    entities=[Entity(name="Amundsen", kind="person"), Entity(name="South Pole", kind="place")],
    summary="Amundsen reached the Pole.",
)


class ToTheEnd:
    """Lets the model finish before the validator sees a byte, as most libraries do."""

    embedded = False

    def __init__(self, chat):
        self.chat = chat

    async def stream(self, request, meter):
        pieces = []
        try:
            async for piece in self.chat.stream(request, meter):
                pieces.append(piece)
        except TruncationError:
            pass
        yield b"".join(pieces)


async def measure(passage: str, way: str, server: dict, retries: int) -> Counter:
    settings = load_settings(
        **server,
        strategy="prompt",
        retries=retries,
        max_tokens=200,
        resume=way == "abort and resume",
    )
    chat, target = Backends(settings).chat, target_for(Record)
    chat = ToTheEnd(chat) if way == "validate at the end" else chat
    job = Job(chat, settings, form_for(target, {}, sourced=False), target, Usage())
    prompt = [
        HumanMessage("Make a record of: Amundsen's party reached the South Pole in 1911."),
        AIMessage(json.dumps(EXAMPLE.model_dump())),
        HumanMessage(f"Make a record of: {passage}"),
    ]
    started, failed, useful = time.perf_counter(), [], 0
    try:
        while True:
            draft, _ = await job.accept(await job.attempt(prompt, failed), failed)
            if not draft["fault"]:
                break
            failed.append(draft)
        # Of a kept start, as many tokens were useful as its share of that try's bytes.
        kept = len(failed[-1]["keep"]) if failed and settings.resume else 0
        kept *= bool(kept) and draft["text"].startswith(failed[-1]["keep"])
        useful = draft["tokens"] + (kept * failed[0]["tokens"] / failed[0]["bytes"] if kept else 0)
    except (RetriesExhaustedError, TruncationError):
        pass
    return Counter(
        valid=int(useful > 0),
        faulty=bool(failed) or not useful,
        tokens=job.usage.output_tokens,
        wasted=job.usage.output_tokens - useful,
        seconds=time.perf_counter() - started,
    )


def sample(corpus: str, count: int) -> list[str]:
    lines = Path(corpus).read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"][:400] for line in random.Random(0).sample(lines, count)]


async def main(corpus: str, base_url: str, model: str, count: str = "20") -> None:
    server = {"base_url": base_url, "model": model}
    totals = {way: Counter() for way in ("validate at the end", "abort", "abort and resume")}
    for number, passage in enumerate(sample(corpus, int(count)), 1):
        # Decoding is greedy, so a first try that is valid is the same under all three. This try
        # also leaves the prompt in the server's cache, for all three alike.
        if not (await measure(passage, "abort", server, retries=0))["faulty"]:
            continue
        for way, total in totals.items():
            total.update(await measure(passage, way, server, retries=2), passages=1)
            report(way, total, number)


def report(way: str, total: Counter, seen: int) -> None:
    valid = max(total["valid"], 1)
    print(
        f"{way:20} {total['passages']} of {seen} failed at first, {total['valid']} mended; "
        f"{total['tokens']} tokens, {total['wasted']:.0f} wasted, {total['seconds']:.0f} s; "
        f"per valid answer {total['tokens'] / valid:.0f} tokens, {total['seconds'] / valid:.1f} s"
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
