"""The measures of the benchmark that need `arglink link` in a process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from ...data.errors import ArglinkError

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
SENTENCE = "Bill left for Paris, and he arrived at noon."
DOCUMENTS = 40
"""In the folder that the workers share."""


class Commands:
    def __init__(self, device: str, precision: str, *, processor_time: bool) -> None:
        self.options = ["--device", device, "--precision", precision, "--format", "jsonl"]
        self.processor_time = processor_time and os.name == "posix"

    def first_answer(self) -> tuple[float, float]:
        """The seconds for one sentence, and for importing torch: of each, the better of two runs."""
        runs = [(self._link([SENTENCE]), self._run(["import torch"], self.processor_time)) for _ in range(2)]
        linking, importing = map(min, zip(*runs))
        return linking, importing

    def each_alone(self, sentences: Sequence[str]) -> float:
        return self._link(sentences)

    def workers(self, sentences: Sequence[str]) -> tuple[float, float]:
        """The seconds by the clock, start-up included, for one worker and for two. Each has one thread."""
        step = -(-len(sentences) // DOCUMENTS)
        texts = [" ".join(sentences[first : first + step]) for first in range(0, len(sentences), step)]
        return self._link(texts, 1), self._link(texts, 2)

    def memory(self, text: str) -> tuple[float, float]:
        """The seconds and the peak gigabytes for one document."""
        return self._link([text]), peak_gigabytes(children=True) or float("nan")

    def _link(self, texts: Sequence[str], workers: int = 0) -> float:
        with TemporaryDirectory() as folder:
            path = Path(folder, "texts.jsonl")
            path.write_text(
                "".join(json.dumps({"id": f"d{n}", "text": t}) + "\n" for n, t in enumerate(texts))
            )
            arguments = ["from arglink.cli.main import main; main()", "link", str(path), *self.options]
            if workers:
                return self._run(
                    [*arguments, "--out", str(Path(folder, "out")), "--workers", str(workers)],
                    False,
                    ONE_THREAD,
                )
            return self._run(arguments, self.processor_time)

    def _run(
        self, arguments: list[str], processor_time: bool, environment: dict[str, str] | None = None
    ) -> float:
        clock = _children_time if processor_time else perf_counter
        start, own = clock(), os.environ | (ONE_THREAD if processor_time else environment or {})
        ran = subprocess.run(
            [sys.executable, "-c", *arguments], env=own, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        if ran.returncode:
            cause = ran.stderr.decode(errors="replace").strip()[-300:]
            raise ArglinkError(f"a timed command ended with status {ran.returncode}: {cause}")
        return clock() - start


def peak_gigabytes(*, children: bool = False) -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _children_time() -> float:
    times = os.times()
    return times.children_user + times.children_system
