"""Labelled grey crops, which Du's and Feng's networks learn from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from torch import nn

from handcue.posture.classifier import Cropping
from handcue.training.loop import predict


class Crops(NamedTuple):
    """Grey crops ``(N, H, W)``, not yet levelled, and the class of each."""

    pixels: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, pairs: Iterable[tuple[np.ndarray, int]]) -> Crops:
        return cls(*map(np.array, zip(*pairs, strict=True)))

    def take(self, rows: np.ndarray | slice) -> Crops:
        return Crops(self.pixels[rows], self.classes[rows])


def predictions(network: nn.Module, crops: Crops, cropping: Cropping) -> np.ndarray:
    return predict(network, cropping.batch(crops.pixels)).argmax(axis=1)
