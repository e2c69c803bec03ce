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
from handcue.motion.episodes import Moment, main_episode
from handcue.motion.taught import REACH, describe
from handcue.motion.watcher import Recorder
from handcue.pipeline import Pipeline
from handcue.results import UNKNOWN
from handcue.stages import Sighting
from handcue.teaching.fitting import Views, fit
from handcue.teaching.keepsakes import Keepsake
from handcue.tracking.tracker import Tracker

LONGEST_CLIP_SECONDS = 30
_REST_SECONDS = 0.2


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


def learn(model: Model, keepsakes: Sequence[Keepsake]) -> Views:
    """Give the model a motion stage for these examples, in place of its own."""
    clips = [(_moments(keepsake, False), _moments(keepsake, True)) for keepsake in keepsakes]
    vectors = [_views(plain) + _views(mirrored) for plain, mirrored in clips]
    # A gesture that is a held posture has no rest to learn from.
    moving = [pair for pair in clips if max(moment.change_from(pair[0][0]) for moment in pair[0]) > 1]
    rests = [_rests(plain) + _rests(mirrored) for plain, mirrored in moving]
    labels = [keepsake.label for keepsake in keepsakes] + [UNKNOWN] * len(rests)
    views = Views(np.array(vectors + rests), np.array(labels), REACH)
    model.stages["motion"] = {"kind": "taught", "classes": views.names}
    model.arrays |= {f"motion/{name}": array for name, array in fit(views)._asdict().items()}
    return views
