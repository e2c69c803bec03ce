"""The runs that make the default model. Each resumes from its checkpoint in the work folder."""

from collections.abc import Mapping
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
from handcue.training.loop import Batches, Plan, Trainable, train
from handcue.training.nets.second_look import SecondLookNet
from handcue.training.nets.yolo import Yolo, narrow_yolo
from handcue.training.optimizers import muon

PLANS = {
    "detector-1": Plan(1500, rate=2e-3, optimizers=muon),
    "look-1": Plan(1500, rate=2e-3, optimizers=muon),
    "detector-2": Plan(20_000, rate=2e-3, optimizers=muon, seed=1),
    "look-2": Plan(20_000, rate=2e-3, optimizers=muon, seed=1),
}
_LONG_SIDE = 320
_CALIBRATION_SETS = ("hagrid-frames", "finger-counts", "closeup-counts", "no-hands")


def build(data: Path, work: Path, plans: Mapping[str, Plan] = PLANS) -> Model:
    """Train the default model. A first, brief one makes the mistakes that the second look then learns from."""

    def run(name: str, network: Trainable, batches: Batches) -> None:
        train(network, batches, plans[name], work / f"{name}.pt")

    sets = load_photos(data)
    torch.manual_seed(0)
    detector, look = narrow_yolo(pretrained=True), SecondLookNet(len(SHAPES), CROP_SIZE, pretrained=True)
    run("detector-1", detector, DetectorBatches(sets))
    run("look-1", look, SecondLookBatches(sets))
    alarms = [*false_alarms(exported(detector, look, sets), sets), *forearms(sets)]
    run("detector-2", detector, DetectorBatches(sets))
    run("look-2", look, SecondLookBatches(sets, alarms))
    return exported(detector, look, sets)


def exported(detector: Yolo, look: SecondLookNet, sets: Sets) -> Model:
    return default_model(_export_detector(detector, sets), _export_look(look, sets))


def _export_detector(network: Yolo, sets: Sets) -> bytes:
    picture = sets["hagrid-frames"][0].picture
    samples = [detector_input(picture, size)[None] for size in (_LONG_SIDE, _LONG_SIDE // 2)]
    scenes = (
        detector_input(photo.picture, _LONG_SIDE)[None]
        for name in _CALIBRATION_SETS
        for photo in sets[name][:: len(sets[name]) // 40]
    )
    return quantize(export(network, samples, ["boxes", "scores"]), scenes)


def _export_look(network: SecondLookNet, sets: Sets) -> bytes:
    crops = SecondLookBatches(sets)(np.random.default_rng(0))[0]
    graph = export(network, [crops[:1], crops[1:2]], ["shapes", "landmarks", "right", "embedding"])
    return quantize(graph, crops[:, None])
