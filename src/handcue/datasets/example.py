"""One labelled file, whatever layout it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

_SPLITS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True, eq=False)
class Example:
    """A photo or clip with its labels.

    Attributes:
        path: The file.
        labels: One name for each box, or the single class of a file without boxes.
        boxes: ``(N, 4)`` corners as fractions of the width and height, or None for a class folder's file.
        split: "train", "val" or "test", where the layout says.
        person: Who is shown, where the layout says.
        doubtful: Whether the set itself marks the boxes as uncertain.
    """

    path: Path
    labels: tuple[str, ...]
    boxes: np.ndarray | None = None
    split: str | None = None
    person: str | None = None
    doubtful: bool = False


def split_named(folder: str) -> str | None:
    """The split that a folder's name ends in: ``valid``, ``ann_train``, ``Marcel-Test`` and ``val2017`` all count."""
    return _SPLITS.get(folder.lower().rstrip("0123456789").replace("_", "-").rsplit("-", 1)[-1])


def split_of(path: Path, root: Path) -> str | None:
    """The split of the first folder between the root and a file that names one."""
    return next(filter(None, map(split_named, path.relative_to(root).parts[:-1])), None)
