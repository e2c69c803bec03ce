"""Pasting, and the faults of real cameras."""

import cv2
import numpy as np

_GREY = np.tile([0.299, 0.587, 0.114], (3, 1))


def blend(background: np.ndarray, layer: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Lay one picture over another of the same size, through a mask of 0 to 255."""
    weights = alpha * np.float32(1 / 255)
    return cv2.blendLinear(layer, background, weights, 1 - weights)


def saturated(factor: float) -> np.ndarray:
    """The colour matrix that scales saturation."""
    return _GREY + factor * (np.eye(3) - _GREY)


class CameraFaults:
    """Random light, colour, blur and noise for square pictures of up to ``size`` pixels. ``grey`` is a share."""

    def __init__(self, size: int, grey: float = 0.15) -> None:
        self._grey = grey
        self._noise = np.random.default_rng(0).normal(0, 24, (2 * size, 2 * size, 3)).clip(-127, 127).astype(np.int8)

    def __call__(self, picture: np.ndarray, rng: np.random.Generator, blur: float) -> np.ndarray:
        """Spoil a picture. ``blur`` is the longest streak, in pixels."""
        size = len(picture)
        chance = rng.random(7)
        if chance[0] < 0.25:
            reach = max(1, round(rng.uniform(0.1, 0.5) * blur))
            streak = np.zeros((2 * reach + 1,) * 2, np.uint8)
            lean = round(reach * np.clip(rng.normal(0, 0.4), -1, 1))
            cv2.line(streak, (0, reach - lean), (2 * reach, reach + lean), 1)
            picture = cv2.filter2D(picture, -1, (streak.T if chance[0] < 0.07 else streak) / streak.sum())
        elif chance[0] < 0.47:
            small = round(size / (1 + rng.uniform(0.02, 0.2) * blur))
            picture = cv2.resize(cv2.resize(picture, (small, small), interpolation=cv2.INTER_AREA), (size, size))
        if chance[1] < 0.3:
            shadow = rng.integers(90, 256, (3, 3, 1), np.uint8).repeat(3, axis=2)
            picture = cv2.multiply(picture, cv2.resize(shadow, (size, size)), scale=1 / 255)
        if chance[2] < 0.6:
            curve = np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.4)) * 255
            picture = cv2.LUT(picture, curve.astype(np.uint8))
        saturation = 0 if chance[3] < self._grey else rng.uniform(0.5, 1.4)
        mix = saturated(saturation) + saturation * rng.normal(0, 0.04, (3, 3))
        cast = np.exp(rng.normal(0, 0.2, (3, 1))) if chance[4] < 0.3 and saturation else 1
        gain = rng.uniform(0.12, 0.4) if chance[5] < 0.15 else rng.uniform(0.7, 1.25)
        picture = cv2.transform(picture, mix * cast * gain)
        if gain < 0.4 or chance[6] < 0.3:
            # Zooming in on a small hand enlarges the sensor's grain with it.
            grain = round(size / (1 + rng.uniform(0, 0.1) * blur))
            top, left = rng.integers(0, len(self._noise) - size, 2)
            noise = cv2.resize(self._noise[top : top + grain, left : left + grain].astype(np.float32), (size, size))
            strength = rng.uniform(0.5, 3 if gain < 0.4 else 7) / 24
            picture = cv2.addWeighted(picture, 1, noise, strength, 0, dtype=cv2.CV_8U)
        return picture
