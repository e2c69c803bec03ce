"""Motions taught from rendered clips."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scenes import class_folders, clip, gestures, photo, room, save_clip, track

from handcue import Recognizer, UsageError, teach
from handcue.datasets.render import View
from handcue.media.transcript import read_phrases
from handcue.motion.episodes import EpisodeCutter, Moment

SIZE = (400, 300)


def performance(name, x=200, length=120, pace=1.0):
    """Keys for a gesture that starts and ends as a still fist."""
    home = View(x, 180, length)
    middles = {
        "flash": [("palm", home), ("palm", home)],
        "snip": [("peace", home), ("peace", home)],
        "lift": [("fist", replace(home, y=180 - 0.7 * length))] * 2,
        "other": [("call", home), ("call", home)],
    }
    steps = [("fist", home), ("fist", home), *middles[name], ("fist", home), ("fist", home)]
    return [(time * pace, *step) for time, step in zip((0, 0.4, 0.7, 1.1, 1.4, 2.0), steps, strict=True)]


def clip_folders(root, names):
    for name in names:
        for index, (x, length, pace) in enumerate([(180, 110, 0.9), (200, 130, 1.0), (230, 120, 1.2)]):
            save_clip(root / name / f"{index}.mp4", clip(performance(name, x, length, pace), 10))
    return root


def motions(events):
    return [event for event in events if event.kind == "motion"]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    return teach(clip_folders(tmp_path_factory.mktemp("clips"), ["flash", "snip", "lift"]))


@pytest.mark.parametrize("rate", [10, 30])
def test_an_untrimmed_stream_gives_one_event_for_each_gesture(lesson, rate):
    order, keys = ["snip", "other", "lift", "flash", "flash"], []
    for index, name in enumerate(order):
        keys += [(time + 2 + 3 * index, pose, view) for time, pose, view in performance(name, 210, 100, 1.1)]
    results, events = track(Recognizer(lesson.model), clip([(0, *keys[0][1:]), *keys], rate))
    assert [event.gesture for event in motions(events)] == ["snip", "lift", "flash", "flash"]
    first = motions(events)[0]
    assert (first.start, first.hands) == (pytest.approx(2.45, abs=0.2), (1,))
    assert 2 + 0.7 * 1.1 < first.end < 2 + 1.4 * 1.1 + 0.2
    assert next(result.time for result in results if motions(result.events)) <= 2 + 1.4 * 1.1 + 0.3


def test_a_gesture_that_ends_held_is_given_at_once_and_only_once(lesson):
    home = View(210, 180, 100)
    keys = [(0, "fist", home), (2, "fist", home), (2.3, "peace", home), (5, "peace", home), (5.3, "fist", home)]
    results, events = track(Recognizer(lesson.model), clip([*keys, (7, "fist", home)], 15))
    assert [event.gesture for event in motions(events)] == ["snip"]
    assert next(result.time for result in results if motions(result.events)) < 3


@pytest.mark.parametrize("rate", [10, 30])
def test_circles_are_told_by_their_direction(tmp_path, rate):
    def circle(way, length, seconds):
        angles = [0, *np.linspace(0, way * 4 * np.pi, 25), way * 4 * np.pi]
        times = [0, *np.linspace(0.5, 0.5 + seconds, 25), 1 + seconds]
        views = [View(200 + 0.3 * length * np.sin(a), 170 - 0.3 * length * np.cos(a), length) for a in angles]
        return [(time, "one", view) for time, view in zip(times, views, strict=True)]

    for name, way in (("clockwise", 1), ("against", -1)):
        for index, style in enumerate([(110, 1.8), (130, 2.0), (120, 2.4)]):
            save_clip(tmp_path / name / f"{index}.mp4", clip(circle(way, *style), 10))
    recognizer = Recognizer(teach(tmp_path).model)
    for name, way in (("clockwise", 1), ("against", -1)):
        assert [event.gesture for event in motions(track(recognizer, clip(circle(way, 100, 2.2), rate))[1])] == [name]


def test_rest_and_an_empty_room_are_silent(lesson):
    rng = np.random.default_rng(0)
    pictures = [photo("fist")] * 50 + [room(*SIZE)] * 10 + [photo("fist")] * 30
    frames = [(i / 10, (p + rng.normal(0, 3, p.shape)).clip(0, 255).astype(np.uint8)) for i, p in enumerate(pictures)]
    assert motions(track(Recognizer(lesson.model), frames)[1]) == []


def test_a_cut_in_the_video_is_no_gesture(lesson):
    pictures = [photo("fist")] * 60 + [photo("peace")] * 200
    assert motions(track(Recognizer(lesson.model), [(i / 30, p) for i, p in enumerate(pictures)])[1]) == []


def test_a_short_clip_of_rest_or_of_another_gesture_is_silent(lesson):
    for frames in ([(index / 10, photo("fist")) for index in range(20)], clip(performance("other"), 15)):
        assert motions(track(Recognizer(lesson.model), frames)[1]) == []


@pytest.mark.parametrize("rate", [15, 30])
def test_an_episode_ends_although_the_readings_of_a_still_hand_jump_about(rate):
    rng, cutter = np.random.default_rng(0), EpisodeCutter(lambda episode: False)
    ends = []
    for time in np.arange(0, 6, 1 / rate):
        # Neighbouring readings are 0.4 apart, as a real hand's are under a webcam's noise.
        shape = rng.normal(0.15 * (3 < time < 4), 0.028, 100)
        if episode := cutter.add(time, Moment(time, shape, np.zeros(6), 1.0, (1,))):
            ends.append((time, episode.came_back))
    assert [time for time, came_back in ends if came_back] == [pytest.approx(4.15, abs=0.15)]


def test_postures_and_motions_are_added_to_each_other(lesson, tmp_path):
    class_folders(clip_folders(tmp_path / "more", ["other"]), {"victory": "peace"}, 5)
    later = teach(tmp_path / "more", tmp_path / "m", lesson.model)
    assert later.counts == {"victory": 5, "flash": 3, "lift": 3, "other": 3, "snip": 3}
    assert later.scores.accuracy == 1
    recognizer = Recognizer(tmp_path / "m")
    assert gestures(recognizer.recognize(photo(), "rgb")) == ["victory"]
    for name in ("other", "lift"):
        assert [event.gesture for event in motions(track(recognizer, clip(performance(name), 15))[1])] == [name]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nPaix, <\u200bb> et --\u200b> là\n\n"),
        ("a.vtt", "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\nPaix, &lt;b&gt; et --&gt; là\n\n"),
    ],
)
def test_phrases_reach_the_transcript_and_subtitles_as_text(cli, name, expected):
    save_clip(Path("a.mp4"), [(index / 10, photo("peace" if index < 7 else "fist")) for index in range(14)])
    Path("say.csv").write_text('\ufeffgesture,phrase\r\n\r\npeace,"Paix, <b>\net --> là"\r\n', "utf-8")
    run = cli("recognize", "a.mp4", "--phrases", "say.csv", "--transcript", "--save", name)
    assert (run.status, run.out) == (0, "0:00.0  Paix, <b> et --> là\n")
    assert Path(name).read_text("utf-8") == expected


def test_a_phrase_for_a_gesture_that_the_model_lacks_is_refused(cli):
    Path("say.csv").write_text("peace,hi\npiece,hello\n")
    run = cli("recognize", "a.mp4", "--phrases", "say.csv", "--transcript")
    assert (run.status, "say.csv:2: the model has no gesture 'piece'" in run.err) == (2, True)


@pytest.mark.parametrize(
    "text",
    [
        'peace,"Hi, you"\nok, Très bien ,\n',
        "Gesture;Phrase\r\npeace;Hi, you\r\n;\r\nok;Très bien\r\n",
        "peace\tHi, you\nok\tTrès bien",
        'note,phrase,gesture\nx,"Hi, you",peace\n,Très bien,ok\n',
    ],
)
def test_phrases_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "say.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_phrases(tmp_path / "say.csv") == {"peace": "Hi, you", "ok": "Très bien"}


def test_an_unquoted_comma_does_not_cut_a_phrase_short(tmp_path):
    (tmp_path / "say.csv").write_text("peace,Hi, you\n")
    with pytest.raises(UsageError, match=r"say\.csv:1: .*quoted"):
        read_phrases(tmp_path / "say.csv")
