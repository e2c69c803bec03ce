from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import CENTRE, SIZE, clip, held, photo, room, scene, track, true_landmarks

from handcue import UsageError
from handcue.datasets.render import View
from handcue.locate.detector import Detector
from handcue.tracking.debounce import Debouncer


def summary(events):
    return [(event.gesture, event.phase) for event in events]


@pytest.mark.parametrize("rate", [10, 15, 30, 60])
def test_each_held_posture_starts_once_and_ends_once(recognizer, rate):
    keys = [(0, "palm", CENTRE), (1, "palm", CENTRE), (1.15, "fist", CENTRE), (2.2, "fist", CENTRE)]
    empty = [(2.2 + index / rate, room(*SIZE)) for index in range(1, rate)]
    results, events = track(recognizer, [*clip(keys, rate), *empty])
    assert summary(events) == [("palm", "start"), ("palm", "end"), ("fist", "start"), ("fist", "end")]
    assert [(event.start, event.end) for event in events[1::2]] == [
        (0, pytest.approx(1.05, abs=0.15)),
        (pytest.approx(1.15, abs=0.15), pytest.approx(2.2)),
    ]
    assert {event.hands for event in events} == {(1,)}
    assert events[0].end is None
    assert next(result.time for result in results if result.events) == pytest.approx(0.2)


def test_a_short_dropout_keeps_the_id_and_the_event(recognizer):
    frames = [(time, room(*SIZE) if 0.9 < time < 1.1 else picture) for time, picture in held(seconds=2, rate=30)]
    results, events = track(recognizer, frames)
    assert summary(events) == [("peace", "start"), ("peace", "end")]
    assert {hand.id for result in results for hand in result.hands} == {1}


def test_two_moving_hands_keep_their_ids(recognizer):
    def frame(time):
        first = ("peace", View(90 + 60 * time, 140 + 50 * np.sin(5 * time), 110))
        return scene(first, *[("fist", View(320, 200 - 60 * time, 110, left=True))] * (time > 0.2))

    results, _ = track(recognizer, [(time, frame(time)) for time in np.arange(0, 1.2, 1 / 15).tolist()])
    assert {(hand.id, hand.gesture) for result in results for hand in result.hands} == {(1, "peace"), (2, "fist")}
    assert all(len(result.hands) == 2 for result in results if result.time > 0.6)


@pytest.mark.parametrize(("second", "x"), [("one", 238), ("fist", 238), ("palm", 252)])
def test_hands_that_touch_are_both_named_in_photos_and_in_video(recognizer, second, x):
    picture = scene(("palm", View(162, 170, 150, left=True)), (second, View(x, 170, 150)))
    results, _ = track(recognizer, [(index / 15, picture) for index in range(10)])
    for result in (recognizer.recognize(picture, "rgb"), results[-1]):
        assert [hand.gesture for hand in sorted(result.hands, key=lambda hand: hand.box)] == ["palm", second]


@pytest.mark.parametrize("roll", [0, 40, -70])
@pytest.mark.parametrize("name", ["fist", "palm", "like"])
def test_a_forearm_never_becomes_a_second_hand(recognizer, name, roll):
    picture = scene((name, View(210, 180, 100, roll=roll)))
    results, _ = track(recognizer, [(index / 10, picture) for index in range(14)])
    assert {len(result.hands) for result in results} == {1}


def test_a_hand_that_comes_back_later_is_a_new_one(recognizer):
    frames = [(time, room(*SIZE) if 0.5 < time < 1.5 else picture) for time, picture in held(seconds=2.2)]
    assert [event.hands for event in track(recognizer, frames)[1]] == [(1,), (1,), (2,), (2,)]


@pytest.mark.parametrize("rate", [15, 60])
def test_the_detector_runs_a_few_times_a_second_at_any_rate(recognizer, monkeypatch, rate):
    locate, searches = Detector.__call__, []
    monkeypatch.setattr(Detector, "__call__", lambda *arguments: searches.append(1) or locate(*arguments))
    results, _ = track(recognizer, held(seconds=2, rate=rate))
    assert all(result.hands for result in results)
    assert 3 <= len(searches) <= 8


def test_the_pointer_is_steady_at_rest_and_keeps_up_in_motion(recognizer):
    rng = np.random.default_rng(0)
    noisy = [
        (time, (picture + rng.normal(0, 4, picture.shape)).clip(0, 255).astype(np.uint8))
        for time, picture in held("one", 1.5, 30)
    ]
    smoothed = [result.hands[0].pointer for result in track(recognizer, noisy)[0]]
    raw = [recognizer.recognize(picture, "rgb").hands[0].pointer for _, picture in noisy]
    assert np.abs(np.diff(smoothed, axis=0)).mean() < np.abs(np.diff(raw, axis=0)).mean() / 2

    start, end = replace(CENTRE, x=120), replace(CENTRE, x=280)
    results, _ = track(recognizer, clip([(0, "one", start), (0.6, "one", end)], 30))
    assert results[9].hands[0].pointer == pytest.approx(true_landmarks("one", CENTRE)[8, :2], abs=12)


@pytest.mark.parametrize("time", [0.5, float("nan"), "1"])
def test_a_bad_time_is_refused(recognizer, time):
    tracker = recognizer.tracker()
    tracker.update(photo(), time=1, color="rgb")
    with pytest.raises(UsageError, match="time"):
        tracker.update(photo(), time=time, color="rgb")
    assert tracker.update(photo(), time=1, color="rgb").hands[0].id == 1


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "unknown"]), st.integers(1, 12))), st.sampled_from([5, 30, 60]))
def test_events_pair_up_and_never_overlap(runs, rate):
    debouncer, names = Debouncer(1), [name for name, length in runs for _ in range(length)]
    events = [event for index, name in enumerate(names) for event in debouncer.update(index / rate, name, 0.9)]
    events += debouncer.finish()
    assert [event.phase for event in events] == ["start", "end"] * (len(events) // 2)
    assert [(e.gesture, e.start) for e in events[::2]] == [(e.gesture, e.start) for e in events[1::2]]
    times = [time for event in events[1::2] for time in (event.start, event.end)]
    assert times == sorted(set(times))


def test_a_flicker_gives_no_event():
    debouncer = Debouncer(1)
    assert not any(debouncer.update(index / 30, "ab"[index // 4 % 2], 0.9) for index in range(60))
