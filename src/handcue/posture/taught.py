"""The second look, with postures that were taught from examples."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from handcue.posture.features import features, pointing
from handcue.posture.memory import Memory, within
from handcue.posture.second_look import Reading, SecondLook

# How far a hand may be from a class's examples.
REACH = 1.05
# The cosine of the most that it may be turned from one of them. Idle hands hang the other way.
_ALIGNMENT = 0.3
# The same two, for a hand that shows a built-in shape which the examples do not.
_STRICT_REACH, _STRICT_ALIGNMENT = 0.5, 0.85
# A class resembles a built-in shape when the network gives its examples this much of it.
_RESEMBLES = 0.5


class TaughtLook(SecondLook):
    """A taught posture takes its chance from the built-in ones, so it wins where both fit.

    Args:
        places: Each taught class's index among the labels, which begin with the built-in postures. A class of
            counter-examples has None.
        resemblances: ``(classes, shapes)``, the network's mean reading of each class.
    """

    def __init__(self, places: Sequence[int | None], resemblances: np.ndarray, **settings: Any) -> None:
        self._memory = memory = Memory(*(settings.pop(name) for name in Memory._fields))
        super().__init__(**settings)
        self._classes = np.array([index for index, place in enumerate(places) if place is not None], int)
        self._places = np.array([place for place in places if place is not None], int)
        self.count = max([self.count, *(self._places + 1).tolist()])
        # The last two shapes are "unknown" and "nothing".
        self._clashes = np.maximum(1 - resemblances[:, :-2] / _RESEMBLES, 0)
        self._pointings = np.split(pointing(memory.examples), memory.starts[1:-1])

    def scores(self, reading: Reading) -> np.ndarray:
        vector = features(reading.embedding, reading.landmarks)
        chances, best, distance = self._memory.recall(vector)
        clash = reading.shapes[:-2] @ self._clashes[best]
        reach = REACH + clash * (_STRICT_REACH - REACH)
        alignment = _ALIGNMENT + clash * (_STRICT_ALIGNMENT - _ALIGNMENT)
        fit = within(distance, reach) * ((self._pointings[best] @ pointing(vector)).max() > alignment)
        built_in, scores = super().scores(reading), np.zeros(self.count)
        scores[: len(built_in)] = built_in * (1 - fit)
        scores[self._places] += chances[self._classes] * fit * (1 - reading.shapes[-1])
        return scores
