"""The runs that make the default model. Each resumes from its checkpoint in the work folder."""

from pathlib import Path

import numpy as np
import torch

from handcue.locate.detector import detector_input
from handcue.models.file import Model
from handcue.training.default.batches import CROP_SIZE, DetectorBatches, SecondLookBatches, Sets
from handcue.training.default.hands import load_photos
from handcue.training.default.manifest import default_model
from handcue.training.default.rejects import false_alarms, forearms
from handcue.training.default.sources import SHAPES
from handcue.training.export import export
from handcue.training.int8 import quantize
from handcue.training.loop import Plan, train
from handcue.training.nets.second_look import SecondLookNet
from handcue.training.nets.yolo import Yolo, narrow_yolo
from handcue.training.optimizers import muon

STEPS = {
    "detector-1": 6000,
    "look-1": 4500,
    "detector-2": 14_000,
    "look-2": 15_000,
    "detector-3": 10_000,
    "look-3": 3500,
}
_LONG_SIDE = 320
_CALIBRATION_SETS = ("hagrid-frames", "finger-counts", "closeup-counts", "no-hands")


def build(data: Path, work: Path, share: float = 1.0) -> Model:
    """Train the default model. ``share`` scales the steps of every run."""
    sets, steps = load_photos(data), {run: max(round(count * share), 1) for run, count in STEPS.items()}
    detector = train_first_detector(sets, work, steps["detector-1"])
    look = train_first_look(sets, work, steps["look-1"])
    train_against_mistakes(look, export_detector(detector, sets), sets, work, steps["look-2"])
    finish_detector(detector, sets, work, steps["detector-2"])
    train_against_mistakes(look, export_detector(detector, sets), sets, work, steps["look-3"], last=True)
    finish_detector(detector, sets, work, steps["detector-3"], hard=True)
    return default_model(export_detector(detector, sets), export_look(look, sets))


def train_first_detector(sets: Sets, work: Path, steps: int) -> Yolo:
    torch.manual_seed(0)
    network = narrow_yolo(pretrained=True)
    train(network, DetectorBatches(sets), Plan(steps, rate=1.5e-3, optimizers=muon), work / "detector-1.pt")
    return network


def finish_detector(network: Yolo, sets: Sets, work: Path, steps: int, hard: bool = False) -> None:
    plan = Plan(steps, rate=0.8e-3 if hard else 1.2e-3, optimizers=muon, seed=1 + hard)
    train(network, DetectorBatches(sets, hard), plan, work / f"detector-{2 + hard}.pt")


def train_first_look(sets: Sets, work: Path, steps: int) -> SecondLookNet:
    torch.manual_seed(0)
    network = SecondLookNet(len(SHAPES), CROP_SIZE, pretrained=True)
    train(network, SecondLookBatches(sets), Plan(steps, rate=2e-3, optimizers=muon), work / "look-1.pt")
    return network


def train_against_mistakes(
    network: SecondLookNet, detector: bytes, sets: Sets, work: Path, steps: int, last: bool = False
) -> None:
    """Go on training, with the model's own false alarms among the rejects."""
    alarms = [*false_alarms(default_model(detector, export_look(network, sets)), sets), *forearms(sets)]
    plan = Plan(steps, rate=3e-4 if last else 1.6e-3, optimizers=muon, seed=1 + last)
    train(network, SecondLookBatches(sets, alarms, last=last), plan, work / f"look-{2 + last}.pt")


def export_detector(network: Yolo, sets: Sets) -> bytes:
    picture = sets["hagrid-frames"][0].picture
    samples = [detector_input(picture, size)[None] for size in (_LONG_SIDE, _LONG_SIDE // 2)]
    scenes = (
        detector_input(photo.picture, _LONG_SIDE)[None]
        for name in _CALIBRATION_SETS
        for photo in sets[name][:: len(sets[name]) // 40]
    )
    return quantize(export(network, samples, ["boxes", "scores"]), scenes)


def export_look(network: SecondLookNet, sets: Sets) -> bytes:
    crops = SecondLookBatches(sets, count=512)(np.random.default_rng(0))[0]
    graph = export(network, [crops[:1], crops[1:2]], ["shapes", "landmarks", "right", "embedding"])
    return quantize(graph, crops[:, None])
