"""The locator of models that classify close-up pictures."""

import numpy as np

from handcue.stages import Locator, Sighting


class WholePicture:
    closer: Locator | None = None
    nearby: Locator | None = None

    def __call__(self, picture: np.ndarray, limit: int) -> list[Sighting]:
        return [Sighting(np.array([0.0, 0.0, picture.shape[1], picture.shape[0]]), 1.0)]
