"""Repeated trials that survive a kill."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from handcue.datasets.example import Example
from handcue.datasets.readers import read_dataset
from handcue.errors import DatasetError
from handcue.files import replacing


@dataclass
class Study:
    """Finished trials are kept in a folder until the whole study is done.

    Attributes:
        runs: How often a trial is repeated, each time with another seed.
        share: Scales the steps of every training.
    """

    folder: Path
    runs: int = 1
    share: float = 1.0
    _data: str = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            shutil.rmtree(self.folder, ignore_errors=True)

    def read(self, data: Path, *names: str) -> list[Example]:
        """The first of the named sets that is in the folder."""
        path = next((data / name for name in names if (data / name).exists()), None)
        if path is None:
            raise DatasetError(f"{data}: holds no {' or '.join(names)}")
        examples = read_dataset(path)
        self._data += f"{path.name} {len(examples)} {examples[0].digest} "
        return examples

    def steps(self, count: int) -> int:
        return max(round(count * self.share), 1)

    def repeat(self, name: str, trial: Callable[[int], Any]) -> list[Any]:
        """A trial's outcome for each seed. It must be plain enough for JSON."""
        outcomes = []
        for seed in range(self.runs):
            path = self.folder / hashlib.sha256(f"{self._data}{name} {seed} {self.share}".encode()).hexdigest()[:16]
            if not path.exists():
                with replacing(path) as scratch:
                    scratch.write_text(json.dumps(trial(seed)))
            outcomes.append(json.loads(path.read_text()))
        return outcomes


def spread(shares: Sequence[float]) -> str:
    """The mean, and the standard deviation of several runs."""
    return f"{np.mean(shares):.2%}" + (f" ± {100 * np.std(shares, ddof=1):.2f}" if len(shares) > 1 else "")
