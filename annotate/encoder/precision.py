"""The encoder's matrix products, at the precision that the processor is quickest with."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ...data.errors import ArglinkError
from .spec import PRECISIONS

Linear = Callable[[Tensor], Tensor]
SAMPLE = (
    'The ferry left at nine, and Marta watched the harbour from its deck. "Did you pay for the tickets?" she '
    "asked. I said that my brother had, after the sale of his boat in 2019. Prices have risen by 12% since, "
    "according to a new study of coastal transport. To book, open the page and choose a date."
)
"""What the integer products are calibrated on. It shows which dimensions are off centre or wide, whatever the text."""
BLOCK = 128
"""The rows of a weight that are rounded at a time, so that they stay in the processor's cache."""


def choose_precision(asked: str, device: str) -> str:
    """`auto` is `int8` or else `bfloat16` on a processor with instructions for it, and otherwise `float32`."""
    if asked not in PRECISIONS:
        raise ArglinkError(f"the precision is one of {', '.join(PRECISIONS)}, and not {asked!r}")
    if asked == "int8" and device != "cpu":
        raise ArglinkError(f"int8 is for the CPU; on {device}, use float32 or bfloat16")
    if asked != "auto":
        return asked
    able = _instructions() if device == "cpu" else {}
    return "int8" if able.get("avx512_vnni") else "bfloat16" if able.get("bf16") else "float32"


def _instructions() -> Mapping[str, object]:
    ask = getattr(torch.cpu, "get_capabilities", dict)  # an older torch cannot say, and stays at 32 bits
    return ask() if torch.backends.mkldnn.is_available() else {}


def _with_vnni(weight: Tensor) -> Linear:
    """The kernel that torchao uses. Without VNNI it is some thirty times slower than 32 bits."""
    return lambda rows: torch._int_mm(rows, weight.T)


def _with_avx2(weight: Tensor) -> Linear:
    """oneDNN's kernel, which wants unsigned rows. Its sums are exact for weights scaled by `_widest_pair`."""
    packed = torch.ops.onednn.qlinear_prepack(weight, None)
    scales, zeros = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows.view(torch.uint8) ^ 128, 1.0, 128, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )  # fmt: skip


def _in_floats(weight: Tensor) -> Linear:
    return lambda rows: rows.float() @ weight.T.float()


def _widest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1), -rows.amin(1))


def _widest_pair(rows: Tensor) -> Tensor:
    """AVX2 adds each two neighbouring products in 16 bits, so two weights together must not pass 128."""
    return torch.maximum(_widest(rows), _widest(rows[:, ::2] + rows[:, 1::2]))


def linear(weight: Tensor, bias: Tensor, precision: str, *, overwrite: bool = False) -> Linear:
    """With `overwrite`, the product may use its input as scratch space."""
    if precision == "int8":
        return _Integer(weight, bias, overwrite)
    if precision == "bfloat16":
        weight = weight.bfloat16()
        return lambda rows: functional.linear(rows.bfloat16(), weight) + bias
    return lambda rows: functional.linear(rows, weight, bias)


class _Integer:
    """A product in 8-bit integers. Its first call, on `SAMPLE`, calibrates it.

    Each row of the input has its own scale, so a result does not depend on what else is in the batch. A few
    of RoBERTa's dimensions dwarf the others and would use up that scale. So the input is centred, and half of
    a wide dimension's width is moved into the weights, as in SmoothQuant. That more than halves the error.
    """

    def __init__(self, weight: Tensor, bias: Tensor, overwrite: bool) -> None:
        self.weight, self.bias, self.overwrite = weight, bias, overwrite
        self.multiply: Linear | None = None

    def __call__(self, rows: Tensor) -> Tensor:
        if self.multiply is None:
            return self._calibrate(rows)
        rows = torch.addcmul(self.shift, rows, self.narrowing, out=rows if self.overwrite else None)
        scales = _widest(rows)[:, None].clamp_(min=1e-6) / 127
        sums = self.multiply(rows.mul_(1 / scales).round_().to(torch.int8))
        product = sums.view(torch.float32).copy_(sums)  # fresh memory would cost more than the arithmetic
        return torch.addcmul(self.bias, product.mul_(scales), self.scales, out=product)

    def _calibrate(self, rows: Tensor) -> Tensor:
        exact = functional.linear(rows, self.weight, self.bias)
        spread, mean = torch.std_mean(rows[1:-1], 0)
        sparse = (
            self.weight.shape[1] > self.weight.shape[0]
        )  # after the GELU, a short text says little of width
        width = torch.ones_like(spread) if sparse else (spread / spread.median()).clamp(min=1).sqrt()
        self.narrowing, self.shift, self.bias = 1 / width, -mean / width, self.bias + self.weight @ mean
        able = _instructions()
        kernel = _with_vnni if able.get("avx512_vnni") else _with_avx2 if able.get("avx2") else _in_floats
        widest = _widest_pair if kernel is _with_avx2 else _widest
        whole, self.scales = torch.empty_like(self.weight, dtype=torch.int8), torch.empty_like(self.bias)
        for given, rounded, scales in zip(
            *(array.split(BLOCK) for array in (self.weight, whole, self.scales))
        ):
            widened = given * width
            scales[:] = widest(widened).clamp_(min=1e-9) / 127
            rounded[:] = widened.div_(scales[:, None]).round_()
        self.multiply = kernel(whole)
        del self.weight
        return exact
