"""Scoring every 8x8 window of a map with AND and popcount (Cheng's BING, on Du's skin likelihood)."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

SIDE = 8
# Byte k of an entry holds bit plane k (the top bit first) of its index, so one shift moves all planes along a row.
_PLANES_OF = np.unpackbits(np.arange(256, dtype=np.uint8)).view("<u8")


def binarise(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Approximate 8x8 weights by a sum of sign patterns: each one's plus signs as a 64-bit word, and its factor."""
    rest, masks, factors = weights.ravel().astype(float), [], []
    for _ in range(count):
        plus = rest >= 0
        masks.append(np.packbits(plus).view(">u8")[0])
        factors.append(np.abs(rest).mean())
        rest = rest - factors[-1] * (2 * plus - 1)
    return np.array(masks, np.uint64), np.array(factors)


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@numba.njit(cache=True, nogil=True)
def score_windows(cells: np.ndarray, masks: np.ndarray, factors: np.ndarray, planes: int) -> np.ndarray:
    """The score of each window of a uint8 map, by its top-left cell, from the map's top ``planes`` bits."""
    # Given as a constant, the usual count lets the compiler unroll the loops over planes.
    return _scores(cells, masks, factors, 4) if planes == 4 else _scores(cells, masks, factors, planes)


@numba.njit(inline="always")
def _scores(cells: np.ndarray, masks: np.ndarray, factors: np.ndarray, planes: int) -> np.ndarray:
    scores = np.empty((max(cells.shape[0] - SIDE + 1, 0), max(cells.shape[1] - SIDE + 1, 0)))
    words, gains = np.zeros((cells.shape[1], SIDE), np.uint64), factors * (256 >> planes)
    for y in range(cells.shape[0]):
        running = np.uint64(0)
        for x in range(cells.shape[1]):
            running = (running << np.uint64(1)) & np.uint64(0xFEFEFEFEFEFEFEFE) | _PLANES_OF[cells[y, x]]
            if x < SIDE - 1:
                continue
            total, rest = 0, running
            for plane in range(planes):
                words[x, plane] = (words[x, plane] << np.uint64(8)) | rest & np.uint64(0xFF)
                total, rest = 2 * total + _popcount(words[x, plane]), rest >> np.uint64(8)  # type: ignore[call-arg]
            if y >= SIDE - 1:
                score = 0.0
                for term in range(len(masks)):
                    plus = 0
                    for plane in range(planes):
                        plus = 2 * plus + _popcount(words[x, plane] & masks[term])  # type: ignore[call-arg]
                    score += gains[term] * (2 * plus - total)
                scores[y - SIDE + 1, x - SIDE + 1] = score
    return scores


@numba.njit(cache=True, nogil=True)
def cell_means(integral: np.ndarray, left: float, top: float, cell: float, columns: int, rows: int) -> np.ndarray:
    """The mean of a map in each cell of a grid, from its integral image. Outside the map is zero."""
    xs = np.rint(left + cell * np.arange(columns + 1)).astype(np.int32)
    inverse_widths = (1 / np.maximum(xs[1:] - xs[:-1], 1)).astype(np.float32)
    inside = np.minimum(np.maximum(xs, 0), integral.shape[1] - 1).astype(np.uint32)
    means, sums = np.empty((rows, columns), np.uint8), np.empty(columns + 1, np.float32)
    for row in range(rows):
        y0, y1 = int(np.rint(top + cell * row)), int(np.rint(top + cell * (row + 1)))
        upper, lower = integral[min(max(y0, 0), len(integral) - 1)], integral[min(max(y1, 0), len(integral) - 1)]
        for column in range(columns + 1):
            sums[column] = lower[inside[column]] - upper[inside[column]]
        scale, after, out = np.float32(1 / max(y1 - y0, 1)), sums[1:], means[row]
        for column in range(columns):
            out[column] = (after[column] - sums[column]) * inverse_widths[column] * scale + np.float32(0.5)
    return means


@numba.njit(cache=True, nogil=True)
def best_windows(
    integral: np.ndarray,
    sides: np.ndarray,
    border: int,
    masks: np.ndarray,
    factors: np.ndarray,
    planes: int,
    count: int,
    overlap: float,
) -> np.ndarray:
    """The boxes of the best windows of all sizes, best first, no two with an IoU above ``overlap``.

    A window may reach ``border`` cells outside the map.
    """
    levels = []
    for side in sides:
        cell = side / SIDE
        rows, columns = int((len(integral) - 1) / cell + 1e-6), int((integral.shape[1] - 1) / cell + 1e-6)
        cells = cell_means(integral, -border * cell, -border * cell, cell, columns + 2 * border, rows + 2 * border)
        levels.append(score_windows(cells, masks, factors, planes))
    boxes, peaks = np.empty((count, 4)), np.full(len(sides), -1)
    for rank in range(count):
        # A score of zero or less is a window with no skin in its middle.
        best, x, y, side = 0.0, 0.0, 0.0, 0.0
        for level, scores in enumerate(levels):
            flat = scores.reshape(-1)
            # A size's best window stays its best until it is suppressed.
            if len(flat) and (peaks[level] < 0 or flat[peaks[level]] == 0):
                peaks[level] = flat.argmax()
            if len(flat) and flat[peaks[level]] > best:
                best, side = flat[peaks[level]], sides[level]
                row, column = divmod(peaks[level], scores.shape[1])
                x, y = (column - border) * side / SIDE, (row - border) * side / SIDE
        if best == 0:
            return boxes[:rank]
        boxes[rank] = x, y, x + side, y + side
        for level, scores in enumerate(levels):
            _suppress(scores, sides[level], border, x, y, side, overlap)
    return boxes


@numba.njit(cache=True, nogil=True)
def _suppress(scores: np.ndarray, own: float, border: int, x: float, y: float, side: float, overlap: float) -> None:
    cell, most = own / SIDE, overlap * (own**2 + side**2) / (1 + overlap)
    for row in range(max(int((y - own) / cell) + border, 0), min(int((y + side) / cell) + border + 1, len(scores))):
        top = (row - border) * cell
        shared_height = max(min(top + own, y + side) - max(top, y), 0)
        for column in range(
            max(int((x - own) / cell) + border, 0), min(int((x + side) / cell) + border + 1, scores.shape[1])
        ):
            left = (column - border) * cell
            if shared_height * (min(left + own, x + side) - max(left, x)) > most:
                scores[row, column] = 0
