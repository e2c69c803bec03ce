"""The skin stage of Du's cascade: shrinking, colour conversion and look-up in one compiled pass."""

from copy import copy

import numba
import numpy as np

from handcue.errors import NeedsColourError
from handcue.pixels import Window, warp
from handcue.skin.ellipse import Ellipse

# A map's short side is from this to twice this. Cameras and codecs store colour at half size anyway.
_SHORT_SIDE = 120


@numba.njit(cache=True, nogil=True)
def _look_up(picture: np.ndarray, table: np.ndarray, step: int) -> tuple[np.ndarray, int]:
    """The map, each pixel from four of its block, and how far from grey its strongest colour is."""
    likelihood = np.empty((picture.shape[0] // step, picture.shape[1] // step), np.uint8)
    rows, colours = picture.reshape(len(picture), -1), table.reshape(-1)
    sums = np.empty(rows.shape[1], np.uint16)
    near, far, colourful = step // 4, 3 * step // 4, 0
    for y in range(likelihood.shape[0]):
        upper, lower, out = rows[y * step + near], rows[y * step + far], likelihood[y]
        for index in range(len(sums)):
            sums[index] = upper[index] + lower[index]
        # Unsigned indices spare Numba's check for negative ones.
        left, right = np.uint64(3 * near), np.uint64(3 * far)
        one, two, stride = np.uint64(1), np.uint64(2), np.uint64(3 * step)
        for x in range(len(out)):
            green = np.int32(sums[left + one] + sums[right + one])
            red = np.int32(sums[left] + sums[right]) - green
            blue = np.int32(sums[left + two] + sums[right + two]) - green
            cb, cr = (8192 * blue - 2765 * red + 32767) >> 16, (8192 * red - 1332 * blue + 32767) >> 16
            out[x] = colours[np.uint64(256 * cb + cr + 256 * 128 + 128)]
            colourful = max(colourful, int(cb * cb + cr * cr))
            left, right = left + stride, right + stride
    return likelihood, colourful


def skin_map(picture: np.ndarray, ellipse: Ellipse, step: int = 1) -> np.ndarray:
    """The skin likelihood of an RGB picture, ``step`` times smaller."""
    return _look_up(picture, ellipse.table, step)[0]


class SkinLikelihood:
    """Turns a picture into its likelihood map."""

    def __init__(self, **ellipse: float) -> None:
        self.ellipse = self._home = Ellipse(**ellipse)

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        likelihood, colourful = _look_up(picture, self.ellipse.table, max(min(picture.shape[:2]) // _SHORT_SIDE, 1))
        if colourful <= 4:
            raise NeedsColourError
        return likelihood

    def adapted(self, picture: np.ndarray, box: np.ndarray) -> SkinLikelihood:
        """The stage for later frames, having seen a hand in this one."""
        stage = copy(self)
        stage.ellipse = self.ellipse.adapted(warp(picture, Window.around(box, 0.6).matrix(), 24), self._home, 0.3)
        return stage
