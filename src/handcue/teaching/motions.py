"""Teaching motions from clips."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from handcue.datasets.example import Example
from handcue.errors import MediaError
from handcue.media.frame import Frame
from handcue.media.sources import open_source
from handcue.models.file import Model
from handcue.motion.episodes import Episode, Moment, main_episode
from handcue.motion.taught import RATE, REACH, SHAPES, TURNS, TaughtMotions, describe
from handcue.motion.watcher import Recorder
from handcue.pipeline import Pipeline
from handcue.posture.features import between_joints
from handcue.results import UNKNOWN
from handcue.stages import Sighting
from handcue.teaching.fitting import Views, fit
from handcue.teaching.keepsakes import Keepsake
from handcue.tracking.tracker import Tracker

LONGEST_CLIP_SECONDS = 30
_REST_SECONDS = 0.2
_VIEWS = 4
# A class of its own, since it is unlike rest. No folder can have this name.
_BETWEEN = "/"


def _row(mirrored: bool, time: float, hands: Mapping[int, Sighting], frame: Frame) -> np.ndarray | None:
    """A moment as it is stored: mirrored, time, hands, palm, places, shape."""
    if moment := Moment.of(time, hands):
        return np.hstack([mirrored, time, len(moment.hands), moment.palm, moment.places, moment.shape])
    return None


def _moments(keepsake: Keepsake, mirrored: bool) -> list[Moment]:
    rows = keepsake.content[keepsake.content[:, 0] == mirrored].astype(np.float32)
    return [Moment(float(row[1]), row[10:], row[4:10], float(row[3]), tuple(range(int(row[2])))) for row in rows]


def record(pipeline: Pipeline, example: Example) -> list[Keepsake]:
    """Follow the hands through a clip, and through its mirror image. Gives nothing if there are hardly any."""
    recorders = [Recorder(partial(_row, mirrored)) for mirrored in (False, True)]
    plain, flipped = (Tracker(replace(pipeline, motion=recorder)) for recorder in recorders)
    for frame in open_source(example.path).frames:
        if frame.time > LONGEST_CLIP_SECONDS:
            raise MediaError(f"{example.path}: past the limit of {LONGEST_CLIP_SECONDS} seconds for one example")
        plain.step(frame)
        flipped.step(frame._replace(pixels=cv2.flip(frame.pixels, 1)))
    if min(len(recorder.taken) for recorder in recorders) < 3:
        return []
    return [Keepsake(example.labels[0], example.digest, np.array(recorders[0].taken + recorders[1].taken, np.float16))]


def _views(moments: Sequence[Moment]) -> list[np.ndarray]:
    """The whole clip, the part that a stream would cut out, and the clip with either end trimmed."""
    main, trim = main_episode(moments), len(moments) // 8
    return [describe(part) for part in (moments, main.moments, moments[trim:], moments[: len(moments) - trim])]


def _rests(moments: Sequence[Moment]) -> list[np.ndarray]:
    """A clip's first and last moments held still, and the way between two of them: what happens between gestures."""
    first, last = moments[0], moments[-1]
    ends = ([end._replace(time=0), end._replace(time=1.5)] for end in (first, last))
    edges = ([m for m in moments if abs(m.time - end.time) < _REST_SECONDS] for end in (first, last))
    return [describe(part) for part in (*ends, *edges)]


def _between(last: Moment, first: Moment, rng: np.random.Generator) -> np.ndarray:
    """The hands going from the end of one gesture to the start of another, and waiting there."""
    places = (last.places - np.tile(last.places[:2], 3)) * first.palm / last.palm
    places += np.tile(rng.normal(first.places[:2], 0.6 * first.palm), 3)
    last = last._replace(places=places, palm=first.palm * rng.lognormal(0, 0.15))
    shares = [0, *np.linspace(0, 1, rng.integers(2, 7)).tolist(), *[1] * rng.choice([3, 23])]
    return describe([last.towards(first, share)._replace(time=index / RATE) for index, share in enumerate(shares)])


def _openings(stage: TaughtMotions, clips: Sequence[tuple[str, Sequence[Moment]]]) -> list[str]:
    """The gestures that the clips of another are taken for at a pause."""
    mistaken = set[str]()

    def note(label: str, episode: Episode) -> bool:
        mistaken.update({stage.at_pause(episode)} - {label, UNKNOWN})
        return False

    for label, moments in clips:
        main_episode(moments, partial(note, label))
    return sorted(mistaken)


def _slack(length: int, shape_length: int) -> np.ndarray:
    """Distances between joints differ with a person's build, and with the landmarks' errors."""
    slack = np.ones(length)
    slack[: SHAPES * shape_length].reshape(SHAPES, -1)[:, between_joints(shape_length)] = 5
    return slack


def learn(model: Model, keepsakes: Sequence[Keepsake]) -> Views:
    """Give the model a motion stage for these examples, in place of its own."""
    clips = [(_moments(keepsake, False), _moments(keepsake, True)) for keepsake in keepsakes]
    labels, rng = [keepsake.label for keepsake in keepsakes], np.random.default_rng(0)
    vectors = np.array([_views(plain) + _views(mirrored) for plain, mirrored in clips])
    # Clockwise is clockwise with either hand.
    vectors[:, _VIEWS:, -TURNS:] = vectors[:, :_VIEWS, -TURNS:]
    # A gesture that is a held posture has no rest to learn from.
    moving = [pair for pair in clips if max(moment.change_from(pair[0][0]) for moment in pair[0]) > 1]
    rests = [_rests(plain) + _rests(mirrored) for plain, mirrored in moving]
    ways = [
        [_between(clips[rng.integers(len(clips))][side][-1], pair[side][0], rng) for side in sorted((0, 1) * _VIEWS)]
        for pair in moving
    ]
    classes = np.array(labels + [UNKNOWN] * len(rests) + [_BETWEEN] * len(ways))
    slack = _slack(vectors.shape[2], len(clips[0][0][0].shape))
    views = Views(np.array([*vectors, *rests, *ways]), classes, REACH, (UNKNOWN, _BETWEEN), slack, temperature=1)
    names, memory = [UNKNOWN if name == _BETWEEN else name for name in views.names], fit(views)._asdict()
    openings = _openings(
        TaughtMotions(names, (), **memory), [(k, pair[0]) for k, pair in zip(labels, clips, strict=True)]
    )
    model.stages["motion"] = {"kind": "taught", "classes": names, "openings": openings}
    model.arrays |= {f"motion/{name}": array for name, array in memory.items()}
    return views
