"""How a photo is scored, and its hard copies."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from handcue.results import UNKNOWN, Hand


def named_postures(hands: Iterable[Hand]) -> set[str]:
    return {hand.gesture for hand in hands} - {UNKNOWN}


def is_right(hands: Iterable[Hand], truths: Iterable[str]) -> bool:
    """Whether the true postures are reported and no other is. Unknown hands do not count."""
    return named_postures(hands) == set(truths)


def _dim(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (picture * 0.15 + rng.normal(0, 2, picture.shape)).round().clip(0, 255).astype(np.uint8)


def _cast(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.transform(picture, np.diag([1.3, 1, 0.6][:: rng.choice([-1, 1])]))


def _grey(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def _turned(picture: np.ndarray, degrees: float, scale: float) -> np.ndarray:
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, scale)
    return cv2.warpAffine(picture, matrix, (width, height), borderValue=(128, 128, 128))


HARD_COPIES: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "dim": _dim,
    "cast": _cast,
    "grey": _grey,
    "tilt": lambda picture, rng: _turned(picture, float(rng.choice([-30, 30])), 1),
    "far": lambda picture, rng: _turned(picture, 0, 0.5),
    "blur": lambda picture, rng: cv2.blur(picture, (9, 1)),
}
