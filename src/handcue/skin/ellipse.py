"""Du and Tan's elliptical skin likelihood (2016), from 0 to 255."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from handcue.errors import UsageError

# How far adaptation may carry the centre, so that a wrong hand cannot lead it away for good.
_FARTHEST_DRIFT = 14.0


@dataclass(frozen=True)
class Ellipse:
    """A Gaussian in the Cb-Cr plane. The defaults are the paper's; the widely used centre has Cb = 113.

    Attributes:
        sigma: The tolerance, along the long axis.
        ratio: How many times longer the long axis is.
        angle: Of the long axis from the Cb axis, in degrees.
    """

    cb: float = 103.0
    cr: float = 155.6
    sigma: float = 20.0
    ratio: float = 1.6
    angle: float = 43.0

    def squared_distance(self, cb: np.ndarray, cr: np.ndarray) -> np.ndarray:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        blue, red = cb - np.float32(self.cb), cr - np.float32(self.cr)
        return (blue * cos + red * sin) ** 2 + (self.ratio * (red * cos - blue * sin)) ** 2

    def likelihood(self, cb: np.ndarray, cr: np.ndarray) -> np.ndarray:
        return 255 * np.exp(self.squared_distance(cb, cr) / (-2 * self.sigma**2))

    @cached_property
    def table(self) -> np.ndarray:
        """The likelihood of every colour, indexed by Cb and then Cr."""
        levels = np.arange(256, dtype=np.float32)
        return self.likelihood(levels[:, None], levels).round().astype(np.uint8)

    def adapted(self, hand: np.ndarray, home: Ellipse, share: float) -> Ellipse:
        """Move part of the way to the skin in an RGB crop of a hand, staying near the home ellipse."""
        _, cr, cb = cv2.cvtColor(hand, cv2.COLOR_RGB2YCrCb).astype(int).reshape(-1, 3).T
        weights = self.table[cb, cr].astype(float) ** 2 + 1e-6
        drift = np.array([np.average(cb, weights=weights) - home.cb, np.average(cr, weights=weights) - home.cr])
        drift *= min(1, _FARTHEST_DRIFT / (np.linalg.norm(drift) + 1e-6))
        target = replace(self, cb=home.cb + drift[0], cr=home.cr + drift[1])
        sigma = 3 * math.sqrt(np.average(target.squared_distance(cb, cr), weights=weights))
        target = replace(target, sigma=min(max(sigma, 0.7 * home.sigma), 1.5 * home.sigma))
        moved = {name: getattr(self, name) for name in ("cb", "cr", "sigma")}
        return replace(
            self, **{name: float(now + share * (getattr(target, name) - now)) for name, now in moved.items()}
        )


def depth_likelihood(depth: np.ndarray, nearest: float | None = None, tolerance: float = 100.0) -> np.ndarray:
    """A likelihood map from a depth camera, which light does not disturb: hands are what is nearest.

    Args:
        depth: ``(H, W)``. Zero or NaN is no reading.
        nearest: The hand's depth; by default that of the nearest half percent of the readings.
        tolerance: The Gaussian's width, in the depth's units. The default suits millimetres.
    """
    if depth.ndim != 2 or not tolerance > 0:
        raise UsageError("depth has the shape (height, width), and its tolerance is above zero")
    valid = np.isfinite(depth) & (depth > 0)
    if nearest is None:
        nearest = float(np.percentile(depth[valid], 0.5)) if valid.any() else 0.0
    gaps = (np.where(valid, depth, np.inf) - nearest) / tolerance
    return (255 * np.exp(-(gaps**2) / 2)).round().astype(np.uint8)
