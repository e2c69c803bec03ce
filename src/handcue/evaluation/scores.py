"""Accuracy and confusion, from pairs of a true and a given name."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_Z = 1.96


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of a share. It takes the pictures for independent, which those of one person are not."""
    centre, spread = right + _Z**2 / 2, _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    return max((centre - spread) / (count + _Z**2), 0), min((centre + spread) / (count + _Z**2), 1)


@dataclass(frozen=True)
class Scores:
    truths: Sequence[str]
    answers: Sequence[str]

    @cached_property
    def pairs(self) -> Counter[tuple[str, str]]:
        return Counter(zip(self.truths, self.answers, strict=True))

    @cached_property
    def names(self) -> list[str]:
        """The true classes, then any other answers."""
        return sorted(set(self.truths)) + sorted(set(self.answers) - set(self.truths))

    @cached_property
    def confusion(self) -> np.ndarray:
        """A row for each true class, and a column for each of ``names``."""
        return np.array([[self.pairs[truth, answer] for answer in self.names] for truth in sorted(set(self.truths))])

    @property
    def right(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.right / len(self.truths)

    def per_class(self) -> dict[str, dict[str, Any]]:
        counts, given = self.confusion.sum(axis=1).tolist(), self.confusion.sum(axis=0).tolist()
        return {
            name: {"count": count, "recall": right / count, "precision": right / answered if answered else None}
            for name, right, count, answered in zip(
                self.names, self.confusion.diagonal().tolist(), counts, given, strict=False
            )
        }

    def confusions(self) -> list[str]:
        """The most frequent mistakes, in words."""
        wrong = [(truth, answer, count) for (truth, answer), count in self.pairs.most_common() if truth != answer]
        return [f"{truth} was taken for {answer}: {count}" for truth, answer, count in wrong[:10]]

    def summary(self) -> str:
        low, high = wilson_interval(self.right, len(self.truths))
        return f"{self.accuracy:.1%} ({self.right} of {len(self.truths)}; 95% interval {low:.1%} to {high:.1%})"

    def to_dict(self) -> dict[str, Any]:
        classes = self.per_class()
        return {
            "count": len(self.truths),
            "accuracy": self.accuracy,
            "interval": wilson_interval(self.right, len(self.truths)),
            "mean_class_accuracy": float(np.mean([entry["recall"] for entry in classes.values()])),
            "classes": classes,
            "confusion": {"labels": self.names, "matrix": self.confusion.tolist()},
        }
