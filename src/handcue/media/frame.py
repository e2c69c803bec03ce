"""Decoded pictures, and the sources that they come from."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handcue.errors import MediaError

MAX_PIXELS = 80_000_000


def too_large(name: object, most: int = MAX_PIXELS) -> MediaError:
    return MediaError(f"{name}: the picture is past the limit of {round(most / 1e6, 1):g} megapixels")


def check_size(width: int, height: int, name: object, most: int = MAX_PIXELS) -> None:
    if width * height > most:
        raise too_large(name, most)


class Frame(NamedTuple):
    """An upright picture.

    Attributes:
        pixels: ``(H, W, 3)`` uint8 RGB. A large picture is decoded smaller, since no stage needs all of it.
        size: Its true width and height.
        original: Decodes it at its true size.
        last: Whether its source ends with it.
    """

    pixels: np.ndarray
    size: tuple[int, int]
    original: Callable[[], np.ndarray]
    source: str | None = None
    index: int = 0  # type: ignore[assignment]
    time: float = 0.0
    last: bool = False

    @classmethod
    def of(cls, pixels: np.ndarray, source: str | None = None) -> Frame:
        return cls(pixels, (pixels.shape[1], pixels.shape[0]), lambda: pixels, source)


@dataclass(frozen=True)
class Footage:
    """An opened source. ``seconds`` is a video's length, where it is known, and ``rate`` its usual frames a second."""

    frames: Generator[Frame]
    still: bool = False
    seconds: float | None = None
    rate: float = 30.0
