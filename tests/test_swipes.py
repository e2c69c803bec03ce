"""There is no real swipe data here: these move rendered hands, and photos of real ones, along known paths."""

import cv2
import numpy as np
import pytest
from common import hagrid_val
from scenes import scene, track

from handcue import Recognizer
from handcue.datasets.render import View

SIZE = (480, 360)
HOME = (240, 190)


def moving(picture, centre, keys, rate):
    """Slide a picture so that its hand eases through (time, x, y) keys."""
    times, xs, ys = np.transpose(keys)
    for time in (np.arange(round(times[-1] * rate) + 1) / rate).tolist():
        index, share = divmod(np.interp(time, times, range(len(times))), 1)
        place = index + share * share * (3 - 2 * share)
        x, y = (np.interp(place, range(len(times)), axis) for axis in (xs, ys))
        matrix = np.array([[1, 0, x - centre[0]], [0, 1, y - centre[1]]])
        yield time, cv2.warpAffine(picture, matrix, SIZE, borderValue=(140, 150, 165))


def motions(recognizer, keys, rate=30, length=100, picture=None, centre=HOME):
    """Each motion's event, and the time of the frame that gave it."""
    picture = scene(("palm", View(*HOME, length)), size=SIZE) if picture is None else picture
    results, events = track(recognizer, moving(picture, centre, keys, rate))
    given = {event: result.time for result in results for event in result.events}
    return [(event, given.get(event)) for event in events if event.kind == "motion"]


def names(*arguments, **options):
    return [event.gesture for event, _ in motions(*arguments, **options)]


def swipe(start, end, seconds=0.4):
    return [(0, *start), (0.5, *start), (0.5 + seconds, *end), (1.1 + seconds, *end)]


@pytest.mark.parametrize("seconds", [0.2, 0.6, 1.5])
@pytest.mark.parametrize("rate", [10, 15, 30, 60])
def test_one_swipe_is_one_prompt_event(recognizer, rate, seconds):
    ((event, given),) = motions(recognizer, swipe((120, 190), (360, 190), seconds), rate)
    assert (event.gesture, event.phase, event.hands) == ("swipe_left", "end", (1,))
    assert (event.start, event.end) == pytest.approx((0.5, 0.5 + seconds), abs=0.2)
    assert given <= 0.5 + seconds + 0.3


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("swipe_right", (360, 190), (120, 170)),
        ("swipe_up", (240, 280), (250, 100)),
        ("swipe_down", (240, 100), (240, 270)),
    ],
)
def test_directions_are_the_performers(recognizer, name, start, end):
    assert names(recognizer, swipe(start, end)) == [name]


def test_options_apply_to_motions():
    keys = swipe((120, 190), (360, 190))
    assert names(Recognizer(mirrored=True), keys) == ["swipe_right"]
    assert names(Recognizer(gestures=["wave"]), keys) == []


@pytest.mark.parametrize(("length", "expected"), [(45, ["swipe_left"]), (170, [])])
def test_distance_is_measured_in_hands(recognizer, length, expected):
    assert names(recognizer, swipe((200, 190), (280, 190)), length=length) == expected


@pytest.mark.parametrize("pause", [0.01, 0.4, 1.0])
@pytest.mark.parametrize("rate", [10, 30])
def test_bringing_the_hand_back_is_not_a_swipe(recognizer, rate, pause):
    once = [(0.5, 120, 190), (0.9, 360, 190), (0.9 + pause, 360, 190), (1.5 + pause, 120, 190)]
    twice = [(0, 120, 190), *once, *((time + 1.6 + pause, x, y) for time, x, y in once), (3.6 + 2 * pause, 120, 190)]
    assert names(recognizer, twice, rate) == ["swipe_left"] * 2


@pytest.mark.parametrize("rate", [10, 60])
@pytest.mark.parametrize(
    "keys",
    [
        [(0, 240, 500), (0.3, 240, 500), (0.9, 240, 130), (1.8, 240, 130), (2.3, 240, 500), (2.8, 240, 500)],
        [(0, 240, 130), (0.5, 240, 130), (0.9, 240, 480), (1.0, 240, 480), (1.4, 240, 130), (2.0, 240, 130)],
        swipe((-90, 190), (200, 190)),
        swipe((140, 190), (340, 190), 4),
        swipe((150, 100), (320, 270)),
    ],
    ids=["raised and dropped", "dropped and raised", "entering from the side", "drifting", "diagonal"],
)
def test_other_movements_give_nothing(recognizer, keys, rate):
    assert names(recognizer, keys, rate) == []


@pytest.mark.parametrize("reach", [20, 70])
@pytest.mark.parametrize("rate", [10, 15, 30, 60])
def test_a_wave_is_one_event_after_at_most_one_swipe(recognizer, rate, reach):
    swings = [(0.5 + 0.3 * index, 240 - reach * (-1) ** index, 190) for index in range(7)]
    found = motions(recognizer, [(0, 240 - reach, 190), *swings, (3, 240 - reach, 190)], rate)
    assert [event.gesture for event, _ in found] in (["wave"], ["swipe_left", "wave"])
    assert round(found[-1][1] - 2.3, 6) <= 0.3


def test_photos_of_real_hands_moved_along_a_path(recognizer, real_data):
    found = []
    for picture, truths, example in hagrid_val(real_data("hagrid-frames")):
        if truths <= {"palm", "stop", "four"} and len(example.boxes) == 1:
            box = example.boxes[0] * (picture.shape[1::-1] * 2)
            scale = 90 / (box[3] - box[1])
            picture, centre = cv2.resize(picture, None, fx=scale, fy=scale), scale * (box[:2] + box[2:]) / 2
            found.append(names(recognizer, swipe((340, 180), (140, 180)), 15, picture=picture, centre=centre))
    assert len(found) >= 8
    assert found.count(["swipe_right"]) >= 0.9 * len(found)
