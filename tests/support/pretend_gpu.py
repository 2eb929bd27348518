"""A second device on a machine that has none. It computes on the CPU, and is as strict as CUDA about mixing."""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors
from torch.utils._pytree import tree_leaves

NAME = "cpu:1"
"""torch accepts it, and it is not equal to the CPU's device."""
DEVICE = torch.device(NAME)


def is_there(tensor):
    return getattr(tensor, "_there", False)


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, Tensor)]


def marked(value, there=True):
    for tensor in tensors_in(value):
        tensor._there = there
    return value


class PretendGpu(TorchFunctionMode):
    """Marks the tensors that are made on `NAME`, moved there, or computed from such."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = options or {}, getattr(function, "__name__", "")
        first = arguments[0] if arguments else None
        if function == Tensor.device.__get__:
            return DEVICE if is_there(first) else torch.device("cpu")
        if function == Tensor.data.__set__:
            return function(marked(first, is_there(arguments[1])), arguments[1])
        if name in ("to", "cpu"):
            asked = [
                one for one in (*arguments[1:], options.get("device")) if isinstance(one, str | torch.device)
            ]
            there = torch.device(asked[0]) == DEVICE if asked else name == "to" and is_there(first)
            source = first if there == is_there(first) else first.clone()
            dtypes = [one for one in (*arguments[1:], options.get("dtype")) if isinstance(one, torch.dtype)]
            return marked(source.to(dtypes[0]) if dtypes else source, there)
        if function in _device_constructors():
            there = torch.device(options.get("device") or self.default()) == DEVICE
            arguments = (first.detach(), *arguments[1:]) if isinstance(first, Tensor) else arguments
            return marked(function(*arguments, **options), there)
        given = tensors_in((arguments, options))
        if not any(map(is_there, given)):
            return function(*arguments, **options)
        if name in ("numpy", "__array__"):
            raise TypeError("numpy cannot read a tensor on the device")
        if name in ("__getitem__", "__setitem__"):
            # An index may be on the CPU, and so may a value that is copied into a slice.
            given = [first, *(tensors_in(arguments[2:]) if tensors_in(arguments[1]) else ())]
            if not is_there(first):
                raise RuntimeError(f"{name}: a tensor on the CPU meets one on the device")
        elif name in ("lstm", "_pack_padded_sequence", "_pad_packed_sequence"):
            if any(is_there(tensor) for tensor in given if not tensor.is_floating_point()):
                raise RuntimeError(f"{name}: lengths must be on the CPU")
            given = [tensor for tensor in given if tensor.is_floating_point()]
        elif name in ("_has_compatible_shallow_copy_type", "copy_"):
            return function(*arguments, **options)
        if any(tensor.dim() and not is_there(tensor) for tensor in given):
            raise RuntimeError(f"{name}: a tensor on the CPU meets one on the device")
        result = function(*arguments, **options)
        marked(result[0] if name.endswith("_sequence") and isinstance(result, tuple) else result)
        return result

    @staticmethod
    def default():
        """The device of the innermost `with device:`."""
        modes = torch.overrides._get_current_function_mode_stack()
        return next((mode.device for mode in reversed(modes) if hasattr(mode, "device")), "cpu")
