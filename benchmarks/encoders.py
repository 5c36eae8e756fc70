"""What 8-bit weights save and cost: the entailment model and the reader against 32 bits.

python -m benchmarks.encoders CLAIMS.jsonl QUESTIONS.jsonl

Lines have a `source`, with a `value` that it may support or a `question` about it.
"""

import json
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from groundwire.models import hub
from groundwire.models.conversion import encoders
from groundwire.models.encoder import Encoder, open_encoder
from groundwire.models.entailment import ENTAILMENT
from groundwire.models.reader import READER


def sample(path, count):
    rows = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    return random.Random(0).sample(rows, count)


def chances(encoder, pairs):
    start = time.process_time()
    odds = [np.exp(encoder.run([encoder.encode(*pair)])[0]) for pair in pairs]
    return [each / each.sum(-1, keepdims=True) for each in odds], time.process_time() - start


def compare(name, task, pairs):
    small, seconds = chances(open_encoder(name, task), pairs)
    with (
        TemporaryDirectory() as folder,
        patch.object(hub, "models_folder", lambda: Path(folder)),
        patch.object(encoders, "EIGHT_BIT_TASKS", ()),
    ):
        exact, exact_seconds = chances(Encoder(hub.onnx_folder(name, task), task), pairs)
    both = list(zip(small, exact, strict=True))
    changes = [abs(a - b).max() for a, b in both]
    flips = sum((a.argmax(-1) != b.argmax(-1)).any() for a, b in both)
    print(
        f"{name}: {exact_seconds / seconds:.1f}x; chances change by {np.mean(changes):.2f}, "
        f"at worst {max(changes):.2f}; {flips} of {len(pairs)} top choices changed"
    )


def main(claims: str, questions: str) -> None:
    compare(ENTAILMENT, "classify", [(row["source"], row["value"]) for row in sample(claims, 50)])
    asked = [(row["question"], row["source"][:600]) for row in sample(questions, 25)]
    compare(READER, "read", asked)


if __name__ == "__main__":
    main(*sys.argv[1:])
