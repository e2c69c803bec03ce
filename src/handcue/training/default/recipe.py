"""The three runs that make the default model. Each resumes from its checkpoint in the work folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from handcue.boxes import centres, coverage
from handcue.locate.detector import Detector, detector_input
from handcue.models.file import Model
from handcue.runtime import Network, Runtime
from handcue.training.default.batches import CROP_SIZE, DetectorBatches, FalseAlarm, SecondLookBatches, Sets
from handcue.training.default.hands import load_photos
from handcue.training.default.manifest import LONG_SIDE, default_model
from handcue.training.default.sources import SHAPES
from handcue.training.export import export, quantize
from handcue.training.loop import Plan, train
from handcue.training.nets.second_look import SecondLookNet
from handcue.training.nets.yolo import Yolo, narrow_yolo
from handcue.training.optimizers import muon

STEPS = {"detector": 24_000, "look-1": 11_000, "look-2": 14_000}


def build(data: Path, work: Path, share: float = 1.0) -> Model:
    """Train the default model. ``share`` scales the steps of every run."""
    sets, steps = load_photos(data), {run: max(round(count * share), 1) for run, count in STEPS.items()}
    detector = export_detector(train_detector(sets, work, steps["detector"]), sets)
    look = train_first_look(sets, work, steps["look-1"])
    train_with_alarms(look, sets, list(false_alarms(detector, sets)), work, steps["look-2"])
    return default_model(detector, export_look(look, sets))


def train_detector(sets: Sets, work: Path, steps: int) -> Yolo:
    torch.manual_seed(0)
    network = narrow_yolo(pretrained=True)
    train(network, DetectorBatches(sets), Plan(steps, rate=1.5e-3, optimizers=muon), work / "detector.pt")
    return network


def train_first_look(sets: Sets, work: Path, steps: int) -> SecondLookNet:
    torch.manual_seed(0)
    network = SecondLookNet(len(SHAPES), CROP_SIZE, pretrained=True)
    train(network, SecondLookBatches(sets), Plan(steps, rate=2e-3, optimizers=muon), work / "look-1.pt")
    return network


def train_with_alarms(network: SecondLookNet, sets: Sets, alarms: Sequence[FalseAlarm], work: Path, steps: int) -> None:
    plan = Plan(steps, rate=1.2e-3, optimizers=muon, seed=1)
    train(network, SecondLookBatches(sets, alarms), plan, work / "look-2.pt")


def false_alarms(graph: bytes, sets: Sets) -> Iterator[FalseAlarm]:
    """What the detector proposes in the training photos, apart from their hands."""
    for source, sizes in (("no-hands", (128, 224, 320, 480)), ("hagrid-frames", (320,)), ("finger-counts", (320,))):
        for size in sizes:
            detect = Detector(Network(graph, Runtime()), size, threshold=0.03, overlap=0.3)
            for photo in sets[source]:
                for proposal in detect(photo.picture, limit=4):
                    if not (coverage(proposal.box[None], photo.boxes) > 0.15).any():
                        # Some idle hands have no box. They hang lower than the hand that gestures.
                        doubtful = photo.hands and centres(proposal.box)[1] > photo.boxes[0, 3]
                        yield FalseAlarm(photo, proposal.box, ("nothing", "unknown") if doubtful else ("nothing",))


def export_detector(network: Yolo, sets: Sets) -> bytes:
    picture = sets["hagrid-frames"][0].picture
    samples = [detector_input(picture, size)[None] for size in (LONG_SIDE, LONG_SIDE // 2)]
    return export(network, samples, ["boxes", "scores"])


def export_look(network: SecondLookNet, sets: Sets) -> bytes:
    crops = SecondLookBatches(sets, count=512)(np.random.default_rng(0))[0]
    graph = export(network, [crops[:1], crops[1:2]], ["shapes", "landmarks", "right", "embedding"])
    return quantize(graph, crops[:, None])
