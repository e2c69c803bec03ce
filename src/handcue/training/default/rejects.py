"""Boxes on no hand, for the second look to reject."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from handcue.boxes import centres, coverage
from handcue.datasets.hands import Photo
from handcue.models.file import Model
from handcue.posture.second_look import EXPECTED
from handcue.recognizer import Recognizer
from handcue.skeleton import MIDDLE_BASE, WRIST, palm_size
from handcue.training.default.batches import FalseAlarm, Sets

_SIZES = {"no-hands": (128, 224, 320, 480), "hagrid-frames": (320, 448), "finger-counts": (320,)}
_SIZES |= {"closeup-counts": (320,), "asl-letters": (320,)}
# A box that fools the second look too is listed this often.
_REPEATS = 4


def false_alarms(model: Model, sets: Sets) -> Iterator[FalseAlarm]:
    """What a first model proposes in the training photos, apart from their hands."""
    for source, sizes in _SIZES.items():
        for size in sizes:
            locate = {**model.stages["locate"], "long_side": size, "threshold": 0.03}
            pipeline = Recognizer(replace(model, stages={**model.stages, "locate": locate})).pipeline
            for photo in sets[source]:
                proposals = [p for p in pipeline.locator(photo.picture, 4) if _beside_hands(p.box, photo)]
                fooled = pipeline.examine(photo.picture, [replace(p, presence=EXPECTED) for p in proposals], [])
                for sighting in proposals + [s for s in fooled if _beside_hands(s.box, photo)] * _REPEATS:
                    # Some idle hands have no box. They hang lower than the hand that gestures.
                    doubtful = source == "hagrid-frames" and centres(sighting.box)[1] > photo.boxes[0, 3]
                    yield FalseAlarm(photo, sighting.box, ("nothing", "unknown") if doubtful else ("nothing",))


def forearms(sets: Sets) -> Iterator[FalseAlarm]:
    """The arm below each hand, which is easily taken for another."""
    for source in ("hagrid-frames", "finger-counts", "closeup-counts", "asl-letters"):
        for photo in sets[source]:
            if (landmarks := photo.hands[0].landmarks) is not None:
                centre = landmarks[WRIST, :2] + 1.2 * (landmarks[WRIST, :2] - landmarks[MIDDLE_BASE, :2])
                box = np.tile(centre, 2) + np.array([-0.75, -0.75, 0.75, 0.75]) * palm_size(landmarks)
                if ((centre > 0) & (centre < photo.picture.shape[1::-1])).all() and _beside_hands(box, photo):
                    yield FalseAlarm(photo, box, ("nothing",))


def _beside_hands(box: np.ndarray, photo: Photo) -> bool:
    return not (coverage(box[None], photo.boxes) > 0.2).any()
