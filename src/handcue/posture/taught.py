"""The second look, with postures that were taught from examples."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from handcue.posture.features import features
from handcue.posture.second_look import Reading, SecondLook

# How far a hand may be from a class's examples. It must be nearer where it shows a built-in posture that they do not.
_REACH, _REACH_AGAINST_BUILT_IN, _SOFTNESS = 1.0, 0.55, 0.05
_NEIGHBOURS = 3


class Memory(NamedTuple):
    """What teaching leaves. A linear discriminant picks the class, and its examples say whether the hand is like it.

    Attributes:
        weights: ``(features + 1, classes)``; the last row is the bias.
        examples: ``(N, features)``, sorted by class.
        starts: ``(classes + 1,)``, where each class's examples begin.
        resemblances: ``(classes, shapes)``, the network's mean reading of each class.
    """

    weights: np.ndarray
    examples: np.ndarray
    starts: np.ndarray
    resemblances: np.ndarray

    def recall(self, vector: np.ndarray, shapes: np.ndarray) -> tuple[np.ndarray, float]:
        """Each class's chance if the hand is one of them, and the chance that it is."""
        logits = vector @ self.weights[:-1] + self.weights[-1]
        best = logits.argmax()
        chances = np.exp(logits - logits[best])
        gaps = self.examples[self.starts[best] : self.starts[best + 1]] - vector
        distance = np.sqrt(np.sort(np.einsum("ij,ij->i", gaps, gaps))[:_NEIGHBOURS].mean())
        # The last two shapes are "unknown" and "nothing".
        clash = shapes[:-2] @ np.maximum(1 - self.resemblances[best, :-2] / 0.15, 0)
        reach = _REACH + clash * (_REACH_AGAINST_BUILT_IN - _REACH)
        return chances / chances.sum(), (1 + math.tanh((reach - distance) / (2 * _SOFTNESS))) / 2


class TaughtLook(SecondLook):
    """A taught posture takes its chance from the built-in ones, so it wins where both fit.

    Args:
        places: Each taught class's index among the labels, which begin with the built-in postures. A class of
            counter-examples has None.
    """

    def __init__(self, places: Sequence[int | None], **settings: Any) -> None:
        self._memory = Memory(*(settings.pop(name) for name in Memory._fields))
        super().__init__(**settings)
        self._classes = np.array([index for index, place in enumerate(places) if place is not None], int)
        self._places = np.array([place for place in places if place is not None], int)
        self.count = max([self.count, *(self._places + 1).tolist()])

    def scores(self, reading: Reading) -> np.ndarray:
        chances, fit = self._memory.recall(features(reading.embedding, reading.landmarks), reading.shapes)
        built_in, scores = super().scores(reading), np.zeros(self.count)
        scores[: len(built_in)] = built_in * (1 - fit)
        scores[self._places] += chances[self._classes] * fit * (1 - reading.shapes[-1])
        return scores
