"""Flesh and light for a skeleton: rounded cones go into a depth map, which is then shaded."""

from dataclasses import dataclass

import cv2
import numpy as np

SKIN_TONES = ((246, 208, 186), (228, 174, 144), (198, 140, 104), (150, 98, 68), (98, 64, 48))
# Centimetres of flesh around each joint.
_RADII = np.array([1.9, 1.75, 1.35, 1.08, 0.9, *np.outer([1, 1.02, 0.96, 0.87], [1.22, 1.0, 0.87, 0.76]).ravel()])
_DIGIT_BONES = [(joint, joint + 1) for joint in range(1, 20) if joint % 4]
_PALM_CENTRE = np.array([0.0, 7.0, 0.0])
_SKIN, _NAIL, _SLEEVE = 0, 1, 2
_FAR = 1e4


@dataclass(frozen=True)
class View:
    """Where a hand is and how it is turned.

    Attributes:
        x: The palm's centre, in pixels from the left.
        y: The palm's centre, in pixels from the top.
        length: Pixels from the wrist to the tip of a straight middle finger.
        yaw: Degrees about the fingers' axis; at 180 the back of the hand faces the camera.
        pitch: Degrees that the fingers tip towards the camera.
        roll: Degrees that a right hand leans anticlockwise, and a left hand clockwise.
        left: Whether it is a left hand.
    """

    x: float
    y: float
    length: float
    yaw: float = 0
    pitch: float = 0
    roll: float = 0
    left: bool = False

    @property
    def pixels_per_cm(self) -> float:
        return self.length / 18.2


@dataclass(frozen=True)
class Look:
    """Colours (RGB), light and build. ``light`` points at the lamp; ``cuff`` is centimetres of bare forearm."""

    tone: tuple[float, ...] = SKIN_TONES[1]
    sleeve: tuple[float, ...] = (52, 74, 110)
    light: tuple[float, ...] = (-0.4, -0.5, -0.8)
    ambient: float = 0.5
    build: float = 1.0
    cuff: float = 5.0


def project(points: np.ndarray, view: View) -> np.ndarray:
    """Take ``(N, 3)`` points of the skeleton to pixels, with depth measured from the first."""
    turn = np.eye(3)
    for axis, degrees in ((1, view.yaw), (0, view.pitch), (2, view.roll)):
        turn = cv2.Rodrigues(np.eye(3)[axis] * np.radians(degrees))[0] @ turn
    seen = (points - _PALM_CENTRE) @ turn.T * view.pixels_per_cm * [-1 if view.left else 1, -1, -1]
    return seen + np.array([view.x, view.y, -seen[0, 2]])


def _cones(joints: np.ndarray, look: Look) -> list[tuple[np.ndarray, np.ndarray, float, float, int]]:
    radii = _RADII * look.build
    cones = [(joints[a], joints[b], radii[a], radii[b], _SKIN) for a, b in _DIGIT_BONES]
    for share in np.linspace(0, 1, 7):
        knuckle = np.array([np.interp(3 * share, range(4), axis) for axis in joints[5::4].T])
        cones.append((np.array([1.3 - 3.2 * share, 1.8, 0.1]), knuckle, 1.75, 1.25 * look.build, _SKIN))
    cones.append((joints[2], (joints[1] + joints[5]) / 2, 1.1, 1.2, _SKIN))
    cones.append((joints[2], (joints[1] + 3 * joints[5]) / 4, 0.8, 0.8, _SKIN))
    for side in (-1.0, 0.0, 1.0):
        cones.append((np.array([side, 0.8, 0]), np.array([1.6 * side, -26, -3]), 1.85, 2.8, _SKIN))
        cones.append((np.array([side, -3 - look.cuff, -0.8]), np.array([2 * side, -40, -4]), 2.9, 3.6, _SLEEVE))
    for tip in range(4, 21, 4):
        bone = joints[tip] - joints[tip - 1]
        back = np.cross(bone, [1, 0, 0] if tip > 4 else [0.4, 0, 0.9])
        nail = joints[tip] + back * (radii[tip] - 0.46) / (np.linalg.norm(back) + 1e-6)
        cones.append((nail - 0.25 * bone, nail, 0.56, 0.56, _NAIL))
    return cones


def _depth_map(shape: tuple[int, ...], joints: np.ndarray, view: View, look: Look) -> tuple[np.ndarray, np.ndarray]:
    depth, material = np.full(shape, _FAR, np.float32), np.zeros(shape, np.uint8)
    cones = _cones(joints, look)
    ends = project(np.array([end for cone in cones for end in cone[:2]]), view).reshape(-1, 2, 3).tolist()
    rows, columns = (np.arange(side, dtype=np.float32) + 0.5 for side in shape)
    for ((x0, y0, z0), (x1, y1, z1)), (*_, first, last, kind) in zip(ends, cones, strict=True):
        r0, r1 = float(first * view.pixels_per_cm), float(last * view.pixels_per_cm)
        reach = max(r0, r1) + 1
        area = tuple(
            slice(max(int(min(a, b) - reach), 0), max(int(max(a, b) + reach), 0)) for a, b in ((y0, y1), (x0, x1))
        )
        y, x, dx, dy = rows[area[0], None] - y0, columns[area[1]] - x0, x1 - x0, y1 - y0
        along = ((x * dx + y * dy) / (dx * dx + dy * dy + 1e-3)).clip(0, 1)
        # A cone that points at the camera shows its nearer end too.
        for t in (along, float(z1 < z0)):
            bulge = (r0 + t * (r1 - r0)) ** 2 - (x - t * dx) ** 2 - (y - t * dy) ** 2
            surface = z0 + t * (z1 - z0) - np.sqrt(np.maximum(bulge, 0))
            nearer = (bulge > 0) & (surface < depth[area])
            np.copyto(depth[area], surface, where=nearer)
            material[area][nearer] = kind
    return depth, material


def draw_hand(height: int, width: int, joints: np.ndarray, view: View, look: Look = Look()) -> np.ndarray:
    """Render a hand and its forearm as a ``(height, width, 4)`` RGBA picture. ``project`` gives its landmarks."""
    depth, material = _depth_map((height, width), joints, view, look)
    solid = (depth < _FAR).astype(np.float32)
    centimetre = view.pixels_per_cm

    def smoothed(radius: float) -> np.ndarray:
        weight, total = (cv2.GaussianBlur(layer, (0, 0), radius * centimetre) for layer in (solid, depth * solid))
        return total / (weight + 1e-4)

    slope_y, slope_x = np.gradient(smoothed(0.16))
    lamp = (np.array(look.light) / np.linalg.norm(look.light)).tolist()
    facing = (slope_x * lamp[0] + slope_y * lamp[1] - lamp[2]) / np.sqrt(slope_x**2 + slope_y**2 + 1)
    facing = facing.clip(0, 1)
    hollow = ((depth * solid - smoothed(0.6)) / centimetre).clip(0, 1.2)
    brightness = (look.ambient + (1 - look.ambient) * facing) * (1 - 0.42 * hollow)
    tone = np.array(look.tone)
    colours = np.array([tone, 0.65 * tone + [88, 70, 68], look.sleeve], np.float32)[material]
    # Light that scatters under skin keeps its shadows red.
    shade = np.dstack([brightness**0.85, brightness**1.1, brightness**1.15])
    lit = colours * shade + (16 * facing**14)[..., None]
    alpha = cv2.GaussianBlur(solid, (0, 0), 0.6) * solid * 255
    return np.dstack([lit, alpha]).clip(0, 255).astype(np.uint8)
