"""Du and Tan's proposals: a binarised linear SVM over a pyramid of any likelihood map."""

from collections.abc import Sequence

import cv2
import numpy as np

from handcue.locate.bits import SIDE, best_windows, binarise
from handcue.stages import Locator, Sighting

# 48, 64, 80 and 96 pixels at 360x240.
PAPER_SHARES = (48 / 240, 64 / 240, 80 / 240, 96 / 240)


class Bisl:
    """Proposes square windows on a likelihood map.

    Args:
        weights: The SVM's, 8x8.
        shares: Each window's side, as a share of the map's short side.
        proposals: How many windows to give.
        terms: Sign patterns that stand for the weights (the paper's Nw).
        planes: Top bits of the map that count (the paper's Nx).
        overlap: The IoU above which the weaker of two windows is dropped.
        border: Cells that a window may reach outside the map.
    """

    closer: Locator | None = None
    nearby: Locator | None = None

    def __init__(
        self,
        weights: np.ndarray,
        shares: Sequence[float] = PAPER_SHARES,
        proposals: int = 4,
        terms: int = 2,
        planes: int = 4,
        overlap: float = 0.5,
        border: int = 0,
    ) -> None:
        if weights.shape != (SIDE, SIDE) or not (1 <= planes <= 8 and 0 <= border <= SIDE and 0 <= overlap < 1):
            raise ValueError("BISL needs 8x8 weights, 1 to 8 planes, a border of 0 to 8 and an overlap below 1")
        self._shares = np.array(shares, float)
        self._settings = (border, *binarise(weights, terms), planes, proposals, float(overlap))

    def boxes(self, likelihood: np.ndarray) -> np.ndarray:
        """``(N, 4)``, best first, for an ``(H, W)`` uint8 map."""
        sides = np.maximum(self._shares * min(likelihood.shape), SIDE)
        return best_windows(cv2.integral(likelihood), sides, *self._settings)

    def __call__(self, picture: np.ndarray, limit: int) -> list[Sighting]:
        """Its own count of proposals holds, not the limit: most of them are no hand."""
        return [Sighting(box, 0.5) for box in self.boxes(picture)]
