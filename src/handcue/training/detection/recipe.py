"""From boxes to a detector's model file."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np
import torch

from handcue.datasets.example import Example
from handcue.datasets.splits import Splits
from handcue.errors import DatasetError, NeedsColourError, UsageError
from handcue.evaluation.evaluate import IDLE_LABELS
from handcue.locate.detector import detector_input
from handcue.models.file import Model
from handcue.skin.segmentation import METHODS, Segmented
from handcue.training.detection.batches import BoxedBatches
from handcue.training.export import export
from handcue.training.loop import History, Plan, Trainable, train
from handcue.training.nets.darknet import yolov3, yolov4
from handcue.training.nets.ssd import SCALES, Ssd
from handcue.training.optimizers import muon, sgd
from handcue.training.request import Request

DETECTORS = ("yolov4", "yolov3", "ssd")
# The size that two cores can train.
WIDTH, DEPTH, SIZE, MINUTES = 0.25, 0.25, 160, 15
PAPER_STEPS = 10_000
_STEPS_A_PICTURE = 8


class DetectorRun:
    """A detector with its data. ``probe`` may measure it along the way."""

    def __init__(self, examples: Sequence[Example], request: Request) -> None:
        if any(example.boxes is None for example in examples):
            raise DatasetError(f"{request.arch} learns from boxes: YOLO, Pascal VOC, COCO or HaGRID")
        names = {label for example in examples for label in example.labels}
        self.labels, self._request, self._ssd = sorted(names - IDLE_LABELS), request, request.arch == "ssd"
        if not self.labels:
            raise DatasetError("no training picture has a box with a gesture's name")
        self.size = request.size or ((300 if self._ssd else 416) if request.paper else SIZE)
        if self.size < 64 or (self.size % 32 and not self._ssd):
            raise UsageError(f"a detector's size is at least 64, and a YOLO's a multiple of 32, not {self.size}")
        segment = request.arch == "yolov4" if request.segment is None else request.segment
        self._ranges = asdict(METHODS["fused"]) if segment else None
        self._skin = Segmented(**self._ranges) if self._ranges else None

        # Idle hands share one class, after the postures.
        classes = dict.fromkeys(names & IDLE_LABELS, len(self.labels)) | {k: i for i, k in enumerate(self.labels)}
        self._batches, self._examples = BoxedBatches(examples, classes, self.prepare, self.size), examples
        self.network = self._build(max(classes.values()) + 1)

    def prepare(self, example: Example) -> np.ndarray:
        picture = example.picture()
        try:
            return detector_input(self._skin(picture) if self._skin else picture, self.size, self._ssd)
        except NeedsColourError:
            raise DatasetError(f"{example.path}: a grey picture shows no skin; train with --no-segment") from None

    def _build(self, classes: int) -> Trainable:
        request = self._request
        torch.manual_seed(request.seed)
        width, depth = (
            request.width or (1 if request.paper else WIDTH),
            request.depth or (1 if request.paper else DEPTH),
        )
        if self._ssd:
            return Ssd(classes, self.size, width, SCALES[request.scales], pretrained=True)
        return (yolov4 if request.arch == "yolov4" else yolov3)(classes, width, depth, self._batches.anchors())

    def train(self, probe: Callable[[], dict[str, float]] | None = None) -> History:
        request = self._request
        if request.paper:
            plan = Plan(*request.budget(PAPER_STEPS), 1e-3, optimizers=sgd, seed=request.seed)
        else:
            steps = max(_STEPS_A_PICTURE * len(self._examples), 1000)
            plan = Plan(*request.budget(steps, MINUTES), 3e-3, optimizers=muon, seed=request.seed)
        return train(self.network, self._batches, plan, request.checkpoint, probe)

    def model(self) -> Model:
        picture = self.prepare(self._examples[0])
        samples = [picture] if self._ssd else [np.tile(picture, (2, 2, 1)), picture]
        locate = {"kind": "detector", "long_side": self.size, "threshold": 0.25, "overlap": 0.45, "square": self._ssd}
        skin = {"skin": {"kind": "segmented", **self._ranges}} if self._ranges else {}
        graph = export(self.network, [sample[None] for sample in samples], ["boxes", "scores"])
        return Model(self.labels, {**skin, "locate": {**locate, "count": len(self.labels)}}, {}, {"locate": graph})


def train_detector(splits: Splits, request: Request) -> Model:
    run = DetectorRun(splits.train, request)
    run.train()
    return run.model()
