"""What a small encoder can be asked to do."""

from typing import Literal

Task = Literal["embed", "rerank", "read", "classify"]

ONNX_FILE = "model.onnx"
PURPOSES: dict[Task, str] = {
    "embed": "an embedding model",
    "rerank": "a cross-encoder that scores relevance",
    "read": "a model that finds answers in a text",
    "classify": "a model that classifies pairs of texts",
}
# These models are the large ones. Vectors and relevance are stored and compared, so stay exact.
EIGHT_BIT_TASKS: tuple[Task, ...] = ("read", "classify")
