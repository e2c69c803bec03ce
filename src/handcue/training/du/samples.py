"""The network's training crops: balanced and shifted as in the paper, or drawn afresh with far more variety."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from handcue.boxes import centres, long_sides
from handcue.datasets.augment import blend, saturated
from handcue.datasets.scenes import distorted, paste_tight
from handcue.pixels import Window, warp
from handcue.skin.ellipse import Ellipse
from handcue.skin.likelihood import skin_map
from handcue.training.crops import Crops
from handcue.training.du.proposals import Scene
from handcue.training.nets.du import SIZE

CROP_MARGIN = 1.05
PAPER_CLASS_SIZE = 700
_REJECT_SHARE = 0.3


class Sample(NamedTuple):
    """A window on a scene's map, and its class."""

    scene: Scene
    box: np.ndarray
    label: int

    def crop(self, shift: Sequence[float] = (0, 0), angle: float = 0) -> np.ndarray:
        """``shift`` is in pixels of the crop."""
        x, y, side, _ = Window.around(self.box, CROP_MARGIN)
        window = Window(x + shift[0] * side / SIZE, y + shift[1] * side / SIZE, side, angle)
        return warp(self.scene.likelihood, window.matrix(), SIZE)


def _by_class(samples: Sequence[Sample]) -> dict[int, list[Sample]]:
    classes: dict[int, list[Sample]] = {}
    for sample in samples:
        classes.setdefault(sample.label, []).append(sample)
    return classes


def plain_crops(samples: Sequence[Sample]) -> Crops:
    return Crops.of((sample.crop(), sample.label) for sample in samples)


def balanced_crops(samples: Sequence[Sample], hands: int, rng: np.random.Generator) -> Crops:
    """Bring every class to 700 with copies shifted by one or two pixels and slightly turned.

    The first ``hands`` classes start from 350 samples, so each has one copy.
    """
    pairs = []
    for label, members in _by_class(samples).items():
        chosen = rng.permutation(len(members))[: PAPER_CLASS_SIZE // (2 if label < hands else 1)].tolist()
        for turn in range(PAPER_CLASS_SIZE):
            sample = members[chosen[turn % len(chosen)]]
            shift, angle = (rng.integers(1, 3, 2) * rng.choice([-1, 1], 2)).tolist(), math.radians(rng.uniform(-5, 5))
            pairs.append((sample.crop() if turn < len(chosen) else sample.crop(shift, angle), label))
    return Crops.of(pairs)


def varied_crops(
    samples: Sequence[Sample], hands: int, ellipse: Ellipse, count: int, mirror: bool, rng: np.random.Generator
) -> Crops:
    """Balanced crops under other light, placed as loosely as proposals are, many on another picture's background."""
    classes = _by_class(samples)
    gestures = [members for label, members in classes.items() if label < hands]
    rejects = [sample for sample in samples if sample.label >= hands]
    backgrounds = [sample for sample in rejects if sample.label >= hands + 2]

    def pick(members: Sequence[Sample]) -> Sample:
        return members[int(rng.integers(len(members)))]

    def view(sample: Sample, slack: float) -> np.ndarray:
        box = sample.box * len(sample.scene.photo.picture) / len(sample.scene.likelihood)
        side = CROP_MARGIN * long_sides(box) * math.exp(rng.normal(0, 1.7 * slack))
        x, y = centres(box) + rng.normal(0, slack, 2) * side
        return distorted(Window(x, y, side, rng.normal(0, 0.16)), rng, mirror)

    def background() -> np.ndarray:
        if not backgrounds or rng.random() < 0.35:
            return np.full((2 * SIZE, 2 * SIZE, 3), rng.uniform(40, 220) + rng.normal(0, 6, 3), np.uint8)
        sample = pick(backgrounds)
        picture = warp(sample.scene.photo.picture, view(sample, 0.4), 2 * SIZE)
        # The proposals lie on skin, and most backgrounds are duller.
        return cv2.addWeighted(picture, share := rng.uniform(0.2, 1), picture, 0, 128 * (1 - share))

    def relit(picture: np.ndarray) -> np.ndarray:
        gains = np.exp(rng.normal(0, 0.035, 3) + rng.normal(0, 0.2))
        return skin_map(cv2.transform(picture, gains[:, None] * saturated(rng.uniform(0.7, 1.5))), ellipse, step=2)

    def draw() -> tuple[np.ndarray, int]:
        is_hand = not rejects or rng.random() > _REJECT_SHARE
        sample = pick(gestures[rng.integers(len(gestures))] if is_hand else rejects)
        photo, matrix = sample.scene.photo, view(sample, 0.06 if is_hand else 0.03)
        can_cut = is_hand and len(photo.hands) == 1 and photo.silhouette is not None
        if not (can_cut and (photo.tight or rng.random() < 0.4)):
            crop = relit(warp(photo.picture, matrix, 2 * SIZE))
            # Before a wall of its own colour a hand has no outline, and only the wall would be learned.
            if not can_cut or np.median(crop[:, [0, -1]]) < 0.6 * crop[12:22, 10:19].mean():
                return crop, sample.label
        crop = relit(paste_tight(photo, matrix, background(), rng, cut_out=1))
        if photo.silhouette is not None and rng.random() < 0.6:
            # A better camera keeps the colour of thin fingers, which a poor one smears away.
            outline = cv2.GaussianBlur(
                warp(photo.silhouette, matrix, SIZE, cv2.BORDER_CONSTANT), (0, 0), rng.uniform(0.3, 1)
            )
            crop = blend(crop, np.full_like(crop, rng.integers(170, 256)), outline * np.float32(rng.uniform(0.4, 1)))
        return crop, sample.label

    return Crops.of(draw() for _ in range(count))
