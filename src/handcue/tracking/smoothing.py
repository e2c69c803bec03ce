"""Smoothing that goes by seconds, so that it behaves alike at any frame rate."""

import math

import numpy as np

from handcue.skeleton import palm_size


def share_of_new(seconds: float, lag: float) -> float:
    """How far an exponential average with the time constant ``lag`` moves in so many seconds."""
    return 1 - math.exp(-seconds / lag)


class LandmarkFilter:
    """The one-euro filter (Casiez, Roussel and Vogel 2012): the faster a landmark moves, the less it is smoothed."""

    _RESTING_HERTZ = 0.4
    _HERTZ_PER_PALM_A_SECOND = 5.0
    _SPEED_LAG = 0.08
    # In palms a second: what the network's own noise looks like.
    _NOISE = 0.2

    def __init__(self, landmarks: np.ndarray) -> None:
        self._smooth = self._last = landmarks
        self._velocity = np.zeros_like(landmarks)

    def __call__(self, landmarks: np.ndarray, seconds: float) -> np.ndarray:
        self._velocity += share_of_new(seconds, self._SPEED_LAG) * ((landmarks - self._last) / seconds - self._velocity)
        speeds = np.hypot(self._velocity[:, :1], self._velocity[:, 1:2]) / palm_size(landmarks)
        hertz = self._RESTING_HERTZ + np.maximum(speeds - self._NOISE, 0) * self._HERTZ_PER_PALM_A_SECOND
        self._smooth = landmarks + (self._smooth - landmarks) * np.exp(hertz * (-math.tau * seconds))
        self._last = landmarks
        return self._smooth
