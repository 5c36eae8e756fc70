"""A model's tensors, read one at a time from its safetensors files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import ml_dtypes  # noqa: F401  Teaches numpy bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]


class Weights(Mapping[str, Floats]):
    """Each tensor as float32. No file stays mapped, so memory holds only what the caller keeps."""

    def __init__(self, folder: Path) -> None:
        self._files: dict[str, Path] = {}
        for file in sorted(folder.glob("model*.safetensors")):
            with safe_open(file, "numpy") as tensors:
                self._files |= dict.fromkeys(tensors.keys(), file)

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._files[name], "numpy") as tensors:
            return np.asarray(tensors.get_tensor(name), np.float32)

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)
