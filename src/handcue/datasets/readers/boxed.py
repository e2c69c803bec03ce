"""Layouts with a box for each hand. A reader gives nothing for a folder in another layout."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree
from zipfile import BadZipFile

import numpy as np
import yaml

from handcue.datasets.example import Example, class_name, split_named, split_of
from handcue.errors import DatasetError, reason
from handcue.files import files_under
from handcue.media.photos import read_photo

# Labelling tools let a box hang slightly over the edge.
_OVERHANG = 0.05
_FAULTS_SHOWN = 10


class Faults(list[str]):
    """Collects what is wrong with a data set, so that one run reports it all."""

    @contextmanager
    def at(self, place: object) -> Iterator[None]:
        try:
            yield
        except KeyError as error:
            self.append(f"{place}: {error} is missing")
        except (OSError, ValueError, TypeError, ElementTree.ParseError, yaml.YAMLError, BadZipFile) as error:
            self.append(f"{place}: {reason(error)}")

    def raise_any(self) -> None:
        if self:
            more = [f"and {len(self) - _FAULTS_SHOWN} more"] * (len(self) > _FAULTS_SHOWN)
            raise DatasetError("; ".join(self[:_FAULTS_SHOWN] + more))


class _Photos:
    """Finds a label file's photo by its stem; of several, the one nearest in the folder tree."""

    def __init__(self, photos: Sequence[Path]) -> None:
        self._by_stem = defaultdict(list)
        for path in photos:
            self._by_stem[path.stem].append(path)

    def near(self, file: Path, stem: str) -> Path:
        if stem not in self._by_stem:
            raise ValueError(f"there is no picture named {stem}")
        hints = {*file.parts, file.stem.rpartition("_")[2]}
        return max(self._by_stem[stem], key=lambda path: len(hints.intersection(path.parent.parts)))


def _checked(boxes: Sequence | np.ndarray) -> np.ndarray:
    corners = np.array(boxes, float).reshape(-1, 4)
    if not ((corners >= -_OVERHANG) & (corners <= 1 + _OVERHANG)).all():
        raise ValueError("a box lies outside the picture")
    if (corners[:, 2:] <= corners[:, :2]).any():
        raise ValueError("a box has no area")
    return corners.clip(0, 1)


def _corners(box: Sequence[float | str]) -> tuple[float, ...]:
    x, y, width, height = map(float, box)
    return x, y, x + width, y + height


def read_hagrid(root: Path, photos: Sequence[Path], faults: Faults) -> Iterator[Example]:
    find = _Photos(photos)
    for file in files_under(root, {".json"}):
        entries = {}
        if b'"bboxes"' in (content := file.read_bytes()):
            with faults.at(file):
                entries = dict(json.loads(content))
        for stem, entry in entries.items():
            with faults.at(f"{file}, entry {stem}"):
                boxes = _checked([_corners(box) for box in entry["bboxes"]])
                labels = tuple(class_name(label) for label, _ in zip(entry["labels"], boxes, strict=True))
                doubtful = entry.get("model_labelled") == "weak"
                yield Example(
                    find.near(file, stem), labels, boxes, split_of(file, root), entry.get("user_id"), doubtful
                )


def read_voc(root: Path, photos: Sequence[Path], faults: Faults) -> Iterator[Example]:
    find = _Photos(photos)
    for file in files_under(root, {".xml"}):
        with faults.at(file):
            tree = ElementTree.parse(file).getroot()
            if tree.tag != "annotation":
                continue
            path, objects = find.near(file, file.stem), tree.findall("object")
            size = [float(tree.findtext(f"size/{side}") or 0) for side in ("width", "height")]
            size = size if all(size) else list(read_photo(path).shape[1::-1])
            lines, boxes = _lines_of(b"<object", file.read_bytes()), []
            for entry in objects:
                with faults.at(f"{file}:{next(lines, 1)}"):
                    corners = [float(entry.findtext(f"bndbox/{c}", "")) for c in ("xmin", "ymin", "xmax", "ymax")]
                    boxes.append(_checked(np.divide(corners, size * 2)))
            labels = tuple(class_name(entry.findtext("name")) for entry in objects)
            yield Example(path, labels, np.reshape(boxes, (-1, 4)), split_of(path, root))


def read_coco(root: Path, photos: Sequence[Path], faults: Faults) -> Iterator[Example]:
    find, taken = _Photos(photos), set()
    for file in files_under(root, {".json"}):
        if b'"categories"' not in (content := file.read_bytes()) or b'"annotations"' not in content:
            continue
        with faults.at(file):
            coco, lines = json.loads(content), _lines_of(b'"image_id"', content)
            names = {category["id"]: class_name(category["name"]) for category in coco["categories"]}
            images = {image["id"]: image for image in coco["images"]}
            labels, boxes = defaultdict(list), defaultdict(list)
            for entry in coco["annotations"]:
                with faults.at(f"{file}:{next(lines, 1)}, annotation {entry.get('id')}"):
                    if entry["category_id"] not in names:
                        raise ValueError(f"class id {entry['category_id']} is not among the {len(names)} categories")
                    if (number := entry["image_id"]) not in images:
                        raise ValueError(f"there is no picture with the id {number}")
                    size = [float(images[number][side]) for side in ("width", "height")]
                    box = _checked(np.divide(_corners(entry["bbox"]), size * 2))
                    if not entry.get("iscrowd"):
                        labels[number].append(names[entry["category_id"]])
                        boxes[number].append(box)
            lines = _lines_of(b'"file_name"', content)
            for number, image in images.items():
                with faults.at(f"{file}:{next(lines, 1)}"):
                    name = PureWindowsPath(image["file_name"])
                    path = find.near(file.parent.joinpath(*name.parent.parts[-1:], file.name), name.stem)
                    split = split_of(path, root) or split_named(file.stem)
                    # COCO's own download lists a picture again in its keypoint file.
                    if (path, split) not in taken:
                        taken.add((path, split))
                        yield Example(path, tuple(labels[number]), np.reshape(boxes[number], (-1, 4)), split)


def _lines_of(text: bytes, content: bytes) -> Iterator[int]:
    """The line of each occurrence. The parsers keep no positions."""
    return (number for number, line in enumerate(content.split(b"\n"), 1) for _ in range(line.count(text)))


def read_yolo(root: Path, photos: Sequence[Path], faults: Faults) -> Iterator[Example]:
    """The paths in data.yaml are not used: they often name somebody else's folders."""
    names: dict[int, object] = {}
    for file in files_under(root, {".yaml", ".yml"}):
        with faults.at(file):
            settings = yaml.safe_load(file.read_bytes())
            if isinstance(settings, dict) and (listed := settings.get("names")):
                names = {int(k): v for k, v in (listed.items() if isinstance(listed, dict) else enumerate(listed))}
    if not names:
        return
    orphans = {file for file in files_under(root, {".txt"}) if "labels" in file.relative_to(root).parts[:-1]}
    for path in photos:
        folders = ("labels" if name == "images" else name for name in path.relative_to(root).parts[:-1])
        file = root.joinpath(*folders, f"{path.stem}.txt")
        orphans.discard(file)
        labels, boxes = [], []
        with faults.at(file):
            lines = file.read_text("utf-8-sig").splitlines() if file.exists() else []
            for number, line in enumerate(lines, 1):
                with faults.at(f"{file}:{number}"):
                    if line.strip():
                        index, *values = map(float, line.split())
                        if index not in names:
                            raise ValueError(f"class id {index:g} is not among the {len(names)} names")
                        boxes.append(_checked(_yolo_box(values)))
                        labels.append(class_name(names[int(index)]))
        yield Example(path, tuple(labels), np.reshape(boxes, (-1, 4)), split_of(path, root))
    faults += [f"{file}: there is no picture named {file.stem}" for file in sorted(orphans) if file.stem != "classes"]


def _yolo_box(values: list[float]) -> np.ndarray:
    if len(values) < 4 or len(values) % 2:
        raise ValueError("expected a class id, then a centre and size, or a polygon")
    points = np.reshape(values, (-1, 2))
    if len(points) == 2:
        return np.concatenate([points[0] - points[1] / 2, points[0] + points[1] / 2])
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


BOXED_LAYOUTS = (read_hagrid, read_voc, read_yolo, read_coco)
