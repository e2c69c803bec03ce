"""The three runs that make the default model. Each resumes from its checkpoint in the work folder."""

from pathlib import Path

import numpy as np
import torch

from handcue.boxes import centres, coverage
from handcue.locate.detector import Detector
from handcue.runtime import Network, Runtime
from handcue.training.default.batches import CROP_SIZE, DetectorBatches, FalseAlarm, SecondLookBatches, Sets
from handcue.training.default.sources import SHAPES
from handcue.training.loop import Plan, train
from handcue.training.nets.second_look import SecondLookNet
from handcue.training.nets.yolo import Yolo, narrow_yolo
from handcue.training.optimizers import muon


def train_detector(sets: Sets, work: Path, steps: int = 24_000) -> Yolo:
    torch.manual_seed(0)
    network = narrow_yolo(pretrained=True)
    train(network, DetectorBatches(sets), Plan(steps, rate=1.5e-3, optimizers=muon), work / "detector.pt")
    return network


def train_first_look(sets: Sets, work: Path, steps: int = 11_000) -> SecondLookNet:
    torch.manual_seed(0)
    network = SecondLookNet(len(SHAPES), CROP_SIZE, pretrained=True)
    train(network, SecondLookBatches(sets), Plan(steps, rate=2e-3, optimizers=muon), work / "look-1.pt")
    return network
