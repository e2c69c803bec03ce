"""Boxed pictures as a detector sees them, and their mosaics."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import cv2
import numpy as np
from sklearn.cluster import KMeans

from handcue.boxes import areas, centres
from handcue.datasets.augment import saturated
from handcue.datasets.example import Example
from handcue.pixels import LEVEL_MEAN
from handcue.progress import progress_bar

Prepare = Callable[[Example], np.ndarray]
_CACHED_PIXELS = 700_000_000
_BATCH = 16
_MOSAIC_SHARE = 0.4
_LEAST_VISIBLE = 0.6


class BoxedBatches:
    """Square scenes. Nothing is mirrored, since a class may mean a direction.

    Every picture is read at the start, so that a bad one is reported before any training.

    Args:
        classes: Each label's class.
        prepare: Gives an example's picture as inference would show it to the network.
    """

    def __init__(self, examples: Sequence[Example], classes: dict[str, int], prepare: Prepare, size: int) -> None:
        self._examples, self._prepare = examples, lru_cache(_CACHED_PIXELS // size**2)(prepare)
        self._targets, sides = list[np.ndarray](), list[tuple[int, ...]]()
        with progress_bar("Reading", len(examples)) as show:
            for done, example in enumerate(examples):
                show(done)
                assert example.boxes is not None
                sides.append(self._prepare(example).shape[1::-1])
                labels = [classes[label] for label in example.labels]
                self._targets.append(np.column_stack([labels, example.boxes * (sides[-1] * 2)]))
        # A scene need not be larger than the pictures' short side, as long as their hands fit.
        hands = np.percentile(self._box_sides().max(axis=1), 90)
        self.side = min(max(int(np.median(np.min(sides, axis=1))), 32 * math.ceil(1.1 * hands / 32)), size)

    def _box_sides(self) -> np.ndarray:
        boxes = np.concatenate(self._targets)[:, 1:]
        return boxes[:, 2:] - boxes[:, :2]

    def anchors(self) -> list[tuple[float, float]]:
        """Nine box shapes, smallest first. K-means in the logarithm weighs all sizes alike."""
        rng = np.random.default_rng(0)
        shapes = np.log(rng.choice(self._box_sides(), 2000)) + rng.normal(0, 0.15, (2000, 1))
        found = np.exp(KMeans(9, n_init=2, random_state=0).fit(shapes).cluster_centers_).round(1)
        return sorted(map(tuple, found.tolist()), key=math.prod)

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        side = self.side
        pictures, targets = np.empty((_BATCH, side, side, 3), np.uint8), []
        for index, picture in enumerate(pictures):
            areas_of_scene, zoom = [(0, 0, side, side)], 1.0
            if rng.random() < _MOSAIC_SHARE:
                x, y = (rng.uniform(0.3, 0.7, 2) * side).astype(int).tolist()
                areas_of_scene, zoom = [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)], 0.75
            for x1, y1, x2, y2 in areas_of_scene:
                picture[y1:y2, x1:x2], found = self._view(np.array([x2 - x1, y2 - y1]), zoom, rng)
                targets += [(index, *row) for row in found + np.array([0, x1, y1, x1, y1])]
        return pictures, np.array(targets, np.float32).reshape(-1, 6)

    def _view(self, size: np.ndarray, zoom: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        index = int(rng.integers(len(self._examples)))
        picture, targets = self._prepare(self._examples[index]), self._targets[index]
        middles, halves = centres(targets[:, 1:]), (targets[:, 3:] - targets[:, 1:3]) / 2
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 8), zoom * math.exp(rng.normal(0, 0.18)))[:, :2]
        turn = turn * np.exp(rng.normal(0, 0.05, 2))
        # A hand turns like the ellipse inside its box, not like the box's corners.
        halves = np.linalg.norm(turn * halves[:, None], axis=2)
        focus, slack = rng.uniform(0.25, 0.75, 2) * picture.shape[1::-1], np.zeros(2)
        if len(targets) and rng.random() < 0.9:
            chosen = rng.integers(len(targets))
            focus, slack = middles[chosen], np.maximum(size / 2 - halves[chosen], 0.05 * size)
        shift = size / 2 + rng.uniform(-1, 1, 2) * slack - turn @ focus
        view = cv2.warpAffine(picture, np.column_stack([turn, shift]), size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        colours = saturated(rng.uniform(0.6, 1.3)) * np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.05, (3, 1)))
        offsets = LEVEL_MEAN * (1 - colours.sum(axis=1)) + rng.normal(0, 8)
        middles = middles @ turn.T + shift
        boxes = np.hstack([middles - halves, middles + halves])
        inside = boxes.clip(0, np.tile(size, 2))
        visible = areas(inside) > _LEAST_VISIBLE * areas(boxes)
        return cv2.transform(view, np.column_stack([colours, offsets])), np.hstack([targets[:, :1], inside])[visible]
