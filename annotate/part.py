"""A trained part: a small network that is stored alone, with its settings and its held-out measures."""

import json
import logging
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Self, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ..data.errors import ArglinkError
from ..data.files import digest, replacing
from ..data.progress import track
from ..data.versions import check_format
from .devices import available, on_device
from .encoder.spec import BASE

T = TypeVar("T")
log = logging.getLogger("arglink")
FORMAT = 1


class Part(nn.Module):
    """It takes and gives tensors on the CPU, wherever its weights are.

    Calling it runs it on its device. Any other method that computes with the weights is marked `on_device`.
    """

    name: str

    def __init__(self, settings: dict[str, Any]) -> None:
        """`settings` is all that the layers are built from, such as vocabularies. It is stored as JSON."""
        super().__init__()
        self.settings = settings
        self.measures: dict[str, float] = {}

    @on_device
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return super().__call__(*arguments, **options)

    def save(self, folder: Path) -> None:
        header = {"format": FORMAT, "settings": self.settings, "measures": self.measures}
        tensors = {
            name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
            for name, tensor in self.state_dict().items()
        }
        with replacing(folder / f"{self.name}.safetensors") as scratch:
            save_file(tensors, scratch, {"arglink": json.dumps(header, separators=(",", ":"))})
            scratch.chmod(0o644)

    @classmethod
    def load(cls, folder: Path, name: str = "", device: str = "cpu") -> Self:
        """`name` tells apart the parts of one class."""
        name = name or cls.name
        path = folder / f"{name}.safetensors"
        if not path.is_file():
            raise ArglinkError(f"{path} is missing; `arglink pretrain {name}` makes it")
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["arglink"])
                check_format(header, FORMAT, path)
                part = cls(header["settings"])
                part.load_state_dict({key: file.get_tensor(key) for key in file.keys()})  # noqa: SIM118
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise ArglinkError(f"{path} is damaged: {str(error).splitlines()[0]}") from error
        part.name, part.measures = name, header["measures"]
        return part.to(available(device)).eval().requires_grad_(False)

    def content(self) -> str:
        """A digest of the settings and weights, for the key of what the part computes."""
        return digest(
            self.settings, *(tensor.cpu().numpy().tobytes() for tensor in self.state_dict().values())
        )

    def fit(
        self,
        batches: Callable[[], Sequence[T]],
        loss: Callable[[T], Tensor],
        *,
        epochs: int,
        rate: float = 2e-3,
        decay: float = 0.01,
        device: str = "cpu",
    ) -> None:
        """Train on each epoch's batches in random order, and keep the weights as they will be stored."""
        self.to(available(device))
        optimiser = torch.optim.AdamW(self.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)
        self.train()
        for epoch in range(epochs):
            shuffled, total = list(batches()), 0.0
            random.shuffle(shuffled)
            for step, batch in enumerate(track(shuffled, f"{self.name} {epoch + 1}/{epochs}"), 1):
                done = (epoch + step / len(shuffled)) / epochs
                optimiser.param_groups[0]["lr"] = rate * min(done / 0.04, 1.0, 1.5 * (1 - done))
                optimiser.zero_grad()
                value = loss(batch)
                value.backward()
                nn.utils.clip_grad_norm_(self.parameters(), 2.0)
                optimiser.step()
                total += value.item()
            log.info("%s: epoch %d, loss %.4f", self.name, epoch + 1, total / len(shuffled))
        self.half().float().eval().requires_grad_(False)


class Projection(nn.Module):
    """Encoder vectors, standardised and projected. A few of RoBERTa's dimensions dwarf the others."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(BASE.width))
        self.register_buffer("deviation", torch.ones(BASE.width))
        self.project = nn.Linear(BASE.width, size)
        self.dropout = dropout

    def calibrate(self, vectors: Tensor) -> None:
        self.deviation, self.mean = torch.std_mean(vectors.float(), 0)

    @on_device
    def standardise(self, vectors: Tensor) -> Tensor:
        return (vectors.float() - self.mean) / self.deviation

    def forward(self, vectors: Tensor) -> Tensor:
        standard = self.standardise(vectors)
        return self.project(drop_out(standard, self.dropout) if self.training else standard)


def drop_out(values: Tensor, rate: float) -> Tensor:
    """Dropout, with a mask drawn in a way that is several times faster on a CPU."""
    return values * ((torch.rand(values.shape) >= rate) / (1 - rate)) if rate else values


class Features(nn.Module):
    """The summed embeddings of named features. Those outside the vocabulary add nothing."""

    def __init__(self, names: Sequence[str], size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.index = {name: number for number, name in enumerate(names)}
        self.table = nn.EmbeddingBag(len(names), size, mode="sum")
        self.dropout = dropout
        nn.init.normal_(self.table.weight, std=0.05)

    def numbers(self, names: Iterable[str]) -> list[int]:
        return [self.index[name] for name in names if name in self.index]

    def forward(self, rows: Sequence[Sequence[int]]) -> Tensor:
        flat = torch.tensor(list(chain.from_iterable(rows)), dtype=torch.long)
        starts = torch.tensor(list(accumulate(map(len, rows), initial=0))[:-1], dtype=torch.long)
        return self.table(flat, starts, drop_out(torch.ones(len(flat)), self.dropout * self.training))

    def of(self, rows: Iterable[Iterable[str]]) -> Tensor:
        return self([self.numbers(row) for row in rows])


def vocabulary(rows: Iterable[Iterable[str]], least: int = 2) -> list[str]:
    return sorted(name for name, count in Counter(chain.from_iterable(rows)).items() if count >= least)


def in_batches(items: Sequence[T], size: int) -> list[list[T]]:
    shuffled = random.sample(items, len(items))
    return [shuffled[start : start + size] for start in range(0, len(items), size)]


def f1(right: float, predicted: float, gold: float) -> float:
    return 2 * right / max(predicted + gold, 1)
