"""Zhang and Li's skin segmentation: by HSV, by an ellipse in Cb and Cr, or fused with Otsu's threshold.

Each method takes an RGB picture and gives a mask of its size, in which 255 is skin. The default ranges come from
``scripts/fit_skin.py``.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import cv2
import numpy as np

from handcue.errors import NeedsColourError, UsageError
from handcue.media.photos import ColorOrder, Picture, as_frame
from handcue.pixels import resize
from handcue.skin.ellipse import Ellipse

Method = Literal["fused", "hsv", "ellipse"]
# Cameras and codecs store colour at half size, so a larger picture is judged at half its own.
_FULL_SIZE_PIXELS = 400 * 300
_NEARLY_GREY = 6


def _colours(picture: np.ndarray) -> np.ndarray:
    """Each pixel's colour in 16 bits, so that one look-up can do all the arithmetic."""
    height, width = picture.shape[:2]
    if height * width > _FULL_SIZE_PIXELS:
        picture = resize(picture, (width + 1) // 2, (height + 1) // 2)
    return cv2.cvtColor(picture, cv2.COLOR_RGB2BGR565).view(np.uint16)[..., 0]


@cache
def _palette() -> tuple[np.ndarray, ...]:
    """The hue, Y, Cb and Cr of each 16-bit colour. Cb and Cr are zero for grey."""
    codes = np.arange(2**16, dtype=np.uint16).view(np.uint8).reshape(1, -1, 2)
    rgb = cv2.cvtColor(codes, cv2.COLOR_BGR5652RGB) + np.array([3.5, 1.5, 3.5], np.float32)
    luma, cr, cb = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb))
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[..., 0], luma, cb - 0.5, cr - 0.5


@cache
def _bins() -> np.ndarray:
    """Each 16-bit colour's bin among 4,096: the top four bits of each channel."""
    codes = np.arange(2**16, dtype=np.uint16)
    return codes >> 12 << 8 | (codes >> 7 & 15) << 4 | codes >> 1 & 15


def _backdrop_shares(colours: np.ndarray) -> np.ndarray:
    """For each bin, how common it is on the picture's edge against the whole, up to one. An arm takes little edge."""
    step = max(min(colours.shape) // 40, 1)
    edges = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    edge, whole = (
        np.bincount(_bins().take(part), minlength=4096) / part.size for part in (edges, colours[::step, ::step].ravel())
    )
    return np.minimum((edge + 1e-4) / (whole + 1e-3), 1)


def _above(likelihood: np.ndarray, threshold: float, picture: np.ndarray) -> np.ndarray:
    return cv2.threshold(cv2.resize(likelihood, picture.shape[1::-1]), threshold, 255, cv2.THRESH_BINARY)[1]


def _hue_within(hues: np.ndarray, first: float, last: float) -> np.ndarray:
    """In degrees. The range may pass through zero, which is red."""
    return (hues - first) % 360 <= (last - first) % 360


@dataclass(frozen=True)
class ByHsv:
    first_hue: float
    last_hue: float
    least_saturation: float
    most_saturation: float
    least_value: float

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)
        hues = _hue_within(2 * np.arange(256), self.first_hue, self.last_hue) * np.uint8(255)
        least, most = 255 * np.array([(0, self.least_saturation, self.least_value), (1, self.most_saturation, 1)])
        return cv2.bitwise_and(cv2.LUT(hsv[..., 0], hues), cv2.inRange(hsv, least, most))


@dataclass(frozen=True)
class ByEllipse(Ellipse):
    """Skin is where the likelihood is above half."""

    @cached_property
    def _by_colour(self) -> np.ndarray:
        _, _, cb, cr = _palette()
        return self.likelihood(cb + 128, cr + 128).astype(np.uint8)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        return _above(cv2.LUT(_colours(picture), self._by_colour), 127, picture)


@dataclass(frozen=True)
class Fused(Ellipse):
    """The ellipse's likelihood, zero outside a range of hues, cut at Otsu's threshold.

    Attributes:
        floor: The least threshold, since Otsu also splits a picture without skin.
        shade: Shadow weakens Cb and Cr. They are restored by this power of the brightness, and trusted less.
        backdrop: How much of its likelihood a colour loses when it fills the picture's edge, as a beige wall does.
    """

    first_hue: float = -20.0
    last_hue: float = 50.0
    floor: float = 40.0
    shade: float = 0.0
    backdrop: float = 0.0

    @cached_property
    def _by_colour(self) -> np.ndarray:
        hue, luma, cb, cr = _palette()
        light = (luma / 128) ** self.shade
        possible = _hue_within(hue, self.first_hue, self.last_hue) & (np.hypot(cb, cr) > _NEARLY_GREY)
        return (self.likelihood(cb / light + 128, cr / light + 128) * np.minimum(light, 1) * possible).astype(np.uint8)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        colours, kept = _colours(picture), np.empty(2**16, np.uint8)
        kept[:4096] = 255 - 255 * self.backdrop * _backdrop_shares(colours)
        table = cv2.multiply(self._by_colour, cv2.LUT(_bins()[None], kept), scale=1 / 255)
        likelihood = cv2.blur(cv2.LUT(colours, table), (3, 3))
        otsu = cv2.threshold(likelihood, 0, 255, cv2.THRESH_OTSU)[0]
        return _above(likelihood, max(otsu, self.floor), picture)


METHODS: dict[str, ByHsv | ByEllipse | Fused] = {
    "hsv": ByHsv(-7.0, 37.75, 0.18, 1.0, 0.15),
    "ellipse": ByEllipse(109.26, 166.94, 27.55, 0.95, 69.08),
    "fused": Fused(106.03, 164.12, 28.46, 0.75, 62.6, -27.11, 64.66, 56.68, 0.07, 0.54),
}


def segment(picture: Picture, color: ColorOrder | None = None, method: Method = "fused") -> np.ndarray:
    """The skin mask of a path, a PIL image or an array, ``(H, W)``: 255 is skin."""
    if method not in METHODS:
        raise UsageError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    return METHODS[method](as_frame(picture, color).original())


def masked(picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The picture, black outside the mask."""
    return cv2.copyTo(picture, mask)


class Segmented:
    """The skin stage of Zhang's detector: the colour picture, black where it is no skin."""

    def __init__(self, **ranges: Any) -> None:
        self._segment = Fused(**ranges)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        mask = self._segment(picture)
        if not cv2.hasNonZero(mask) and np.ptp(picture[::4, ::4], axis=2).max() <= 4:
            raise NeedsColourError
        return masked(picture, mask)

    def adapted(self, picture: np.ndarray, box: np.ndarray) -> Segmented:
        """Otsu's threshold already follows each frame."""
        return self
