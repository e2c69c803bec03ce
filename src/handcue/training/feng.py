"""Training Feng's classifiers, as the paper did or by a better recipe."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import cv2
import numpy as np
import torch

from handcue.boxes import coverage, iou
from handcue.datasets.example import Example
from handcue.datasets.splits import Splits
from handcue.errors import DatasetError, UsageError
from handcue.media.frame import Frame
from handcue.models.file import Model, load_model
from handcue.posture.classifier import Cropping
from handcue.recognizer import Recognizer
from handcue.training.crops import Crops, predictions
from handcue.training.export import export
from handcue.training.loop import Batches, History, Plan, train
from handcue.training.nets.lenet import DESIGNS, LeNet
from handcue.training.optimizers import muon, sgd
from handcue.training.request import Request

PAPER_SIZE, PAPER_STEPS, PAPER_RATE = 96, 2000, 0.001
# The paper does not give its batch.
_PAPER_BATCH, _BATCH = 8, 32
_MARGIN = 1.3
_LARGEST_SIZE = 256
_LOCATOR_SLOTS = ("skin", "locate")


def whole_crops(examples: Sequence[Example], labels: Sequence[str], cropping: Cropping) -> Crops:
    crops = [cropping.cut(example.picture()) for example in examples]
    # A batch needs one shape, even for a network that takes any.
    size = np.median([crop.shape[::-1] for crop in crops], axis=0).astype(int).tolist()
    classes = [labels.index(example.labels[0]) for example in examples]
    return Crops(np.array([cv2.resize(crop, size) for crop in crops]), np.array(classes))


def located_crops(examples: Sequence[Example], labels: Sequence[str], cropping: Cropping, base: Model) -> Crops:
    """Crops of what a locator proposes: those on the hand have its class, and the others one more, to reject them."""
    hands, pipeline, rng = Recognizer(), Recognizer(base).pipeline, np.random.default_rng(0)

    def crops_of(example: Example) -> Iterator[tuple[np.ndarray, int]]:
        frame = Frame.of(example.picture())
        found = np.array([hand.box for hand in hands.recognize(frame.pixels, "rgb").hands]).reshape(-1, 4)
        if not len(found):
            return
        picture = pipeline.prepare(frame).pixels
        found = found * picture.shape[1] / frame.size[0]
        corner, side = rng.uniform(0, 0.7, 2) * picture.shape[1::-1], rng.uniform(0.1, 0.3) * len(picture)
        anywhere = np.array([*corner, *(corner + side)])
        for box in (found[0], anywhere, *(proposal.box for proposal in pipeline.locator(picture, 4))):
            if iou(box[None], found[:1]).item() > 0.45:
                yield cropping.cut(picture, box), labels.index(example.labels[0])
            elif coverage(box[None], found).max() < 0.3:
                yield cropping.cut(picture, box), len(labels)

    pairs = [pair for example in examples for pair in crops_of(example)]
    if not pairs:
        raise DatasetError("no hand was found in these pictures: train without a locator")
    return Crops.of(pairs)


def _augmented(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turned, stretched, shifted and relit. Not mirrored, since a class may mean a direction."""
    size = np.array(crop.shape[::-1])
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 9), np.exp(rng.normal(0, 0.09)))[:, :2]
    turn = turn @ (np.eye(2) + rng.normal(0, 0.05, (2, 2)))
    matrix = np.column_stack([turn, size * rng.normal(0.5, 0.04, 2) - turn @ size / 2])
    curve = (np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.3)) * 255).astype(np.uint8)
    return cv2.LUT(cv2.warpAffine(crop, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE), curve)


def _batches(crops: Crops, cropping: Cropping, paper: bool) -> Batches:
    def draw(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = rng.integers(len(crops.classes), size=_PAPER_BATCH if paper else _BATCH)
        pixels = crops.pixels[chosen] if paper else (_augmented(crop, rng) for crop in crops.pixels[chosen])
        return cropping.batch(pixels), crops.classes[chosen]

    return draw


def _paper_decay(done: float) -> float:
    """Five percent every hundred of the paper's iterations."""
    return 0.95 ** int(done * PAPER_STEPS / 100)


def fit(
    crops: Crops,
    classes: int,
    cropping: Cropping,
    request: Request,
    watched: Crops | None = None,
    rate: float = PAPER_RATE,
) -> tuple[LeNet, History]:
    """Train a network. The history holds its accuracy on the watched crops. ``rate`` is for the paper's recipe."""
    design = replace(DESIGNS[request.arch], loss=request.loss, normalised=not request.paper)
    torch.manual_seed(request.seed)
    network = LeNet(replace(design, pyramid=design.pyramid and request.pyramid), classes, crops.pixels.shape[1:])
    if request.paper:
        plan = Plan(*request.budget(PAPER_STEPS), rate, _paper_decay, sgd, request.seed)
    else:
        plan = Plan(
            *request.budget(default_steps(len(crops.classes)), minutes=8), rate=2e-3, optimizers=muon, seed=request.seed
        )

    def probe() -> dict[str, float]:
        return (
            {"accuracy": (predictions(network, watched, cropping) == watched.classes).mean().item()} if watched else {}
        )

    return network, train(network, _batches(crops, cropping, request.paper), plan, request.checkpoint, probe)


def default_steps(pictures: int) -> int:
    return min(max(pictures, 400), 5000)


def default_size(example: Example) -> int:
    """The paper's size, but small pictures are not blown up much: it would cost time and add nothing."""
    return min(max(round(1.7 * max(example.picture().shape[:2])), 32), PAPER_SIZE)


def train_classifier(splits: Splits, request: Request) -> Model:
    if any(example.boxes is not None for example in splits.train):
        raise DatasetError(f"{request.arch} learns from class folders or MNIST, not from boxes")
    if request.pyramid == "bins" and not DESIGNS[request.arch].pyramid:
        raise UsageError(f"{request.arch} has no pyramid")
    labels = sorted({example.labels[0] for example in splits.train})
    if len(labels) < 2:
        raise DatasetError(f"a classifier needs two classes or more, and there is only {labels[0]!r}")
    parts = [splits.train, [example for example in splits.val if example.labels[0] in labels]]
    size = request.size or default_size(splits.train[0])
    if size > _LARGEST_SIZE:
        raise UsageError(f"a classifier's size is at most {_LARGEST_SIZE}")
    cropping = Cropping(size, _MARGIN if request.locator else None, stretch=request.pyramid != "bins")
    if request.locator:
        base = load_model(request.locator)
        model = base.part(*_LOCATOR_SLOTS)
        if (locate := model.stages["locate"])["kind"] == "detector":
            # A classifier meets few rejects in training, so it cannot be left to turn down doubtful proposals.
            locate |= {"threshold": max(locate["threshold"], 0.35), "closer_side": None}
        crops, held_out = (located_crops(part, labels, cropping, base) for part in parts)
    else:
        model = Model([], {"locate": {"kind": "whole-picture"}})
        crops, held_out = (whole_crops(part, labels, cropping) for part in parts)

    network, _ = fit(crops, len(labels) + bool(request.locator), cropping, request)
    checks = cropping.batch(held_out.pixels)
    network.calibrate(torch.from_numpy(checks), torch.from_numpy(held_out.classes))
    samples = [
        checks[[0, -1]],
        checks[:1] if cropping.stretch else np.pad(checks[:1], [(0, 0), (9, 0), (0, 14), (0, 0)]),
    ]
    model.labels = labels
    model.stages["posture"] = {"kind": "classifier", "cropping": asdict(cropping), "count": len(labels)}
    model.graphs["posture"] = export(network, samples, ["chances"])
    return model
