"""Finding files, and writing them so that a failure leaves the old one in place."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that operating systems and archivers leave behind."""
    return name.startswith(".") or name == "__MACOSX"


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files below a folder that have one of the lower-case suffixes, sorted, without clutter."""
    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [
            name for name in folders if not is_clutter(name) and os.path.realpath(Path(parent, name)) not in visited
        ]
        found += (Path(parent, name) for name in names if not is_clutter(name))
    return sorted(path for path in found if path.suffix.lower() in suffixes)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path that takes the place of ``path`` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
