"""Matrix products in 8-bit integers, with one scale for each token and one for each output.

A few input channels are far larger than the rest, and rounding would wipe the others out. Turning
inputs and weights by the same rotation spreads those few and keeps the product. A scale for each
block of channels would do as much, but its kernel reads a prompt at half the speed.
"""

import math

import numpy as np
from numpy.typing import NDArray

from groundwire.models.conversion.graph import Graph, to_8bit
from groundwire.models.conversion.weights import Floats

_BLOCK = 64
_ROWS_AT_ONCE = 256
_TOP = 127
_TINY = np.float32(1e-12)


class Int8Products:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        exact = _sums_are_exact(graph)
        self._step = graph.op("Where", exact, np.float32(1 / _TOP), np.float32(1 / (_TOP // 2)))
        self._zero = graph.op("Where", exact, np.uint8(128), np.uint8(64))

    def product(self, x: str, weight: Floats) -> str:
        """`x` has a row for each token, and `weight` one for each output, as torch stores it."""
        op, rotation = self._graph.op, _hadamard(math.gcd(weight.shape[1], _BLOCK))
        blocks = op("Reshape", x, [-1, len(rotation)])
        turned = op("Reshape", op("MatMul", blocks, rotation), [-1, weight.shape[1]])
        largest = op("Max", op("ReduceMax", op("Abs", turned), [1]), _TINY)
        levels = op("QuantizeLinear", op("Div", turned, largest), self._step, self._zero)
        weights, scales = _rounded(weight, rotation)
        operands = (levels, weights, self._step, scales, self._zero)
        return op("Mul", self._graph.fused("MatMulIntegerToFloat", *operands), largest)


def _sums_are_exact(graph: Graph) -> str:
    """Without VNNI, x86 sums pairs of products in 16 bits, and inputs must give up one bit.

    The graph tries the largest sum as it loads, so one file is right on every processor.
    """
    inputs, weights = np.full((4, 64), 255, np.uint8), np.full((64, 16), _TOP, np.int8)
    sums = graph.op("ReduceMin", graph.op("MatMulInteger", inputs, weights), keepdims=0)
    return graph.op("Equal", sums, np.int32(64 * 255 * _TOP))


def _rounded(weight: Floats, rotation: Floats) -> tuple[NDArray[np.int8], Floats]:
    """A column of whole numbers for each output, and the scales that restore them."""
    levels, scales = np.empty(weight.shape[::-1], np.int8), np.empty(len(weight), np.float32)
    for start in range(0, len(weight), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        turned = (weight[rows].reshape(-1, len(rotation)) @ rotation).reshape(weight[rows].shape)
        steps, sizes = to_8bit(turned)
        levels[:, rows], scales[rows] = steps.T, sizes[:, 0]
    return levels, scales


def _hadamard(size: int) -> Floats:
    signs: NDArray[np.float64] = np.ones((1, 1))
    while len(signs) < size:
        signs = np.block([[signs, signs], [signs, -signs]])
    return (signs / math.sqrt(size)).astype(np.float32)
