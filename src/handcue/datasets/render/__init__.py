"""A jointed, shaded hand with known landmarks. Its pictures are rendered, so no accuracy is quoted from them."""

from handcue.datasets.render.poses import POSES, Pose, any_pose, joints, near_miss, random_pose
from handcue.datasets.render.shading import SKIN_TONES, Look, View, draw_hand, project

__all__ = [
    "POSES",
    "SKIN_TONES",
    "Look",
    "Pose",
    "View",
    "any_pose",
    "draw_hand",
    "joints",
    "near_miss",
    "project",
    "random_pose",
]
