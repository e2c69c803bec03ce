"""Teaching postures from photos."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcue.boxes import long_sides
from handcue.datasets.example import Example
from handcue.media.photos import open_photo
from handcue.models.file import Model
from handcue.pipeline import Pipeline
from handcue.pixels import Window, warp
from handcue.posture.features import features
from handcue.posture.second_look import SecondLook
from handcue.posture.taught import REACH
from handcue.results import UNKNOWN
from handcue.skeleton import heading, moved, upright_window
from handcue.stages import Sighting
from handcue.teaching.fitting import Views, fit
from handcue.teaching.keepsakes import Keepsake

_SIZE, _MARGIN = 128, 1.7
_VIEWS = 6


class Candidate(NamedTuple):
    """One of a photo's hands. ``prominence`` is greatest for the large, sure and raised one."""

    keepsake: Keepsake
    vector: np.ndarray
    prominence: float


def candidates(pipeline: Pipeline, example: Example) -> list[Candidate]:
    picture = open_photo(example.path, str(example.path)).pixels
    # An example surely shows a hand, so a close-up that the locator misses gets a look as a whole.
    whole = Sighting(np.array([0.1, 0.1, 0.9, 0.9]) * (picture.shape[1::-1] * 2), 0.9)
    found = []
    for hand in pipeline.search(picture) or pipeline.examine(picture, [whole], []):
        assert hand.landmarks is not None
        assert hand.embedding is not None
        window = upright_window(hand.landmarks, _MARGIN)
        keepsake = Keepsake(example.labels[0], example.digest, warp(picture, window.matrix(), _SIZE), window.angle)
        prominence = hand.presence**2 * long_sides(hand.box) * (1.5 + math.cos(heading(hand.landmarks)))
        found.append(Candidate(keepsake, features(hand.embedding, hand.landmarks), prominence))
    return found


def shown_hands(photos: Sequence[Sequence[Candidate]]) -> list[Keepsake]:
    """In each photo of one class, the hand that shows it: prominent, and like the prominent hands of the others."""
    usual = np.median([max(hands, key=lambda hand: hand.prominence).vector for hands in photos], axis=0)
    return [
        min(hands, key=lambda hand: np.linalg.norm(hand.vector - usual) - 0.5 * math.log(hand.prominence)).keepsake
        for hands in photos
    ]


def _views(look: SecondLook, keepsake: Keepsake) -> tuple[np.ndarray, np.ndarray]:
    """Features and shape probabilities of the hand itself, then of loose crops of it. The second half are mirrored."""
    rng, vectors, shapes = np.random.default_rng(keepsake.digest % 2**32), [], []
    for view in range(_VIEWS):
        flip = 1 if view < _VIEWS // 2 else -1
        x, y, zoom, turn = rng.normal(0, [0.03, 0.03, 0.07, 0.15]) * (view > 0)
        window = Window(_SIZE * (0.5 + x), _SIZE * (0.5 + y), _SIZE * look.margin / _MARGIN * math.exp(zoom), turn)
        reading = look.read(np.ascontiguousarray(keepsake.content[:, ::flip]), window)
        as_shown = Window(0, 0, 1, flip * keepsake.angle + turn).matrix()
        vectors.append(features(reading.embedding, moved(reading.landmarks, as_shown)))
        shapes.append(reading.shapes)
    return np.array(vectors), np.array(shapes)


def learn(model: Model, look: SecondLook, keepsakes: Sequence[Keepsake]) -> Views:
    """Add these examples' classes to the model's posture stage, after the built-in postures that it has."""
    vectors, shapes = map(np.array, zip(*(_views(look, keepsake) for keepsake in keepsakes), strict=True))
    views, stage = Views(vectors, np.array([keepsake.label for keepsake in keepsakes]), REACH), model.stages["posture"]
    model.labels = model.labels[: len(stage["postures"])]
    model.labels += [name for name in views.names if name not in (*model.labels, UNKNOWN)]
    stage |= {
        "kind": "taught",
        "places": [None if name == UNKNOWN else model.labels.index(name) for name in views.names],
    }
    resemblances = np.array([shapes[views.labels == name].mean(axis=(0, 1)) for name in views.names])
    arrays = {**fit(views)._asdict(), "resemblances": resemblances}
    model.arrays |= {f"posture/{name}": array for name, array in arrays.items()}
    return views
