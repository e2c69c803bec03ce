import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from scenes import CENTRE, assert_same_hands, gestures, overlap, photo, room, save_photo, scene, true_landmarks

from handcue import Recognizer, UsageError
from handcue.datasets.render import POSES, View
from handcue.datasets.render.poses import make_pose

TWO_HANDS = (("peace", View(100, 170, 140)), ("fist", View(300, 170, 140, left=True)))


@pytest.mark.parametrize("left", [False, True])
@pytest.mark.parametrize("name", POSES)
def test_each_posture_with_its_box_landmarks_and_side(recognizer, name, left):
    view = replace(CENTRE, left=left)
    (hand,) = recognizer.recognize(scene((name, view)), color="rgb").hands
    assert (hand.gesture, hand.handedness) == (name, "left" if left else "right")
    assert overlap(hand.box, name, view) > 0.75
    assert np.linalg.norm((hand.landmarks - true_landmarks(name, view))[:, :2], axis=1).mean() < 8


def test_a_room_has_no_hands(recognizer):
    assert recognizer.recognize(room(640, 480), color="rgb").hands == []


def test_another_shape_is_unknown(recognizer):
    assert gestures(recognizer.recognize(scene((make_pose("|.||", "across"), CENTRE)), color="rgb")) == ["unknown"]


@pytest.mark.parametrize("roll", range(0, 360, 45))
def test_a_hand_is_found_at_any_rotation(recognizer, roll):
    view = View(200, 150, 130, roll=roll)
    (hand,) = recognizer.recognize(scene(("peace", view)), color="rgb").hands
    assert overlap(hand.box, "peace", view) > 0.7
    assert hand.fingers == ("index", "middle")


@pytest.mark.parametrize("roll", [-90, 90])
@pytest.mark.parametrize("name", ["fist", "palm", "peace", "ok", "one"])
def test_postures_without_a_direction_are_named_sideways(recognizer, name, roll):
    assert gestures(recognizer.recognize(scene((name, View(200, 150, 140, roll=roll))), color="rgb")) == [name]


@pytest.mark.parametrize("yaw", [-90, -50, 50, 90, 180])
def test_a_fist_is_named_from_any_side(recognizer, yaw):
    assert gestures(recognizer.recognize(scene(("fist", View(200, 150, 150, yaw))), color="rgb")) == ["fist"]


@pytest.mark.parametrize(
    ("roll", "name"), [(-30, "like"), (30, "like"), (90, "unknown"), (-90, "unknown"), (180, "dislike")]
)
def test_a_thumb_is_named_by_where_it_points(recognizer, roll, name):
    # The rendered pose's knuckles lean 30 degrees farther than those of real hands.
    assert gestures(recognizer.recognize(scene(("like", View(200, 150, 140, roll=roll + 30))), color="rgb")) == [name]


@pytest.mark.parametrize(("size", "view"), [((1280, 720), View(900, 690, 52)), ((480, 480), View(230, 290, 430))])
def test_a_hand_from_four_percent_of_the_frame_to_all_of_it(recognizer, size, view):
    assert gestures(recognizer.recognize(scene(("palm", view), size=size), color="rgb")) == ["palm"]


def test_every_way_to_pass_a_picture_agrees(recognizer, tmp_path):
    clean, path = recognizer.recognize(photo(), color="rgb"), save_photo(tmp_path / "a.png")
    opaque = np.dstack([photo()[..., ::-1], np.full(photo().shape[:2], 255, np.uint8)])
    for arguments in ((path,), (str(path),), (Image.open(path),), (photo()[..., ::-1], "bgr"), (opaque, "bgr")):
        assert recognizer.recognize(*arguments).hands == clean.hands
    assert_same_hands(recognizer.recognize(photo()[..., 1]), clean)


@pytest.mark.parametrize(
    ("picture", "color", "cause"),
    [
        (np.zeros((9, 9, 3), np.uint8), None, "name its order"),
        (np.zeros((9, 9, 3), np.uint8), "hsv", "'hsv'"),
        (np.zeros((9, 9, 3)), "rgb", "float64"),
        (np.zeros((3, 90, 90), np.uint8), "rgb", r"\(3, 90, 90\)"),
        (np.zeros((0, 9, 3), np.uint8), "rgb", r"\(0, 9, 3\)"),
        (np.zeros(9, np.uint8), None, r"\(9,\)"),
        (None, "bgr", "NoneType"),
    ],
)
def test_a_bad_array_names_its_fault_and_does_no_harm(recognizer, picture, color, cause):
    tracker = recognizer.tracker()
    with pytest.raises(UsageError, match=cause):
        recognizer.recognize(picture, color)
    with pytest.raises(UsageError, match=cause):
        tracker.update(picture, 0.0, color)
    assert gestures(recognizer.recognize(photo(), "rgb")) == gestures(tracker.update(photo(), 0.0, "rgb")) == ["peace"]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2), (31, 33), (40, 40_000)])
def test_odd_sizes_give_no_hands(recognizer, shape):
    assert recognizer.recognize(np.full(shape, 90, np.uint8)).hands == []


def test_hands_come_best_first_and_are_numbered(recognizer):
    hands = recognizer.recognize(scene(*TWO_HANDS), color="rgb").hands
    assert {hand.gesture for hand in hands} == {"peace", "fist"}
    assert [hand.id for hand in hands] == [1, 2]
    assert hands[0].score >= hands[1].score


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"gestures": ["fist"]}, ["fist", "unknown"]),
        ({"gestures": ["peace"], "max_hands": 1}, ["peace"]),
        ({"threshold": 1.0}, ["unknown", "unknown"]),
    ],
)
def test_options(options, expected):
    assert gestures(Recognizer(**options).recognize(scene(*TWO_HANDS), color="rgb")) == expected


def test_mirrored_input_keeps_the_performers_side():
    assert Recognizer(mirrored=True).recognize(photo()[:, ::-1], "rgb").hands[0].handedness == "right"


@pytest.mark.parametrize(
    "options", [{"max_hands": 0}, {"threshold": 50}, {"gestures": ["thumbs_up"]}, {"threads": 0}, {"device": "tpu"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        Recognizer(**options)


def test_cuda_runs_or_is_a_clear_error():
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        assert gestures(Recognizer(device="cuda").recognize(photo(), "rgb")) == ["peace"]
    else:
        with pytest.raises(UsageError, match="onnxruntime-gpu"):
            Recognizer(device="cuda")


def test_one_recogniser_serves_many_threads(recognizer):
    pictures = [photo(name) for name in ("peace", "fist", "ok", "palm")] * 10
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda picture: recognizer.recognize(picture, "rgb"), pictures))
    assert together == [recognizer.recognize(picture, "rgb") for picture in pictures]


def test_inference_is_silent_and_needs_no_torch_or_network():
    program = """
import sys
sys.modules["torch"] = sys.modules["numba"] = None
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
import cv2, handcue
from handcue.cli.demo import DEMO_CLIP
threads = cv2.getNumThreads()
assert any(result.events for result in handcue.Recognizer().stream(DEMO_CLIP))
assert cv2.getNumThreads() == threads
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
