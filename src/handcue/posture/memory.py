"""What teaching leaves: a linear discriminant picks the class, and its examples say whether a vector is like it."""

import math
from typing import NamedTuple

import numpy as np

_NEIGHBOURS = 3
_SOFTNESS = 0.05


class Memory(NamedTuple):
    """Taught classes.

    Attributes:
        weights: ``(features + 1, classes)``; the last row is the bias.
        examples: ``(N, features)``, sorted by class.
        starts: ``(classes + 1,)``, where each class's examples begin.
    """

    weights: np.ndarray
    examples: np.ndarray
    starts: np.ndarray

    def recall(self, vector: np.ndarray) -> tuple[np.ndarray, int, float]:
        """Each class's chance if the vector is of one of them, the best class, and the distance to its examples."""
        logits = vector @ self.weights[:-1] + self.weights[-1]
        best = int(logits.argmax())
        chances = np.exp(logits - logits[best])
        return chances / chances.sum(), best, self.distance(vector, best)

    def distance(self, vector: np.ndarray, index: int) -> float:
        """To the nearest few examples of a class."""
        gaps = self.examples[self.starts[index] : self.starts[index + 1]] - vector
        return math.sqrt(np.sort(np.einsum("ij,ij->i", gaps, gaps))[:_NEIGHBOURS].mean())

    def likeliest(self, vector: np.ndarray, reach: float) -> tuple[int, float]:
        """The best class and its score."""
        chances, best, distance = self.recall(vector)
        return best, float(chances[best]) * within(distance, reach)


def within(distance: float, reach: float) -> float:
    """Near 1 well inside the reach, and near 0 well outside."""
    return (1 + math.tanh((reach - distance) / (2 * _SOFTNESS))) / 2
