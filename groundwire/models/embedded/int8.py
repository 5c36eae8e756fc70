"""Linear layers in 8-bit integers, for processors that multiply those natively."""

import torch

_BLOCK = 64
_ROWS_AT_ONCE = 512
_ZERO = 128
_TOP_INPUT = 127
# Without VNNI, pairs of products are summed in 16 bits, which larger weights would saturate.
_TOP_WEIGHT = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63


def has_native_int8() -> bool:
    """With AVX2 alone, the integer kernels are slower than the float ones."""
    avx512 = torch.cpu.get_capabilities().get("avx512_bw")
    return bool(avx512) and hasattr(torch.ops.onednn, "qlinear_prepack")


def quantize(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear and child.in_features % _BLOCK == 0:
            setattr(module, name, _Int8Linear(child))
        else:
            quantize(child)


class _Int8Linear(torch.nn.Module):
    """Rounding would wipe out most input channels, since a few are far larger than the rest.

    Turning inputs and weights by the same rotation spreads those few out and keeps the product.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._bias = linear.bias
        self._rotation = _hadamard(_BLOCK).to(linear.weight.dtype)
        self._scales = torch.empty(linear.out_features)
        self._zeros = torch.zeros(linear.out_features, dtype=torch.long)
        weights = torch.empty(linear.weight.shape, dtype=torch.int8)
        for start in range(0, linear.out_features, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            levels, scales = self._levels(linear.weight[rows].detach(), _TOP_WEIGHT)
            weights[rows], self._scales[rows] = levels, scales[:, 0]
        self._weights = torch.ops.onednn.qlinear_prepack(weights, None)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        levels, scales = self._levels(inputs.flatten(end_dim=-2), _TOP_INPUT)
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            levels.add_(_ZERO).to(torch.uint8), 1.0, _ZERO,  # Each with its scale and zero point.
            self._weights, self._scales, self._zeros, None,
            1.0, 0, torch.float32, "none", [], "",
        ).mul_(scales)  # fmt: skip
        if self._bias is not None:
            outputs += self._bias
        return outputs.to(inputs.dtype).view(*inputs.shape[:-1], -1)

    def _levels(self, rows: torch.Tensor, top: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Each row rotated and rounded to lie within -top and top, and the scale to undo that."""
        turned = (rows.reshape(-1, _BLOCK) @ self._rotation).view(rows.shape)
        scales = turned.abs().amax(dim=1, keepdim=True).float().clamp_(min=1e-12).div_(top)
        return turned.float().div_(scales).round_(), scales


def _hadamard(size: int) -> torch.Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.div_(size**0.5)
