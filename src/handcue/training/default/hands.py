"""The training hands: in whole photos, as tight crops, and rendered."""

from collections import defaultdict
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from handcue.datasets.hands import Marks, Photo
from handcue.datasets.render import (
    POSES,
    SKIN_TONES,
    Look,
    View,
    any_pose,
    draw_hand,
    joints,
    near_miss,
    project,
    random_pose,
)
from handcue.media.photos import read_photo
from handcue.training.default.sources import (
    ANY_HAND,
    LANDMARK_FILE,
    hand_examples,
    hand_key,
    handless_photos,
    possible_shapes,
)

_RENDERED_HANDS = 16_000
_RENDER_SIZE = 176


class RenderedPhoto(Photo):
    """A hand from the renderer, which fills two gaps: shapes that have no name, and exact landmarks."""

    rendered = True

    def __init__(self, seed: int, anyhow: bool = False, near: bool = False) -> None:
        """``anyhow`` gives any pose from any side, which teaches landmarks but no shape; ``near``, a near miss."""
        self.seed, self.anyhow, self.near, self.tight = seed, anyhow, near, True

    @cached_property
    def _rendered(self) -> tuple[np.ndarray, Marks]:
        rng = np.random.default_rng(self.seed)
        name = str(rng.choice(list(POSES))) if rng.random() < 0.45 and not self.near else "no_gesture"
        unnamed = near_miss if self.near else random_pose
        pose = (any_pose(rng) if self.anyhow else POSES.get(name) or unnamed(rng)).varied(rng)
        skeleton = joints(pose) * rng.normal(1, [0.06, 0.04, 0.04])
        yaw = pose.yaw + rng.normal(0, 20) + (180 if name == "no_gesture" and rng.random() < 0.2 else 0)
        yaw, pitch = (rng.uniform(0, 360), rng.normal(10, 28)) if self.anyhow else (yaw, rng.normal(5, 16))
        view = View(_RENDER_SIZE / 2, _RENDER_SIZE / 2, 92, yaw, pitch, pose.roll, rng.random() < 0.5)
        look = Look(
            tone=tuple(np.array(SKIN_TONES[rng.integers(len(SKIN_TONES))]) * rng.normal(1, 0.04, 3)),
            sleeve=tuple(rng.uniform(10, 200) * rng.uniform(0.6, 1.25, 3)),
            light=(*rng.normal(0, 0.7, 2), -0.7),
            ambient=rng.uniform(0.35, 0.85),
            build=rng.uniform(0.95, 1.25),
            cuff=rng.uniform(0, 14),
        )
        layer = draw_hand(_RENDER_SIZE, _RENDER_SIZE, skeleton, view, look)
        shapes = ANY_HAND if self.anyhow else possible_shapes("hagrid", name)
        return layer, Marks(shapes, np.zeros(4), project(skeleton, view), float(not view.left))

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
            sets[source].append(Photo(example.picture, hands, tight=example.boxes is None))
    sets["no-hands"] = [Photo(partial(read_photo, path)) for path in handless_photos(data)[0]]
    sets["rendered"] = [RenderedPhoto(seed) for seed in range(_RENDERED_HANDS)]
    sets["rendered-anyhow"] = [RenderedPhoto(_RENDERED_HANDS + seed, anyhow=True) for seed in range(10_000)]
    sets["rendered-near"] = [RenderedPhoto(2 * _RENDERED_HANDS + seed, near=True) for seed in range(3000)]
    return dict(sets)
