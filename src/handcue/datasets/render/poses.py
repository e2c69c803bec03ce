"""A right hand's skeleton, in centimetres: x towards the thumb, y along the fingers, z out of the palm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

_KNUCKLES = np.array([[2.4, 8.8, 0], [0.3, 9.1, -0.2], [-1.6, 8.6, 0], [-3.3, 7.7, 0.3]])
_FINGER_BONES = np.array([[4.0, 2.3, 1.9], [4.4, 2.7, 2.0], [4.1, 2.5, 2.0], [3.2, 1.9, 1.8]])
_THUMB_ROOT = np.array([2.2, 1.9, 0.7])
_THUMB_BONES = (3.9, 3.1, 2.6)
_THUMB_TIPS = {
    "out": (10.2, 6.2, 1.2),
    "up": (11.2, 5.0, 1.8),
    "beside": (4.9, 10.6, 1.2),
    "across": (-0.3, 7.0, 4.2),
    "tucked": (-1.2, 6.2, 2.0),
    "facing": (2.6, 7.0, 8.5),
}
# Degrees of bend at a finger's three joints, in the states that postures are made of.
_BENDS = {"|": (0, 3, 2), ".": (78, 100, 52), "o": (42, 62, 34), "c": (22, 38, 22), "?": (5, 85, 60), "-": (70, 8, 4)}
_TOGETHER, _APART, _VEE, _WIDE = (-2, 0, 3, 6), (11, 1, -9, -22), (14, -12, 0, 4), (15, 0, -14, -10)


@dataclass(frozen=True, eq=False)
class Pose:
    """Joint angles and the place of the thumb.

    Attributes:
        bends: ``(4, 3)`` degrees, index finger to little finger, knuckle first.
        fan: ``(4,)`` degrees that each finger leans towards the thumb.
        thumb: ``(3,)`` where the thumb's tip reaches for.
        yaw: Degrees that the palm is turned away from the camera when this is shown.
        roll: Degrees that the hand leans, away from the thumb, when this is shown.
    """

    bends: np.ndarray
    fan: np.ndarray
    thumb: np.ndarray
    yaw: float = 0
    roll: float = 0

    def towards(self, other: Pose, share: float) -> Pose:
        """The pose part of the way to another."""
        mixed = {name: value + share * (getattr(other, name) - value) for name, value in vars(self).items()}
        return Pose(**mixed)

    def varied(self, rng: np.random.Generator) -> Pose:
        """The same posture, as another person might hold it."""
        bends = self.bends + rng.normal(0, 5, (4, 3)) + rng.normal(0, 3)
        fan = self.fan * rng.uniform(0.8, 1.35) + rng.normal(0, 1.5, 4)
        return replace(self, bends=bends, fan=fan, thumb=self.thumb + rng.normal(0, 0.4, 3))


def _finger_joints(bends: np.ndarray, fan: np.ndarray) -> np.ndarray:
    pitch, lean = np.radians(bends.cumsum(axis=1)), np.radians(fan)[:, None]
    steps = np.stack([np.sin(lean) * np.cos(pitch), np.cos(lean) * np.cos(pitch), np.sin(pitch)], axis=-1)
    return np.concatenate([_KNUCKLES[:, None], steps * _FINGER_BONES[..., None]], axis=1).cumsum(axis=1)


def _thumb_joints(target: np.ndarray) -> np.ndarray:
    """Reach for the target by pulling the chain back and forth (FABRIK), starting from a thumb's natural bow."""
    chain = np.linspace(_THUMB_ROOT, target, 4)
    chain[1:3] += [[1.6, 0, 0.3], [1.2, 0.3, 0.5]]
    for _ in range(3):
        chain[3] = target
        for moved, fixed in ((2, 3), (1, 2), (1, 0), (2, 1), (3, 2)):
            bone = chain[moved] - chain[fixed]
            chain[moved] = chain[fixed] + bone * _THUMB_BONES[min(moved, fixed)] / np.linalg.norm(bone)
    return chain


def joints(pose: Pose) -> np.ndarray:
    """The ``(21, 3)`` joints of a pose, in the order of landmarks."""
    return np.vstack([np.zeros(3), _thumb_joints(pose.thumb), *_finger_joints(pose.bends, pose.fan)])


def make_pose(fingers: str, thumb: str, fan: tuple[int, ...] = _APART, yaw: float = 0, roll: float = 0) -> Pose:
    """Build a pose from one mark a finger and a place for the thumb.

    The marks are ``|`` straight, ``.`` folded, ``o`` ringed, ``c`` curved, ``?`` hooked and ``-`` bent at the knuckle.
    The thumb's place "ring" closes on the first ringed finger.
    """
    bends, leans = np.array([_BENDS[mark] for mark in fingers], float), np.array(fan, float)
    if thumb == "ring":
        tip = _finger_joints(bends, leans)[fingers.index("o"), 3] + [0.5, -1.0, 0]
    else:
        tip = np.array(_THUMB_TIPS[thumb])
    return Pose(bends, leans, tip, yaw, roll)


POSES = {
    "call": make_pose("...|", "up", (0, 0, 0, -28), roll=60),
    "dislike": make_pose("....", "up", _TOGETHER, yaw=160, roll=85),
    "fist": make_pose("....", "across", _TOGETHER),
    "four": make_pose("||||", "tucked"),
    "like": make_pose("....", "up", _TOGETHER, yaw=-25, roll=70),
    "ok": make_pose("o|||", "ring", (12, 2, -10, -24), yaw=30),
    "one": make_pose("|...", "across", _TOGETHER),
    "palm": make_pose("||||", "out"),
    "peace": make_pose("||..", "across", _VEE),
    "peace_inverted": make_pose("||..", "across", _VEE, yaw=180),
    "rock": make_pose("|..|", "across", (6, 0, 0, -12)),
    "stop": make_pose("||||", "beside", _TOGETHER),
    "stop_inverted": make_pose("||||", "beside", _TOGETHER, yaw=180),
    "three": make_pose("|||.", "tucked", _WIDE),
    "three2": make_pose("||..", "out", _VEE),
    "two_up": make_pose("||..", "across", _TOGETHER),
    "two_up_inverted": make_pose("||..", "across", _TOGETHER, yaw=180),
}


def _pick[Option](rng: np.random.Generator, options: Sequence[Option], chances: list[float] | None = None) -> Option:
    return options[int(rng.choice(len(options), p=chances))]


def any_pose(rng: np.random.Generator) -> Pose:
    """A pose part of the way between two made of random fingers. It may or may not have a name."""

    def loose() -> Pose:
        marks = [_pick(rng, "||..oc?-") for _ in range(4)] if rng.random() < 0.6 else [_pick(rng, "|.oc-")] * 4
        return make_pose("".join(marks), _pick(rng, list(_THUMB_TIPS)), _pick(rng, [_APART, _TOGETHER, _VEE]))

    return loose().towards(loose(), rng.uniform(0, 0.4))


def near_miss(rng: np.random.Generator) -> Pose:
    """An open hand whose middle or ring finger bends to the thumb. It is easily taken for four or ok."""
    finger, fan = _pick(rng, ["|o||", "||o|"]), _pick(rng, [_APART, _WIDE])
    pose = make_pose(finger, "ring", fan)
    return pose.towards(make_pose(finger.replace("o", _pick(rng, "-.?")), "tucked", fan), rng.uniform(0, 0.7))


def random_pose(rng: np.random.Generator) -> Pose:
    """A pose that is none of the built-in postures."""
    kind = _pick(rng, ["fingers", "ring", "round", "bent", "thumb"], [0.3, 0.2, 0.2, 0.15, 0.15])
    if kind == "fingers":
        fingers = _pick(rng, ["...|", ".|..", "||.|", "|.||", "||.|", "|.||", ".||.", "..||", "|.|.", ".|.|", "??.."])
        return make_pose(fingers, _pick(rng, ["across", "tucked"]))
    if kind == "ring":
        return make_pose(_pick(rng, ["|o||", "||o|"]), "ring")
    if kind == "round":
        # From the front these would pass for a fist.
        fingers, thumb = _pick(rng, [("oooo", "ring"), ("oooo", "ring"), ("o...", "ring"), ("cccc", "facing")])
        return make_pose(fingers, thumb, _TOGETHER, yaw=_pick(rng, [-75, -60, 70]))
    if kind == "bent":
        return make_pose(_pick(rng, ["cccc", "????", "----", "-..."]), "facing", yaw=_pick(rng, [-60, -30, 40]))
    return make_pose(_pick(rng, ["|...", "|...", "|..|", ".|..", "|.||", "||.|"]), "out")
