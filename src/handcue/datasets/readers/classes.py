"""Layouts with one class for each picture."""

import gzip
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handcue.datasets.example import Example, class_name, split_named, split_of
from handcue.errors import DatasetError, reason


def read_class_folders(root: Path, files: Sequence[Path]) -> list[Example]:
    """A file's class is its first folder that is not a split's. Files outside any class are passed over."""
    folders = {path: path.relative_to(root).parts[:-1] for path in files}
    # A lone "test" beside other folders is a class of that name.
    has_splits = any(split_named(name) == "train" for names in folders.values() for name in names[:2]) or all(
        len(names) > 1 and split_named(names[0]) for names in folders.values() if names
    )
    examples = []
    for path, names in folders.items():
        if label := next((name for name in names if name.strip() and not (has_splits and split_named(name))), None):
            examples.append(Example(path, (class_name(label),), split=split_of(path, root) if has_splits else None))
    if not examples:
        raise DatasetError(f"{root}: put each class's files in a folder of its name, inside this one")
    return examples


def read_mnist(root: Path) -> list[Example]:
    """An .npz of ``x_train, y_train, x_test, y_test``, or a folder with the four IDX files, gzipped or not."""
    try:
        if root.is_file():
            with np.load(root) as file:
                parts = {split: (file[f"x_{split}"], file[f"y_{split}"]) for split in ("train", "test")}
        else:
            prefixes = {"train": "train", "test": "t10k"}
            parts = {split: (_idx(root, f"{p}-images"), _idx(root, f"{p}-labels")) for split, p in prefixes.items()}
        return [
            Example(root / split / str(index), (str(label.item()),), split=split, pixels=pixels)
            for split, part in parts.items()
            for index, (pixels, label) in enumerate(zip(*part, strict=True))
        ]
    except (OSError, KeyError, ValueError, TypeError, IndexError, EOFError, zipfile.BadZipFile) as error:
        raise DatasetError(f"{root}: not MNIST's arrays ({reason(error)})") from error


def _idx(folder: Path, name: str) -> np.ndarray:
    path = min((path for path in folder.rglob(f"{name}*ubyte*") if path.is_file()), default=None)
    if path is None:
        raise DatasetError(f"{folder}: holds no photos, and no MNIST file {name}")
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape)
