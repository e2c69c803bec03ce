"""Arithmetic on boxes. A box is ``x1, y1, x2, y2``; several are an ``(N, 4)`` array."""

import numpy as np


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def long_sides(boxes: np.ndarray) -> np.ndarray:
    return np.maximum(boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1])


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area that each of ``(N, 4)`` shares with each of ``(M, 4)``, as ``(N, M)``."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    np.maximum(sides, 0, out=sides)
    return sides[..., 0] * sides[..., 1]


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of each of ``(N, 4)`` with each of ``(M, 4)``, as ``(N, M)``."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-9)


def coverage(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of the smaller box that lies inside the other, for each pair, as ``(N, M)``."""
    return intersections(first, second) / (np.minimum(areas(first)[:, None], areas(second)) + 1e-9)


def suppress(boxes: np.ndarray, scores: np.ndarray, overlap: float, limit: int) -> list[int]:
    """Indices of at most ``limit`` boxes, best first, no two of which have an IoU above ``overlap``."""
    kept: list[int] = []
    order = np.argsort(-scores, kind="stable")
    while len(order) and len(kept) < limit:
        best, order = order[0], order[1:]
        kept.append(int(best))
        if len(order):
            order = order[iou(boxes[best, None], boxes[order])[0] <= overlap]
    return kept
