"""One labelled file, whatever layout it came from."""

import hashlib
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from handcue.errors import MediaError, reason
from handcue.media.photos import from_array, read_photo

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
    """A photo or a clip with its labels.

    Attributes:
        path: The file.
        labels: One name for each box, or the single class of a file without boxes.
        boxes: ``(N, 4)`` corners as fractions of the width and height, or None for a class folder's file.
        split: "train", "val" or "test", where the layout says.
        person: Who is shown, where the layout says.
        doubtful: Whether the set itself marks the boxes as uncertain.
        pixels: The picture itself, where the set is one file of arrays.
        clip: For a moving gesture: "video", the photos that are its frames, or its frames within a ChaLearn sample.
    """

    path: Path
    labels: tuple[str, ...]
    boxes: np.ndarray | None = None
    split: str | None = None
    person: str | None = None
    doubtful: bool = False
    pixels: np.ndarray | None = None
    clip: Literal["video"] | tuple[Path, ...] | range | None = None

    def picture(self) -> np.ndarray:
        """Upright RGB."""
        return read_photo(self.path) if self.pixels is None else from_array(self.pixels, "rgb")

    @cached_property
    def digest(self) -> int:
        """The same for identical files, whatever their names."""
        try:
            if isinstance(self.clip, range):
                content = f"{self.path.name} {self.path.stat().st_size} {self.clip}".encode()
            elif isinstance(self.clip, tuple):
                content = b"".join(path.read_bytes() for path in self.clip)
            else:
                content = self.path.read_bytes() if self.pixels is None else self.pixels.tobytes()
        except OSError as error:
            raise MediaError(f"{self.path}: {reason(error)}") from error
        return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def class_name(text: object) -> str:
    """A label as it was meant. macOS stores an accent apart from its letter."""
    if text is None or not str(text).strip():
        raise ValueError("a class has no name")
    return unicodedata.normalize("NFC", str(text).strip())


def split_named(folder: str) -> str | None:
    """The split that a folder's name ends in: ``valid``, ``ann_train``, ``Marcel-Test`` and ``val2017`` all count."""
    return _SPLITS.get(folder.lower().rstrip("0123456789").replace("_", "-").rsplit("-", 1)[-1])


def split_of(path: Path, root: Path) -> str | None:
    """The split of the first folder between the root and a file that names one."""
    return next(filter(None, map(split_named, path.relative_to(root).parts[:-1])), None)
