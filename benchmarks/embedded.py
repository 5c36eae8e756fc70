"""The embedded engine beside llama.cpp for speed, or beside unrounded weights for accuracy.

python -m benchmarks.embedded DATA --gguf MODEL-q8_0.gguf    # needs llama-cpp-python
python -m benchmarks.embedded DATA --unrounded               # needs the extra `local`

DATA is a folder with corpus.jsonl and questions.jsonl. Both sides get the same prompts: the
product's own, with each question's relevant passages as its sources.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from groundwire.evaluation.cases import Case, read_cases, sample
from groundwire.evaluation.matching import holds
from groundwire.evaluation.passages import read_corpus
from groundwire.extraction.embedded_writer import embedded_prompt
from groundwire.generation.forms import form_for
from groundwire.models.embedded.loading import GRAPH, graph_folder
from groundwire.models.embedded.model import Model, turns_of
from groundwire.models.embedded.network import shared_length
from groundwire.models.embedded.onnx_network import OnnxNetwork
from groundwire.models.embedded.template import ChatTemplate
from groundwire.models.hub import weights_folder
from groundwire.models.protocols import ChatRequest, Meter
from groundwire.schemas.settings import EMBEDDED_MODEL

CONTEXT = 2048
Asked = list[tuple[Case, ChatRequest]]


def requests(data: Path, skip: int, limit: int) -> Iterator[tuple[Case, ChatRequest]]:
    corpus = read_corpus(data / "corpus.jsonl")
    form = form_for(None, {}, sourced=True, simple=True)
    for case in sample(read_cases(data / "questions.jsonl"), 0, skip, limit):
        pages = [corpus[name] for name in case.relevant]
        sources = [{"title": title, "text": text} for title, text in pages]
        messages, texts = embedded_prompt(case.question, sources, None), [text for _, text in pages]
        yield case, ChatRequest(messages, form.shown, form.compiled, 300, texts)


class Stopwatch:
    def __init__(self) -> None:
        self.totals: dict[str, Counter[str]] = defaultdict(Counter)

    @contextmanager
    def timing(self, work: str, tokens: int = 0) -> Iterator[Counter[str]]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield (total := self.totals[work])
        total.update(tokens=tokens, wall=time.perf_counter() - wall, cpu=time.process_time() - cpu)

    def show(self) -> None:
        print(f"{'':28}{'tokens':>8}{'a second':>10}{'a CPU second':>14}")
        for work, total in sorted(self.totals.items()):
            tokens, wall, cpu = total["tokens"], total["wall"], total["cpu"]
            print(f"{work:28}{tokens:8}{tokens / wall:10.1f}{tokens / cpu:14.1f}")


def speed(asked: Asked, template: ChatTemplate, ours: OnnxNetwork, gguf: str, threads: int) -> None:
    """In turns, each reads what the last prompt did not share, and writes the same reply."""
    from llama_cpp import Llama

    cores = {"n_threads": threads, "n_threads_batch": threads}
    peer = Llama(gguf, n_ctx=CONTEXT, flash_attn=True, verbose=False, **cores)
    peer.eval([0])  # Maps its weights in.
    model, watch, last = Model(template, ours), Stopwatch(), []
    for _, request in asked:
        *prompt, final = template.tokens(turns_of(request))
        peer.n_tokens = shared_length(last, prompt)
        unread, last = prompt[peer.n_tokens :], prompt
        with watch.timing("reads: Groundwire", len(unread)):
            ours.logits(prompt, 1)
        with watch.timing("reads: llama.cpp", len(unread)):
            peer.eval(unread)
        with watch.timing("writes: Groundwire, steered") as total:
            pieces = list(model.reply(request, Meter()))
            total["tokens"] += len(pieces)
        reply = [final, *(template.vocabulary.spell(piece)[0] for piece in pieces[:-1])]
        with watch.timing("writes: llama.cpp", len(reply)):
            for token in reply:
                peer.eval([token])
        with watch.timing("writes: Groundwire, singly", len(reply[:16])):
            for end in range(len(reply[:16])):
                ours.logits([*prompt, *reply[: end + 1]], 1)
    watch.show()


def accuracy(asked: Asked, template: ChatTemplate, ours: OnnxNetwork, name: str) -> None:
    from groundwire.models.embedded.torch_network import TorchNetwork, load_weights

    unrounded = TorchNetwork(load_weights(weights_folder(name)))
    networks, counts = {"8 bits": ours, "unrounded": unrounded}, Counter()
    for case, request in asked:
        answers = set()
        for kind, network in networks.items():
            reply = b"".join(Model(template, network).reply(request, Meter()))
            answers.add(answer := json.loads(reply)["answer"] or "")
            counts[f"right, {kind}"] += holds(answer, case.answers)
        counts.update({"the same answer": int(len(answers) == 1), "questions": 1})
        print(dict(counts), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gguf", help="the same model as q8_0")
    parser.add_argument("--unrounded", action="store_true")
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--skip", type=int, default=150)
    parser.add_argument("--limit", type=int, default=5)
    options = parser.parse_args()
    name = options.model.removeprefix("local:")
    asked, folder = list(requests(options.data, options.skip, options.limit)), graph_folder(name)
    template, ours = ChatTemplate(folder), OnnxNetwork(folder / GRAPH, CONTEXT, options.threads)
    if options.gguf:
        speed(asked, template, ours, options.gguf, options.threads)
    if options.unrounded:
        accuracy(asked, template, ours, name)


if __name__ == "__main__":
    main()
