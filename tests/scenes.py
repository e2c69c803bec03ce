"""Rendered fixtures. They check behaviour, and say nothing of accuracy on real hands."""

from functools import cache

import numpy as np
from PIL import Image

from handcue.boxes import iou
from handcue.datasets.render import POSES, View, joints, project
from handcue.datasets.render.clips import facing, performance, room, with_hand
from handcue.media.saving import video_writer
from handcue.skeleton import outline_box

SIZE = (400, 300)
CENTRE = View(200, 170, 150)


def scene(*hands, size=SIZE):
    """A room with hands, each a pose or its name, and a view."""
    picture = room(*size)
    for pose, view in hands:
        picture = with_hand(picture, POSES.get(pose, pose), view)
    return picture


@cache
def photo(name="peace"):
    picture = scene((name, View(150, 170, 150)))
    picture.flags.writeable = False
    return picture


def save_photo(path, name="peace"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo(name)).save(path)
    return path


def true_landmarks(name, view):
    return project(joints(POSES[name]), facing(POSES[name], view))


def overlap(box, name, view):
    return iou(np.array([box]), outline_box(true_landmarks(name, view))[None]).item()


@cache
def _frame(pose, view):
    return scene((pose, view))


def clip(keys, rate):
    """Times and frames of a hand that goes through (time, pose name, view) keys."""
    keys = [(time, POSES.get(name, name), view) for time, name, view in keys]
    for time, pose, view in performance(keys, rate):
        held = next((key for _, key, _ in keys if np.array_equal(key.bends, pose.bends)), None)
        same = held and np.array_equal(held.thumb, pose.thumb) and np.array_equal(held.fan, pose.fan)
        yield time, _frame(held, view) if same else scene((pose, view))


def save_clip(path, frames, rate=10):
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = list(frames)
    with video_writer(path, frames[0][1].shape[1::-1], rate) as write:
        for time, picture in frames:
            write(picture, time)
    return path


def held(name="peace", seconds=1.0, rate=10):
    return [(index / rate, photo(name)) for index in range(round(seconds * rate))]


def track(recognizer, frames):
    """Every frame's result, and all events."""
    tracker = recognizer.tracker()
    results = [tracker.update(picture, time=time, color="rgb") for time, picture in frames]
    return results, [event for result in results for event in result.events] + tracker.finish()


def gestures(result):
    return [hand.gesture for hand in result.hands]


def assert_same_hands(result, clean, pixels=5):
    assert gestures(result) == gestures(clean) != []
    assert np.abs(np.subtract(result.hands[0].box, clean.hands[0].box)).max() <= pixels


def varied_photos(pose, count, seed=0, size=(200, 200), roll=0):
    """Close-ups of one pose, as several people might hold it."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        x, y = rng.normal((0.5, 0.56), 0.025) * size
        view = View(x, y, rng.uniform(0.58, 0.68) * min(size), rng.normal(0, 8), 0, roll + rng.normal(0, 7))
        yield scene((POSES.get(pose, pose).varied(rng), view), size=size)


def class_folders(root, poses, count, seed=0, **options):
    for label, pose in poses.items():
        (root / label).mkdir(parents=True, exist_ok=True)
        for index, picture in enumerate(varied_photos(pose, count, seed, **options)):
            Image.fromarray(picture).save(root / label / f"p{seed}{index:02}.png")
    return root
