"""From several views of each example to a memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcue.evaluation.scores import Scores
from handcue.posture.memory import Memory
from handcue.results import UNKNOWN

_FOLDS = 5
# Added to the covariance within classes. A few examples understate how far other people's hands stray.
_RIDGE = 1e-3


class Views(NamedTuple):
    """The examples of a lesson.

    Attributes:
        vectors: ``(N, V, features)``. An example's first view is the plain one, and the second half are mirrored.
        labels: ``(N,)``.
        reach: How far from a class's examples a vector still belongs to it.
        mixed: Classes whose examples have little in common. Their spread would drown what tells the others apart.
        slack: For each feature, how much more than usual it may stray in other people's hands.
        temperature: Softens the classes' chances.
    """

    vectors: np.ndarray
    labels: np.ndarray
    reach: float
    mixed: Sequence[str] = ()
    slack: np.ndarray | float = 1.0
    temperature: float = 2.0

    @property
    def names(self) -> list[str]:
        """The memory's classes."""
        return np.unique(self.labels).tolist()

    def take(self, rows: np.ndarray) -> Views:
        return self._replace(vectors=self.vectors[rows], labels=self.labels[rows])


def fit(views: Views) -> Memory:
    """Learn each class for either hand, unless its mirror image is another class: left and right, say."""
    count, names = views.vectors.shape[1], views.names
    usable = np.tile(np.arange(count) < count // 2, (len(views.labels), 1))
    one_handed = _memory(views, usable)
    for name in names:
        own = views.labels == name
        mirrored = [one_handed.likeliest(vector, views.reach) for vector in views.vectors[own, count // 2]]
        usable[own] |= np.mean([names[best] != name and score > 0.5 for best, score in mirrored]) < 0.5
    return _memory(views, usable)


def _memory(views: Views, usable: np.ndarray) -> Memory:
    groups = [views.vectors[usable & (views.labels == name)[:, None]] for name in views.names]
    means = np.array([group.mean(axis=0) for group in groups])
    examples, sizes = np.concatenate(groups), list(map(len, groups))
    strays = (examples - means.repeat(sizes, axis=0))[~np.isin(views.names, views.mixed).repeat(sizes)]
    ridge = _RIDGE * views.slack * np.eye(means.shape[1])
    weights = np.linalg.solve(strays.T @ strays / max(len(strays), 1) + ridge, means.T)
    weights = np.vstack([weights, -np.einsum("cf,fc->c", means, weights) / 2]) / views.temperature
    return Memory(weights.astype(np.float32), examples, np.cumsum([0, *sizes]))


def cross_validate(views: Views, names: Sequence[str]) -> Scores:
    """What a model taught without it says of each example of these classes.

    A fold is a run of neighbouring files, since those tend to be of one person or one moment.
    """
    folds = np.full(len(views.labels), -1)
    for name in names:
        if (count := (views.labels == name).sum()) > 1:
            folds[views.labels == name] = np.arange(count) * _FOLDS // count
    truths, answers = [], []
    for fold in np.unique(folds[folds >= 0]):
        memory, tested = fit(views.take(folds != fold)), views.take(folds == fold)
        truths += tested.labels.tolist()
        for best, score in (memory.likeliest(vector, views.reach) for vector in tested.vectors[:, 0]):
            answers.append(views.names[best] if score > 0.5 and views.names[best] in names else UNKNOWN)
    return Scores(truths, answers)
