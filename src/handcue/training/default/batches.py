"""Batches for the default model's detector and its second look."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handcue.boxes import areas, centres, coverage, intersections, long_sides
from handcue.datasets.augment import CameraFaults, blend
from handcue.datasets.hands import Photo
from handcue.datasets.scenes import (
    Mixture,
    colour_matched,
    distorted,
    feathered,
    into_view,
    paste_tight,
    random_tilt,
    with_forearm,
)
from handcue.pixels import Window, level, transform, warp
from handcue.skeleton import moved, outline_box, upright_window
from handcue.training.default.sources import SHAPES

CROP_SIZE = 96
CROP_MARGIN = 1.3

Sets = Mapping[str, Sequence[Photo]]
_WHOLE_PHOTOS = {"hagrid-frames": 26, "finger-counts": 5, "closeup-counts": 3.5, "asl-letters": 3.5}


class FalseAlarm(NamedTuple):
    """A box that the detector proposed where no hand is labelled."""

    photo: Photo
    box: np.ndarray
    shapes: tuple[str, ...]


def _anywhere(photo: Photo, side: float, rng: np.random.Generator) -> Window:
    height, width = photo.picture.shape[:2]
    return Window(rng.uniform(0.15, 0.85) * width, rng.uniform(0.1, 0.85) * height, side, random_tilt(rng))


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return low * (high / low) ** rng.random()


class DetectorBatches:
    """Square scenes with hands from 11 pixels to the whole scene, in their own photo or pasted in.

    ``hard`` gives more of what a detector learns last: small hands, and grey pictures.
    """

    _SIZES = (160, 160, 192, 192, 288)
    _PIXELS = 24 * 192**2

    def __init__(self, sets: Sets, hard: bool = False) -> None:
        self._hard = hard
        self._scenes = Mixture(sets, {**_WHOLE_PHOTOS, "no-hands": 9})
        self._pasted = Mixture(sets, {"hagrid-crops": 9, "rendered": 1})
        self._faults = CameraFaults(max(self._SIZES), 0.35 if hard else 0.15)

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        size = self._SIZES[rng.integers(len(self._SIZES))]
        pictures, boxes = zip(*(self._scene(size, rng) for _ in range(self._PIXELS // size**2)), strict=True)
        targets = [(index, 0, *box) for index, found in enumerate(boxes) for box in found]
        return np.stack(pictures), np.array(targets, np.float32).reshape(-1, 6)

    def _scene(self, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        photo = self._scenes.draw(rng)
        # Mostly the scale at which inference sees a photo; otherwise a hand of any size.
        window = _anywhere(
            photo, max(photo.picture.shape) * size / 320 * math.exp(rng.normal(0.15 * self._hard, 0.35)), rng
        )
        if photo.hands:
            box = photo.boxes[rng.integers(len(photo.hands))]
            hand = long_sides(box)
            side = window.side if rng.random() < 0.55 else hand * size / _log_uniform(11, size, rng)
            if size == max(self._SIZES) and rng.random() < 0.35:
                side = hand * rng.uniform(0.95, 1.8)
            x, y = centres(box) + rng.uniform(-1, 1, 2) * max(0.42 * (side - hand), 0.05 * side)
            window = Window(x, y, side, window.angle)
        matrix = distorted(window, rng)
        picture = warp(photo.picture, matrix, size, cv2.BORDER_REPLICATE if rng.random() < 0.6 else cv2.BORDER_CONSTANT)
        boxes = _boxes_in_view(photo, into_view(matrix, size))
        for _ in range(rng.integers(3) + self._hard):
            boxes = self._paste_hand(picture, boxes, rng)
        inside = boxes.clip(0, size)
        return level(self._faults(picture, rng, blur=7)), inside[areas(inside) > 0.35 * areas(boxes)]

    def _paste_hand(self, picture: np.ndarray, boxes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        photo, size = self._pasted.draw(rng), len(picture)
        side = int(_log_uniform(24, size, rng))
        left, top = rng.integers(0, size - side + 1, 2)
        matrix = distorted(Window.around(photo.boxes[0], rng.uniform(1.3, 1.8))._replace(angle=random_tilt(rng)), rng)
        if intersections(np.array([[left, top, left + side, top + side]]), boxes).any():
            return boxes
        area = picture[top : top + side, left : left + side]
        fade = np.zeros((side, side), np.uint8)
        fade[side // 12 : -side // 12, side // 12 : -side // 12] = 255
        area[:] = blend(area, paste_tight(photo, matrix, area, rng), cv2.blur(fade, (side // 8,) * 2))
        return np.vstack([boxes, _boxes_in_view(photo, into_view(matrix, side)) + np.tile([left, top], 2)])


def _boxes_in_view(photo: Photo, matrix: np.ndarray) -> np.ndarray:
    boxes = np.empty_like(photo.boxes)
    for index, (hand, box) in enumerate(zip(photo.hands, photo.boxes, strict=True)):
        if hand.landmarks is not None:
            boxes[index] = outline_box(moved(hand.landmarks, matrix))
        else:
            # A hand turns like the ellipse inside its box, not like the box's corners.
            centre, half = (
                transform(centres(box), matrix),
                np.linalg.norm(matrix[:, :2] * (box[2:] - box[:2]), axis=1) / 2,
            )
            boxes[index] = *(centre - half), *(centre + half)
    return boxes


class SecondLookBatches:
    """Crops as the second look meets them: on a proposed box, turned upright by landmarks, or on no hand at all."""

    def __init__(
        self, sets: Sets, false_alarms: Sequence[FalseAlarm] = (), count: int = 96, last: bool = False
    ) -> None:
        # The first run learns the plain cases. Later ones, which have false alarms to go by, add the hard ones.
        harder = {"rendered-anyhow": 7, "hagrid-frames": 30} if false_alarms else {}
        harder |= {"rendered-near": 7, "finger-counts": 8} if last else {}
        self._rejects = 0.2 if false_alarms else 0.16
        self._hands = Mixture(sets, {**_WHOLE_PHOTOS, "hagrid-crops": 46, "rendered": 11, **harder})
        self._backgrounds = Mixture(sets, {"hagrid-frames": 5, "finger-counts": 1, "no-hands": 4})
        self._false_alarms, self._count = false_alarms, count
        self._faults = CameraFaults(CROP_SIZE, 0.22 if last else 0.15)

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        crops = np.empty((self._count, CROP_SIZE, CROP_SIZE, 3), np.uint8)
        possible = np.zeros((self._count, len(SHAPES)), bool)
        landmarks, right = np.zeros((self._count, 21, 3), np.float32), np.full(self._count, np.nan, np.float32)
        for row in range(self._count):
            if rng.random() < self._rejects:
                crop, shapes = self._reject(rng)
            else:
                photo = self._hands.draw(rng)
                index = int(rng.integers(len(photo.hands))) if rng.random() < 0.7 else 0
                hand, matrix = photo.hands[index], distorted(self._window(photo, index, rng), rng)
                crop, shapes = self._view(photo, matrix, rng), hand.shapes
                if hand.landmarks is not None:
                    landmarks[row] = moved(hand.landmarks, into_view(matrix))
                    right[row] = hand.right if np.linalg.det(matrix[:, :2]) > 0 else 1 - hand.right
            crops[row] = level(self._faults(crop, rng, blur=14))
            possible[row, [SHAPES.index(shape) for shape in shapes]] = True
        return crops, possible, landmarks, right

    @staticmethod
    def _window(photo: Photo, index: int, rng: np.random.Generator) -> Window:
        landmarks = photo.hands[index].landmarks
        if landmarks is not None and rng.random() < 0.6:
            window, turn, slack = upright_window(landmarks, CROP_MARGIN), rng.normal(0, 0.22), 0.05
        else:
            window, turn, slack = Window.around(photo.boxes[index], CROP_MARGIN), random_tilt(rng), 0.09
        across, down, zoom = rng.normal(0, slack * (1.8 if rng.random() < 0.12 else 1), 3).clip(-0.3, 0.3)
        side = window.side
        return Window(window.x + across * side, window.y + down * side, side * math.exp(2 * zoom), window.angle + turn)

    def _view(self, photo: Photo, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if photo.tight:
            return paste_tight(photo, matrix, self._background(rng), rng)
        return warp(photo.picture, matrix, CROP_SIZE)

    def _background(self, rng: np.random.Generator) -> np.ndarray:
        """A view without a hand, most often of the body or face beside one."""
        while True:
            photo = self._backgrounds.draw(rng)
            window = _anywhere(
                photo, max(photo.picture.shape) * _log_uniform(0.08, 0.6 if photo.hands else 1, rng), rng
            )
            if photo.hands and rng.random() < 0.6:
                x, y = centres(photo.boxes[0]) + rng.normal(0, 1.3, 2) * long_sides(photo.boxes[0])
                height, width = photo.picture.shape[:2]
                window = window._replace(x=(x + width / 2) / 2, y=min(max(y, 0.1 * height), 0.9 * height))
            reach = np.array([[window.x, window.y] * 2]) + np.array([-1, -1, 1, 1]) * 0.45 * window.side
            if not (coverage(reach, photo.boxes) > 0.12).any():
                return warp(photo.picture, distorted(window, rng), CROP_SIZE)

    def _reject(self, rng: np.random.Generator) -> tuple[np.ndarray, tuple[str, ...]]:
        if self._false_alarms and rng.random() < 0.65:
            photo, box, shapes = self._false_alarms[int(rng.integers(len(self._false_alarms)))]
            x, y, side, _ = Window.around(box, CROP_MARGIN * math.exp(rng.normal(0, 0.18)))
            x, y = rng.normal((x, y), 0.08 * side)
            window = Window(x, y, side, 1.5 * random_tilt(rng))
            return warp(photo.picture, distorted(window, rng), CROP_SIZE), shapes
        crop = self._background(rng)
        if rng.random() < 0.4:
            # Seams and painted arms appear without a hand too, so that they tell nothing.
            patch, alpha = self._background(rng), np.zeros((CROP_SIZE, CROP_SIZE), np.uint8)
            centre, sides = rng.normal(0.5, 0.06, 2) * CROP_SIZE, rng.uniform(0.35, 0.85, 2) * CROP_SIZE
            corners = cv2.boxPoints((centre.tolist(), sides.tolist(), math.degrees(random_tilt(rng))))
            cv2.fillConvexPoly(alpha, corners.astype(np.int32), 255)
            arm = np.tile([*centre, 0], (21, 1))
            arm[0, :2] = (corners[0] + corners[3]) / 2
            crop = with_forearm(colour_matched(crop, cv2.mean(patch)[:3], rng), arm, patch[48, 48], rng)
            crop = blend(crop, patch, feathered(alpha, rng))
        return crop, ("nothing",)
