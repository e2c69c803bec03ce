"""Pictures with marked hands, to draw training views from. Each is decoded once, when first drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import cv2
import numpy as np

from handcue.skeleton import BONES, PALM, outline_box, palm_size


@dataclass(eq=False)
class Marks:
    """What is known of one hand. ``box`` is in fractions of the picture and ``landmarks`` in its pixels."""

    shapes: tuple[str, ...]
    box: np.ndarray
    landmarks: np.ndarray | None = None
    right: float = np.nan


@dataclass(eq=False)
class Photo:
    """A picture with its hands. A tight one is a single hand with no surroundings, to be pasted on a background."""

    load: Callable[[], np.ndarray]
    hands: list[Marks] = field(default_factory=list)
    tight: bool = False
    rendered: ClassVar[bool] = False

    @cached_property
    def picture(self) -> np.ndarray:
        return self.load()

    @cached_property
    def boxes(self) -> np.ndarray:
        """The hands' boxes in pixels; from landmarks where there are any, so that all sets agree on a hand's extent."""
        size = self.picture.shape[1::-1] * 2
        boxes = [hand.box * size if hand.landmarks is None else outline_box(hand.landmarks) for hand in self.hands]
        return np.reshape(boxes, (-1, 4))

    @cached_property
    def silhouette(self) -> np.ndarray | None:
        """A tight crop's alpha mask: the skeleton, and what lies near it and has its colours."""
        landmarks = self.hands[0].landmarks
        # The lips behind the finger are what tells mute from one.
        if landmarks is None or self.hands[0].shapes == ("mute",):
            return None
        core, near = (_skeleton_mask(self.picture.shape[:2], landmarks, width) for width in (0.1, 0.62))
        colours = (self.picture >> 4) @ np.array([256, 16, 1])
        inside, outside = (
            cv2.blur(np.bincount(colours[part], minlength=4096).reshape(256, 16) / (part.sum() + 1), (3, 1)).ravel()
            for part in (core, ~near)
        )
        likely = cv2.blur(((inside + 1e-4) / (inside + outside + 2e-4))[colours], (3, 3)) > 0.4
        body = _skeleton_mask(core.shape, landmarks, 0.17)
        return cv2.blur((body | (near & likely)) * np.uint8(255), (3, 3))


def _skeleton_mask(shape: tuple[int, ...], landmarks: np.ndarray, width: float) -> np.ndarray:
    mask, points = np.zeros(shape, np.uint8), landmarks[:, :2].astype(np.int32)
    cv2.polylines(mask, list(points[np.array(BONES)]), False, 1, max(1, round(width * palm_size(landmarks))))
    cv2.fillConvexPoly(mask, cv2.convexHull(points[[*PALM, 2]]), 1)
    return mask > 0
