"""Readers for class folders and the HaGRID, Pascal VOC and YOLO layouts."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml

from handcue.datasets.example import Example, split_named, split_of
from handcue.files import files_under
from handcue.media.photos import PHOTO_SUFFIXES


def read_class_folders(root: Path) -> list[Example]:
    examples = []
    for path in files_under(root, PHOTO_SUFFIXES):
        folders = [name for name in path.relative_to(root).parts[:-1] if not split_named(name)]
        examples.append(Example(path, (folders[0],), split=split_of(path, root)))
    return examples


def read_hagrid(root: Path) -> list[Example]:
    photos = {path.stem: path for path in files_under(root, PHOTO_SUFFIXES)}
    examples = []
    for file in files_under(root, {".json"}):
        for stem, entry in json.loads(file.read_bytes()).items():
            boxes = np.array(entry["bboxes"], float).reshape(-1, 4)
            boxes[:, 2:] += boxes[:, :2]
            doubtful = entry.get("model_labelled") == "weak"
            labels = tuple(entry["labels"])
            examples.append(Example(photos[stem], labels, boxes, split_of(file, root), entry.get("user_id"), doubtful))
    return examples


def read_voc(root: Path) -> list[Example]:
    photos = {path.stem: path for path in files_under(root, PHOTO_SUFFIXES)}
    examples = []
    for file in files_under(root, {".xml"}):
        tree = ElementTree.parse(file)
        size = [float(tree.findtext(f"size/{side}", "")) for side in ("width", "height")]
        objects = tree.findall("object")
        corners = [[float(o.findtext(f"bndbox/{c}", "")) for c in ("xmin", "ymin", "xmax", "ymax")] for o in objects]
        labels = tuple(o.findtext("name", "") for o in objects)
        examples.append(Example(photos[file.stem], labels, np.reshape(corners, (-1, 4)) / (size * 2)))
    return examples


def read_yolo(root: Path) -> list[Example]:
    names = yaml.safe_load((root / "data.yaml").read_bytes())["names"]
    examples = []
    for path in files_under(root, PHOTO_SUFFIXES):
        rows = np.array((path.parents[1] / "labels" / f"{path.stem}.txt").read_text().split(), float).reshape(-1, 5)
        boxes = np.hstack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2])
        examples.append(Example(path, tuple(names[int(i)] for i in rows[:, 0]), boxes, split_of(path, root)))
    return examples
