"""An ONNX graph, written operator by operator."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

from groundwire.models.conversion.weights import Floats

# The name of a value in the graph, a constant, or None for an optional input that is left out.
Operand = str | NDArray[Any] | np.generic | int | list[int] | None
Shape = Sequence[int | str]

_FUSED = "com.microsoft"
_PAGE = 4096
_ROWS_AT_ONCE = 512


class Graph:
    """Large constants go straight to a file beside `path`, which onnxruntime maps into memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data = path.with_name(f"{path.name}.data")
        self._data.write_bytes(b"")
        self._graph = onnx.GraphProto(name=path.stem)
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, dtype: DTypeLike, shape: Shape) -> str:
        self._graph.input.append(_described(name, dtype, shape))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, shape: Shape) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(_described(name, dtype, shape))

    def constant(self, value: Operand) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        array, name = np.asarray(value), next(self._names)
        if array.nbytes < _PAGE:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
            return name
        with self._data.open("ab") as data:
            data.write(bytes(-data.tell() % _PAGE))
            place = {"location": self._data.name, "offset": data.tell(), "length": array.nbytes}
            data.write(np.ascontiguousarray(array).data)
        self._graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
        )
        return name

    def node(self, kind: str, inputs: Sequence[Operand], outputs: int, **options: Any) -> list[str]:
        """An operator with several outputs. `options` are its attributes, and `domain`."""
        names = [next(self._names) for _ in range(outputs)]
        operands = [self.constant(each) for each in inputs]
        self._graph.node.append(helper.make_node(kind, operands, names, **options))
        return names

    def op(self, kind: str, *inputs: Operand, **attributes: Any) -> str:
        return self.node(kind, inputs, 1, **attributes)[0]

    def fused(self, kind: str, *inputs: Operand, **attributes: Any) -> str:
        """One of onnxruntime's own operators, each of which does the work of many."""
        return self.op(kind, *inputs, domain=_FUSED, **attributes)

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`weight` has a row for each output, as torch stores it."""
        product = self.op("MatMul", x, weight.T)
        return product if bias is None else self.op("Add", product, bias)

    def rows_8bit(self, table: Floats, ids: str) -> str:
        """The rows of an embedding table that `ids` name."""
        steps, scales = to_8bit(table)
        rows = self.op("Cast", self.op("Gather", steps, ids), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", scales, ids))

    def save(self) -> None:
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_FUSED, 1)]
        onnx.save(helper.make_model(self._graph, opset_imports=versions, ir_version=10), self._path)


def to_8bit(values: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and for each run along the last axis the scale that restores them."""
    largest = np.maximum(values.max(-1, keepdims=True), -values.min(-1, keepdims=True))
    scales = (largest / 127).clip(np.finfo(np.float32).tiny)
    steps = np.empty(values.shape, np.int8)
    for start in range(0, len(values), _ROWS_AT_ONCE):  # A second copy of a table would be large.
        rows = slice(start, start + _ROWS_AT_ONCE)
        steps[rows] = np.rint(values[rows] / scales[rows])
    return steps, scales


def _described(name: str, dtype: DTypeLike, shape: Shape) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, kind, shape)
