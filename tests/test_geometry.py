import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import CENTRE, photo, true_landmarks

from handcue.boxes import coverage, iou, suppress
from handcue.datasets.render import POSES, View, draw_hand, joints, project
from handcue.pixels import Window, level, transform, warp
from handcue.skeleton import heading, moved, pinch, raised_fingers, upright_window

angles = st.floats(-math.pi, math.pi)


def test_overlaps_of_known_boxes():
    first, second = np.array([[0, 0, 4, 4]]), np.array([[2, 0, 6, 4], [1, 1, 3, 3], [5, 5, 6, 6]])
    assert iou(first, second)[0] == pytest.approx([1 / 3, 1 / 4, 0])
    assert coverage(first, second)[0] == pytest.approx([1 / 2, 1, 0])


@given(st.integers(0, 10**6), st.floats(0.1, 0.9))
def test_suppression_keeps_boxes_apart_and_drops_only_for_a_better_one(seed, overlap):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 50, (30, 2))
    boxes, scores = np.hstack([corners, corners + rng.uniform(5, 40, (30, 2))]), rng.random(30)
    kept = suppress(boxes, scores, overlap, limit=30)
    assert (np.triu(iou(boxes[kept], boxes[kept]), 1) <= overlap).all()
    for index in set(range(30)) - set(kept):
        assert ((iou(boxes[[index]], boxes[kept])[0] > overlap) & (scores[kept] >= scores[index])).any()


def test_an_upright_window_on_whole_pixels_is_a_slice():
    assert np.array_equal(warp(photo(), Window(148, 158, 96).matrix(), 96), photo()[110:206, 100:196])


@given(angles, st.floats(60, 280))
def test_a_spot_in_a_crop_maps_back_to_its_place(angle, side):
    picture = np.zeros((400, 400), np.uint8)
    picture[186:194, 206:214] = 255
    matrix = Window(200, 200, side, angle).matrix()
    crop = warp(picture, matrix, 96).astype(float)
    centre = (np.indices(crop.shape)[::-1] * crop).sum(axis=(1, 2)) / crop.sum() + 0.5
    assert transform(centre / 96, matrix) == pytest.approx([210, 190], abs=0.4)


def test_levelling_cancels_a_colour_cast():
    tinted = (photo() * [0.9, 0.6, 0.45]).astype(np.uint8)
    assert np.abs(level(tinted).astype(int) - level(photo())).mean() < 3


@given(st.floats(-180, 180), st.booleans())
def test_the_upright_window_holds_the_hand_pointing_up(roll, left):
    landmarks = true_landmarks("palm", View(90, 70, 100, roll=roll, left=left))
    inverse = np.linalg.inv(np.vstack([upright_window(landmarks, 1.0).matrix(), [0, 0, 1]]))[:2]
    inside = moved(landmarks, inverse)
    assert heading(inside) == pytest.approx(0, abs=1e-6)
    assert ((inside[:, :2] > 0) & (inside[:, :2] < 1)).all()


@pytest.mark.parametrize(
    ("name", "fingers"),
    [
        ("fist", ""),
        ("like", "thumb"),
        ("one", "index"),
        ("peace", "index middle"),
        ("three2", "thumb index middle"),
        ("rock", "index little"),
        ("call", "thumb little"),
        ("four", "index middle ring little"),
        ("palm", "thumb index middle ring little"),
    ],
)
@given(roll=st.floats(-180, 180), yaw=st.floats(-180, 180), length=st.floats(20, 900), left=st.booleans())
def test_raised_fingers_at_any_rotation_and_size(name, fingers, roll, yaw, length, left):
    assert raised_fingers(true_landmarks(name, View(0, 0, length, yaw, 0, roll, left))) == tuple(fingers.split())


def test_pinch_does_not_depend_on_size():
    small, large = (pinch(true_landmarks("palm", View(0, 0, length))) for length in (40, 400))
    assert small == pytest.approx(large)
    assert pinch(true_landmarks("ok", CENTRE)) < 0.3 < 1 < small


@pytest.mark.parametrize("name", POSES)
def test_rendered_joints_lie_on_the_rendered_hand(name):
    view, skeleton = View(100, 100, 110, yaw=30, pitch=15, roll=40, left=True), joints(POSES[name])
    alpha = draw_hand(200, 200, skeleton, view)[..., 3]
    x, y = project(skeleton, view)[:, :2].astype(int).T
    assert alpha[y, x].min() > 200
    assert 0.05 < (alpha > 0).mean() < 0.35
