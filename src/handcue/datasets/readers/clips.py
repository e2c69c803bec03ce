"""Layouts of moving gestures."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from handcue.datasets.example import Example, split_of
from handcue.datasets.readers.boxed import Faults
from handcue.datasets.readers.classes import read_class_folders
from handcue.errors import DatasetError
from handcue.files import files_under
from handcue.media.photos import PHOTO_SUFFIXES
from handcue.media.sources import VIDEO_SUFFIXES

CHALEARN_GESTURES = (
    *("vattene", "vieniqui", "perfetto", "furbo", "cheduepalle", "chevuoi", "daccordo", "seipazzo", "combinato"),
    *("freganiente", "ok", "cosatifarei", "basta", "prendere", "noncenepiu", "fame", "tantotempo", "buonissimo"),
    *("messidaccordo", "sonostufo"),
)


def chalearn_samples(root: Path) -> list[Path]:
    return [path for path in files_under(root, {".zip"}) if re.fullmatch(r"Sample\d+", path.stem)]


def read_clips(root: Path) -> list[Example]:
    """Read ChaLearn 2013 or 2014, or class folders of clips, or of folders of frames."""
    if not root.is_dir():
        raise DatasetError(f"{root}: no such folder")
    if samples := chalearn_samples(root):
        faults, examples = Faults(), []
        for path in samples:
            with faults.at(path), zipfile.ZipFile(path) as archive:
                for label, first, last in _chalearn_labels(archive):
                    if not 1 <= first <= last:
                        raise ValueError(f"{label} lasts from frame {first} to frame {last}")
                    # Who performs is not stated, so a recording stands for its person.
                    span = range(first - 1, last)
                    examples.append(Example(path, (label,), None, split_of(path, root), path.stem, clip=span))
        faults.raise_any()
        return examples
    if videos := files_under(root, VIDEO_SUFFIXES):
        return [replace(example, clip="video") for example in read_class_folders(root, videos)]
    folders = defaultdict(list)
    for path in files_under(root, PHOTO_SUFFIXES):
        folders[path.parent].append(path)
    if not folders:
        raise DatasetError(f"{root}: holds no clips, folders of frames or ChaLearn samples")
    return [replace(e, clip=_in_order(folders[e.path])) for e in read_class_folders(root, list(folders))]


def _in_order(frames: list[Path]) -> tuple[Path, ...]:
    """With 9.jpg before 10.jpg."""
    return tuple(sorted(frames, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path.name)))


def _chalearn_labels(archive: zipfile.ZipFile) -> Iterator[tuple[str, int, int]]:
    """Each gesture's name, and its first and last frame, counted from one."""
    members = {name.rpartition("_")[2]: name for name in archive.namelist() if not name.startswith("__MACOSX")}
    if "labels.csv" in members:
        rows = csv.reader(archive.read(members["labels.csv"]).decode("utf-8-sig").splitlines())
        for number, first, last in (map(int, row) for row in rows if "".join(row).strip()):
            if not 1 <= number <= len(CHALEARN_GESTURES):
                raise ValueError(f"there is no gesture {number}")
            yield CHALEARN_GESTURES[number - 1], first, last
    else:
        from scipy.io import loadmat

        video = loadmat(io.BytesIO(archive.read(members["data.mat"])), struct_as_record=False)["Video"].item()
        yield from ((label.Name.item(), int(label.Begin.item()), int(label.End.item())) for label in video.Labels.flat)
