"""A server that cuts a prompt which is past its context, as Ollama does."""

import json
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from groundwire import ModelError, ask
from tests.generation.test_providers import events
from tests.standins.server import Response, serving
from tests.standins.world import NULL, QUESTION, QUOTE, answer


def cutting(context, **marks):
    """It reads the end of a long prompt, and only its count shows that."""

    def respond(request):
        if request.path == "/api/ps":
            return Response({"models": [{"name": "small:latest", "context_length": context}]})
        prompt = "".join(message["content"] for message in request.json["messages"])
        read = prompt if len(prompt) <= 4 * context else prompt[-2 * context :]
        respond.cuts += read != prompt
        reply = answer(634) if QUOTE in read else NULL
        choice = {"delta": {"content": json.dumps(reply)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": len(read) // 4, "completion_tokens": 20}
        return events({"choices": [choice], "usage": usage, **marks})

    respond.cuts = 0
    return respond


@pytest.fixture
def settings(world):
    filler = (f"Note {n} is on the many visitors who came in that one week." for n in range(400))
    Path("guide.txt").write_text("\n\n".join([QUOTE, *filler]))
    embedder = DeterministicFakeEmbedding(size=8)
    return world.settings(model="small", docs="guide.txt", strategy="prompt", embedder=embedder)


def test_a_cut_is_an_error_that_names_the_cure_and_later_prompts_fit(settings):
    with serving(cutting(4096)) as settings["base_url"]:
        with pytest.raises(ModelError, match=r"OLLAMA_CONTEXT_LENGTH.*context_tokens to 1024"):
            ask(QUESTION, int, **settings)
        assert ask(QUESTION, int, **settings).output == 634


@pytest.mark.parametrize(("context", "whole"), [(2048, False), (65536, True)])
def test_ollamas_own_context_sets_the_budget(settings, context, whole):
    ollama = cutting(context, system_fingerprint="fp_ollama")
    with serving(ollama) as settings["base_url"]:
        ask(QUESTION, int, **settings | {"top_n": 1})  # It names itself in its first reply.
        result = ask(QUESTION, int, **settings)
    assert (result.output, ollama.cuts) == (634, 0)
    assert (sum(len(source.text) for source in result.sources) > 20_000) is whole
