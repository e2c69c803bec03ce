"""The training hands: in whole photos, as tight crops, and rendered. Each is decoded once, when first drawn."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from handcue.datasets.render import POSES, SKIN_TONES, Look, View, draw_hand, joints, project, random_pose
from handcue.media.photos import read_photo
from handcue.skeleton import BONES, PALM, outline_box, palm_size
from handcue.training.default.sources import LANDMARK_FILE, hand_examples, hand_key, handless_photos, possible_shapes

_RENDERED_HANDS = 16_000
_RENDER_SIZE = 176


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

    path: Path
    hands: list[Marks] = field(default_factory=list)
    tight: bool = False

    @cached_property
    def picture(self) -> np.ndarray:
        return read_photo(self.path)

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


class RenderedPhoto(Photo):
    """A hand from the renderer, which fills two gaps: shapes that have no name, and exact landmarks."""

    def __init__(self, seed: int) -> None:
        self.seed, self.tight = seed, True

    @cached_property
    def _rendered(self) -> tuple[np.ndarray, Marks]:
        rng = np.random.default_rng(self.seed)
        name = str(rng.choice(list(POSES))) if rng.random() < 0.45 else "no_gesture"
        pose = (POSES.get(name) or random_pose(rng)).varied(rng)
        skeleton = joints(pose) * rng.normal(1, [0.06, 0.04, 0.04])
        yaw = pose.yaw + rng.normal(0, 20) + (180 if name == "no_gesture" and rng.random() < 0.2 else 0)
        view = View(_RENDER_SIZE / 2, _RENDER_SIZE / 2, 92, yaw, rng.normal(5, 16), pose.roll, rng.random() < 0.5)
        look = Look(
            tone=tuple(np.array(SKIN_TONES[rng.integers(len(SKIN_TONES))]) * rng.normal(1, 0.04, 3)),
            sleeve=tuple(rng.uniform(10, 200) * rng.uniform(0.6, 1.25, 3)),
            light=(*rng.normal(0, 0.7, 2), -0.7),
            ambient=rng.uniform(0.35, 0.85),
            build=rng.uniform(0.95, 1.25),
            cuff=rng.uniform(0, 14),
        )
        layer = draw_hand(_RENDER_SIZE, _RENDER_SIZE, skeleton, view, look)
        return layer, Marks(possible_shapes("hagrid", name), np.zeros(4), project(skeleton, view), float(not view.left))

    @cached_property
    def hands(self) -> list[Marks]:  # type: ignore[override]
        return [self._rendered[1]]

    @property
    def picture(self) -> np.ndarray:
        return cv2.cvtColor(self._rendered[0], cv2.COLOR_RGBA2RGB)

    @property
    def silhouette(self) -> np.ndarray:
        return cv2.extractChannel(self._rendered[0], 3)


def load_photos(data: Path) -> dict[str, list[Photo]]:
    """Every training picture, by the name of its set."""
    with np.load(data / LANDMARK_FILE) as file:
        labels = dict(zip(file["keys"], zip(file["landmarks"], file["right"], strict=True), strict=True))
    sets: dict[str, list[Photo]] = defaultdict(list)
    for source, example in hand_examples(data):
        boxes = np.array([[0.0, 0, 1, 1]]) if example.boxes is None else example.boxes
        hands = [
            Marks(possible_shapes(source, label), box, *labels.get(hand_key(data, example, index), ()))
            for index, (label, box) in enumerate(zip(example.labels, boxes, strict=True))
        ]
        confirmed = all(hand.landmarks is not None for hand in hands if hand.shapes != ("unknown",))
        if hands and (confirmed or not example.doubtful):
            sets[source].append(Photo(example.path, hands, tight=example.boxes is None))
    sets["no-hands"] = [Photo(path) for path in handless_photos(data)[0]]
    sets["rendered"] = [RenderedPhoto(seed) for seed in range(_RENDERED_HANDS)]
    return dict(sets)
