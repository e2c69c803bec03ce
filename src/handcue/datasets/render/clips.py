"""Rendered scenes and clips, for the demo and for tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from handcue.datasets.augment import blend
from handcue.datasets.render.poses import Pose, joints
from handcue.datasets.render.shading import Look, View, draw_hand


def room(width: int, height: int) -> np.ndarray:
    """A soft wall with a window and a shelf."""
    corners = np.array([[[176, 190, 204], [150, 164, 184]], [[128, 138, 156], [104, 114, 136]]], np.uint8)
    wall = cv2.resize(corners, (width, height), interpolation=cv2.INTER_CUBIC)
    for box, colour in (
        ((0.05, 0.08, 0.27, 0.5), (226, 234, 240)),
        ((0.7, 0.3, 0.98, 0.33), (110, 92, 80)),
        ((0.76, 0.16, 0.8, 0.3), (70, 110, 100)),
        ((0.81, 0.19, 0.86, 0.3), (150, 84, 76)),
    ):
        x1, y1, x2, y2 = np.multiply(box, [width, height] * 2).astype(int).tolist()
        cv2.rectangle(wall, (x1, y1), (x2, y2), colour, cv2.FILLED)
    return cv2.GaussianBlur(wall, (0, 0), width / 250)


def facing(pose: Pose, view: View) -> View:
    """The view, further turned as the pose is usually shown."""
    return replace(view, yaw=view.yaw + pose.yaw, roll=view.roll + pose.roll)


def with_hand(background: np.ndarray, pose: Pose, view: View, look: Look = Look(build=1.08)) -> np.ndarray:  # noqa: B008
    height, width = background.shape[:2]
    layer = draw_hand(height, width, joints(pose), facing(pose, view), look)
    return blend(background, np.ascontiguousarray(layer[..., :3]), layer[..., 3])


def performance(keys: Sequence[tuple[float, Pose, View]], rate: float) -> Iterator[tuple[float, Pose, View]]:
    """The time, pose and view of each frame of a hand that eases from key to key."""
    times = [time for time, _, _ in keys]
    for time in (np.arange(round(times[-1] * rate) + 1) / rate).tolist():
        index = min(int(np.searchsorted(times, time, "right")), len(keys) - 1)
        (start, pose, view), (end, next_pose, next_view) = keys[index - 1 : index + 1]
        share = min((time - start) / (end - start), 1)
        share *= share * (3 - 2 * share)
        numbers = {name: value for name, value in vars(view).items() if name != "left"}
        moved = {name: value + share * (getattr(next_view, name) - value) for name, value in numbers.items()}
        yield time, pose.towards(next_pose, share), replace(view, **moved)
