"""Geometry of a hand's 21 landmarks.

Landmarks are a ``(21, 3)`` array in MediaPipe's order: the wrist, then four joints from base to tip for the thumb and
each finger. ``x`` and ``y`` are pixels; ``z`` is depth beyond the wrist on the same scale, smaller towards the camera.
"""

import math

import numpy as np

from handcue.pixels import Window

FINGERS = ("thumb", "index", "middle", "ring", "little")
WRIST, THUMB_BASE, THUMB_TIP, INDEX_BASE, INDEX_TIP, MIDDLE_BASE, RING_BASE, LITTLE_BASE = 0, 2, 4, 5, 8, 9, 13, 17
PALM = (0, 1, 5, 9, 13, 17)
BONES = (
    *((joint, joint + 1) for joint in range(1, 20) if joint % 4),
    *zip(PALM, (*PALM[1:], WRIST), strict=True),
)
# Landmarks lie inside the flesh; its outline is this share of the palm's size further out.
_FLESH = 0.16


def palm_size(landmarks: np.ndarray) -> float:
    """Wrist to middle knuckle in pixels, or what the palm's width implies where that is foreshortened."""
    wrist, index, middle, little = landmarks[(WRIST, INDEX_BASE, MIDDLE_BASE, LITTLE_BASE), :].tolist()
    return max(math.dist(wrist, middle), 1.4 * math.dist(index, little), 1.0)


def outline_box(landmarks: np.ndarray) -> np.ndarray:
    """The upright box around the hand's flesh."""
    xs, ys = landmarks[:, :2].T.tolist()
    flesh = _FLESH * palm_size(landmarks)
    return np.array([min(xs) - flesh, min(ys) - flesh, max(xs) + flesh, max(ys) + flesh])


def heading(landmarks: np.ndarray, start: int = WRIST, end: int = MIDDLE_BASE) -> float:
    """Where the line between two landmarks points, in radians clockwise from the picture's top."""
    return math.atan2(landmarks[end, 0] - landmarks[start, 0], landmarks[start, 1] - landmarks[end, 1])


def upright_window(landmarks: np.ndarray, margin: float) -> Window:
    """The square in which the hand points up, ``margin`` times as long as the hand."""
    angle = heading(landmarks)
    cos, sin = math.cos(angle), math.sin(angle)
    across, along = (np.array([[cos, sin], [-sin, cos]]) @ landmarks[:, :2].T).tolist()
    left, right, top, bottom = min(across), max(across), min(along), max(along)
    u, v = (left + right) / 2, (top + bottom) / 2
    extent = max(right - left, bottom - top) + 2 * _FLESH * palm_size(landmarks)
    return Window(cos * u - sin * v, sin * u + cos * v, margin * extent, angle)


def moved(landmarks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Landmarks after a ``(2, 3)`` map of the picture; depth keeps the scale of x and y."""
    (a, b, x), (c, d, y) = matrix.tolist()
    return landmarks @ np.array([[a, c, 0], [b, d, 0], [0, 0, math.sqrt(abs(a * d - b * c))]]) + (x, y, 0)


def raised_fingers(landmarks: np.ndarray) -> tuple[str, ...]:
    """The digits that stand out straight. Only distances count, so it holds at any rotation and for either hand."""
    points, palm = landmarks.tolist(), palm_size(landmarks)
    clearance = min(math.dist(points[THUMB_TIP], points[joint]) for joint in (5, 6, 8, 9, 10, 12, 13, 14, 16))
    outward = math.dist(points[THUMB_TIP], points[LITTLE_BASE]) - math.dist(points[THUMB_BASE], points[LITTLE_BASE])
    raised = [clearance > 0.25 * palm and outward > 0.05 * palm]
    for base in (INDEX_BASE, MIDDLE_BASE, RING_BASE, LITTLE_BASE):
        middle_joint, tip = (math.dist(points[WRIST], points[base + step]) for step in (1, 3))
        raised.append(tip - middle_joint > 0.15 * palm)
    return tuple(name for name, up in zip(FINGERS, raised, strict=True) if up)


def is_closed(landmarks: np.ndarray) -> bool:
    """Whether every fingertip is back at its knuckle, with the thumb against the fingers: a fist, from any side."""
    points = landmarks.tolist()
    bases = (INDEX_BASE, MIDDLE_BASE, RING_BASE, LITTLE_BASE)
    folded = all(math.dist(points[WRIST], points[b + 3]) < 1.15 * math.dist(points[WRIST], points[b]) for b in bases)
    return folded and min(math.dist(points[THUMB_TIP], points[j]) for j in (6, 7, 10, 11)) < 0.45 * palm_size(landmarks)


def pinch(landmarks: np.ndarray) -> float:
    """The gap between the tips of thumb and index finger, in palm lengths."""
    return math.dist(landmarks[THUMB_TIP], landmarks[INDEX_TIP]) / palm_size(landmarks)
