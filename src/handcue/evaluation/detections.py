"""Boxes against true ones, by COCO's measures."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from handcue.datasets.example import Example
from handcue.models.file import Model
from handcue.recognizer import DEFAULT_THRESHOLD, Recognizer
from handcue.results import Result

_LEAST_SCORE = 0.02
_MOST_BOXES = 20


@dataclass
class Detections:
    """For each class with true boxes: its figures, and its precision against recall at an IoU of 0.5."""

    classes: dict[str, dict[str, Any]]
    curves: dict[str, tuple[list[float], list[float]]]

    def mean(self, figure: str) -> float:
        return float(np.mean([entry[figure] for entry in self.classes.values()]))

    def summary(self) -> str:
        return f"mAP50: {self.mean('AP50'):.3f}, mAP50-95: {self.mean('AP50-95'):.3f}"

    def to_dict(self) -> dict[str, Any]:
        return {"mAP50": self.mean("AP50"), "mAP50-95": self.mean("AP50-95"), "boxes": self.classes}


def eager_recognizer(model: Model) -> Recognizer:
    """One that reports unsure boxes too, which the far end of a precision curve is made of."""
    if "posture" not in model.stages:
        model = replace(model, stages={**model.stages, "locate": {**model.stages["locate"], "threshold": _LEAST_SCORE}})
    return Recognizer(model, threshold=0, max_hands=_MOST_BOXES)


def _coco(rows: Sequence[tuple[int, str, Sequence[float], float]], pictures: int, labels: Sequence[str]) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": picture} for picture in range(pictures)],
        "categories": [{"id": index} for index in range(len(labels))],
        "annotations": [
            {"id": number, "image_id": picture, "category_id": labels.index(label), "score": score, "iscrowd": 0}
            | {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1)}
            for number, (picture, label, (x1, y1, x2, y2), score) in enumerate(rows, 1)
            if label in labels
        ],
    }
    coco.createIndex()
    return coco


def score_boxes(pairs: Sequence[tuple[Example, Result]], known: Sequence[str]) -> Detections | None:
    """Score the known classes that have a true box. Gives None if there is none."""
    truths = [
        (picture, label, (box * (result.size * 2)).tolist(), 1.0)
        for picture, (example, result) in enumerate(pairs)
        if example.boxes is not None
        for label, box in zip(example.labels, example.boxes, strict=True)
    ]
    found = [(picture, h.gesture, h.box, h.score) for picture, (_, result) in enumerate(pairs) for h in result.hands]
    labels = sorted({label for _, label, _, _ in truths} & set(known))
    if not labels:
        return None
    with redirect_stdout(io.StringIO()):
        judge = COCOeval(_coco(truths, len(pairs), labels), _coco(found, len(pairs), labels), "bbox")
        judge.params.areaRng, judge.params.maxDets = [[0, np.inf]], [_MOST_BOXES]
        judge.evaluate()
        judge.accumulate()
    detections = Detections({}, {})
    for index, label in enumerate(labels):
        precision = judge.eval["precision"][:, :, index, 0, 0]
        judged = [entry for entry in judge.evalImgs if entry and entry["category_id"] == index]
        hits = [
            bool(match)
            for entry in judged
            for match, score in zip(entry["dtMatches"][0], entry["dtScores"], strict=True)
            if score >= DEFAULT_THRESHOLD
        ]
        count = sum(len(entry["gtIds"]) for entry in judged)
        detections.classes[label] = {
            "count": count,
            "recall": sum(hits) / count,
            "precision": sum(hits) / len(hits) if hits else None,
            "AP50": float(precision[0].mean()),
            "AP50-95": float(precision.mean()),
        }
        detections.curves[label] = judge.params.recThrs.tolist(), precision[0].tolist()
    return detections
