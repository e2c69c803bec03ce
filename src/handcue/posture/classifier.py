"""A plain classifier of grey crops: Feng's networks, and Du's on skin likelihood."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from handcue.pixels import Window, level, warp
from handcue.runtime import Network
from handcue.stages import Sighting

_SMALLEST_SIDE = 20


@dataclass(frozen=True)
class Cropping:
    """How a proposal becomes a network's input.

    Attributes:
        size: The input's side.
        margin: The crop's side, in long sides of the box. With None the whole picture is used.
        stretch: Whether a whole picture is made square, or keeps its shape at the same number of pixels.
        levelled: Whether brightness and contrast are evened out.
    """

    size: int
    margin: float | None = None
    stretch: bool = True
    levelled: bool = True

    def cut(self, picture: np.ndarray, box: np.ndarray | None = None) -> np.ndarray:
        """The grey crop, ``(H, W)``, of an RGB or grey picture."""
        if self.margin is not None and box is not None:
            crop = warp(picture, Window.around(box, self.margin).matrix(), self.size)
        else:
            shape = 1 if self.stretch else min(max(math.sqrt(picture.shape[1] / picture.shape[0]), 1 / 3), 3)
            size = [max(round(self.size * factor), _SMALLEST_SIDE) for factor in (shape, 1 / shape)]
            crop = cv2.resize(
                picture, size, interpolation=cv2.INTER_AREA if len(picture) > size[1] else cv2.INTER_LINEAR
            )
        return cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) if crop.ndim == 3 else crop

    def batch(self, crops: Iterable[np.ndarray]) -> np.ndarray:
        return np.array([level(crop) if self.levelled else crop for crop in crops])[..., None]


class Classifier:
    """Names all of a picture's proposals in one call of its network.

    Args:
        count: How many of the network's classes are postures. Of the rest, ``unknowns`` are hands in no posture, and
            the last ones reject the proposal.
    """

    # Its boxes are the proposals' own, and several loose ones land on each hand.
    same_hand = 0.3

    def __init__(self, network: Network, cropping: dict, count: int, unknowns: int = 0) -> None:
        self._network, self._cropping = network, Cropping(**cropping)
        self.count, self._hands = count, count + unknowns

    def __call__(self, picture: np.ndarray, proposals: Iterable[Sighting]) -> Iterator[Sighting]:
        boxes = [proposal.box for proposal in proposals]
        if not boxes:
            return
        (chances,) = self._network(self._cropping.batch(self._cropping.cut(picture, box) for box in boxes))
        presences = chances[:, : self._hands].sum(axis=1).tolist()
        for index in np.argsort(-chances[:, : self.count].max(axis=1)).tolist():
            if presences[index] > 0.5:
                yield Sighting(boxes[index], min(presences[index], 1.0), chances[index, : self.count])
