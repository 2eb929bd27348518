"""Running the small networks on a device such as a GPU.

Features are made, and results are read, on the CPU. So a method that computes with a network's weights is marked
`on_device`, and no other code needs to know where they are.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from itertools import chain
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn

from ..data.errors import ArglinkError

F = TypeVar("F", bound=Callable[..., Any])
CPU = torch.device("cpu")
_inside = ContextVar("inside", default=False)


def available(device: str) -> str:
    """The device, if tensors can be made there."""
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ArglinkError(f"device {device!r} is not available: {str(error).splitlines()[0]}") from error
    return device


def on_device(function: F) -> F:
    """Run a function where the weights of its first argument are.

    The tensors among its arguments go there, and those that it makes are made there. What it returns comes back to
    the CPU, unless the caller is such a function too. Gradients flow through both moves, so a loss can be on the CPU.
    """

    @wraps(function)
    def run(network: nn.Module, *arguments: Any, **options: Any) -> Any:
        device = next(chain(network.parameters(), network.buffers())).device
        if device == CPU:
            return function(network, *arguments, **options)
        arguments, options = _moved((arguments, options), device)
        if _inside.get():
            return function(network, *arguments, **options)
        outside = _inside.set(True)
        try:
            # By default cuDNN's LSTM and convolution keep 10 bits, which is few enough to change a parse.
            with device, torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                return _moved(function(network, *arguments, **options), CPU)
        finally:
            _inside.reset(outside)

    return cast(F, run)


def _moved(value: Any, device: torch.device) -> Any:
    if isinstance(value, Tensor):
        return value.to(device)
    if isinstance(value, dict):
        return {key: _moved(item, device) for key, item in value.items()}
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_moved(item, device) for item in value)
    if isinstance(value, list) and value and not isinstance(value[0], int | str):
        return [_moved(item, device) for item in value]
    return value
