"""A network that gives boxes and scores for a whole picture."""

from functools import partial

import numpy as np

from handcue.boxes import suppress
from handcue.pixels import level, resize
from handcue.runtime import Network
from handcue.stages import Locator, Sighting

_STRIDE = 32


def detector_input(picture: np.ndarray, long_side: int, square: bool = False) -> np.ndarray:
    """Scale a picture to whole cells. A slight stretch costs less than padding, and small pictures at most double."""
    height, width = picture.shape[:2]
    scale = min(long_side / max(height, width), 2.0) / _STRIDE
    sides = (long_side if square else _STRIDE * max(2, round(side * scale - 0.01)) for side in (width, height))
    return level(resize(picture, *sides))


class Detector:
    """Proposes hands, and may name them.

    Args:
        long_side: The size at which the network sees a picture.
        threshold: The least score of a proposal.
        overlap: The IoU above which the weaker of two boxes is dropped.
        square: Whether the network takes only squares, to which a picture is stretched.
        count: How many of its classes are postures. Any other is an unknown hand.
        closer_side: The size of a second search, which finds smaller hands, and fainter ones.
        nearby_side: The size at which it sees the surroundings of a hand, to find another. It asks for more there.
    """

    def __init__(
        self,
        network: Network,
        long_side: int,
        threshold: float,
        overlap: float,
        square: bool = False,
        count: int = 0,
        closer_side: int | None = None,
        nearby_side: int | None = None,
    ) -> None:
        self._network, self._long_side, self._threshold, self._overlap = network, long_side, threshold, overlap
        self._square, self.count = square, count
        at_size = partial(Detector, network, overlap=overlap, square=square, count=count)
        self.closer: Locator | None = at_size(closer_side, threshold / 3) if closer_side else None
        self.nearby: Locator | None = at_size(nearby_side, threshold * 2) if nearby_side else None

    def __call__(self, picture: np.ndarray, limit: int) -> list[Sighting]:
        small = detector_input(picture, self._long_side, self._square)
        (boxes,), (scores,) = self._network(small[None])
        best = scores.max(axis=1)
        likely = np.flatnonzero(best > self._threshold)
        kept = likely[suppress(boxes[likely], best[likely], self._overlap, limit)]
        enlarge = np.array([picture.shape[1] / small.shape[1], picture.shape[0] / small.shape[0]] * 2)
        return [Sighting(boxes[index] * enlarge, float(best[index]), scores[index, : self.count]) for index in kept]
