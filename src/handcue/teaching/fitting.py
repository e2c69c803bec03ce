"""From the views of the examples to a taught stage's memory."""

from typing import NamedTuple

import numpy as np

from handcue.posture.taught import Memory

_FOLDS = 5
# Added to the covariance within classes. A few examples understate how far other people's hands stray.
_RIDGE = 1e-3
_TEMPERATURE = 4.0


class Views(NamedTuple):
    """``(N, V, features)``, ``(N, V, shapes)`` and ``(N,)``. A photo's first view is the plain one."""

    vectors: np.ndarray
    shapes: np.ndarray
    classes: np.ndarray


def fit(views: Views) -> Memory:
    """Learn each class for either hand, unless its mirror image is another class: left and right, say."""
    count = views.vectors.shape[1]
    usable = np.tile(np.arange(count) < count // 2, (len(views.classes), 1))
    one_handed = _memory(views, usable)
    for label in np.unique(views.classes):
        own = views.classes == label
        mirrored = [one_handed.recall(v, s) for v, s in zip(views.vectors[own, -1], views.shapes[own, -1], strict=True)]
        usable[own] |= np.mean([chances.argmax() != label and fit > 0.5 for chances, fit in mirrored]) < 0.5
    return _memory(views, usable)


def _memory(views: Views, usable: np.ndarray) -> Memory:
    members = [usable & (views.classes == label)[:, None] for label in range(views.classes.max() + 1)]
    groups = [views.vectors[rows] for rows in members]
    means = np.array([group.mean(axis=0) for group in groups])
    strays = np.concatenate([group - mean for group, mean in zip(groups, means, strict=True)])
    weights = np.linalg.solve(strays.T @ strays / len(strays) + _RIDGE * np.eye(means.shape[1]), means.T)
    bias = -np.einsum("cf,fc->c", means, weights) / 2
    return Memory(
        (np.vstack([weights, bias]) / _TEMPERATURE).astype(np.float32),
        np.concatenate(groups),
        np.cumsum([0, *map(len, groups)]),
        np.array([views.shapes[rows].mean(axis=0) for rows in members]),
    )


def cross_validate(views: Views) -> list[tuple[int, int | None]]:
    """Each photo's class, and what a model taught without it says (None for unknown).

    A fold is a run of neighbouring files, since those tend to be of one person or one moment.
    """
    folds = np.full(len(views.classes), -1)
    for label in np.unique(views.classes):
        if (count := (views.classes == label).sum()) > 1:
            folds[views.classes == label] = np.arange(count) * _FOLDS // count
    pairs = []
    for fold in np.unique(folds[folds >= 0]):
        memory = fit(Views(*(part[folds != fold] for part in views)))
        for row in np.flatnonzero(folds == fold):
            chances, likeness = memory.recall(views.vectors[row, 0], views.shapes[row, 0])
            pairs.append((int(views.classes[row]), int(chances.argmax()) if chances.max() * likeness > 0.5 else None))
    return pairs
