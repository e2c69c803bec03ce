"""A close look at a proposed hand, repeated until the crop holds it upright."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from handcue.pixels import Window, level, warp
from handcue.runtime import Network
from handcue.skeleton import heading, is_closed, moved, outline_box, raised_fingers, upright_window
from handcue.stages import Sighting

_MOST_LOOKS = 3
# Below this, a crop is not worth another look.
_HOPELESS = 0.4
# That a hand is there, by the locator and the look together.
_LEAST_ODDS = 30
# As a proposal's presence, this leaves the decision to the look alone.
EXPECTED = _LEAST_ODDS / (_LEAST_ODDS + 1)
# A hand's mirror image is a hand too, but a face or a fold that fools the network seldom does so from both sides.
BEYOND_DOUBT, _LEAST_IN_MIRROR = 0.99, 0.9
# A posture that scores between these gets the mirror's opinion as well.
_UNLIKELY, _PLAIN = 0.3, 0.9


class Reading(NamedTuple):
    """The network's view of one window. ``shapes`` are probabilities; the last two are unknown and no hand."""

    shapes: np.ndarray
    landmarks: np.ndarray
    right: float
    embedding: np.ndarray


class SecondLook:
    """Names a hand's posture, gives its landmarks and box, and rejects what is no hand.

    The network names shapes, whichever way they point. A posture is a shape and a range of directions.

    Args:
        size: The crop's side, in pixels.
        margin: The crop's side, in hand lengths.
        shapes: The network's classes.
        postures: For each label, its ``shape``, and that the line between the two ``axis`` landmarks must point
            ``within`` so many degrees of ``towards`` (0 is up). One that is ``closed`` also holds for an unknown shape
            whose landmarks make a fist. One that lists ``raised`` fingers holds only if the landmarks raise them too.
    """

    same_hand = 0.65

    def __init__(
        self, network: Network, size: int, margin: float, shapes: Sequence[str], postures: Sequence[Mapping[str, Any]]
    ) -> None:
        self._network, self.size, self.margin, self.count = network, size, margin, len(postures)
        self._shape_of = np.array([shapes.index(posture["shape"]) for posture in postures], int)
        self._closed = [index for index, posture in enumerate(postures) if posture.get("closed")]
        self._raised = [set(posture.get("raised", ())) for posture in postures]
        self._directions = [
            (posture["axis"], math.radians(posture["towards"]), math.radians(posture["within"])) for posture in postures
        ]

    def read(self, picture: np.ndarray, window: Window) -> Reading:
        matrix = window.matrix()
        shapes, landmarks, right, embedding = self._network(level(warp(picture, matrix, self.size))[None])
        landmarks = moved(landmarks[0], matrix)
        landmarks[:, 2] -= landmarks[0, 2]
        return Reading(shapes[0], landmarks, right.item(), embedding[0])

    def __call__(self, picture: np.ndarray, proposals: Iterable[Sighting]) -> Iterator[Sighting]:
        return filter(None, (self._examine(picture, proposal) for proposal in proposals))

    def _examine(self, picture: np.ndarray, proposal: Sighting) -> Sighting | None:
        if proposal.landmarks is None:
            window = Window.around(proposal.box, self.margin)
        else:
            window = upright_window(proposal.landmarks, self.margin)
        for _ in range(_MOST_LOOKS):
            reading = self.read(picture, window)
            presence = 1 - float(reading.shapes[-1])
            if presence < _HOPELESS:
                return None
            window, used = upright_window(reading.landmarks, self.margin), window
            if _alike(window, used):
                break
        if _odds(presence) * _odds(proposal.presence) < _LEAST_ODDS:
            return None
        scores, doubtful = self.scores(reading), presence < BEYOND_DOUBT
        if proposal.landmarks is None and (doubtful or _UNLIKELY < scores.max(initial=0) < _PLAIN):
            shapes = self._network(level(warp(picture, window.matrix(), self.size)[:, ::-1])[None])[0][0]
            if doubtful and 1 - shapes[-1] < _LEAST_IN_MIRROR:
                return None
            scores = (scores + self.scores(reading._replace(shapes=shapes))) / 2
        box = outline_box(reading.landmarks)
        return Sighting(box, presence, scores, reading.landmarks, reading.right, reading.embedding)

    def scores(self, reading: Reading) -> np.ndarray:
        scores, unknown = reading.shapes[self._shape_of], reading.shapes[-2]
        # The training photos show fists from the front, and closed hands from other sides only as idle ones.
        if unknown > 0.05 and is_closed(reading.landmarks):
            scores[self._closed] += unknown
        for index in np.flatnonzero(scores > 0.01).tolist():
            (start, end), towards, within = self._directions[index]
            astray = abs(math.remainder(heading(reading.landmarks, start, end) - towards, math.tau)) > within
            if astray or (self._raised[index] and self._raised[index].difference(raised_fingers(reading.landmarks))):
                scores[index] = 0
        return scores


def _odds(chance: float) -> float:
    return chance / (1.0001 - chance)


def _alike(first: Window, second: Window) -> bool:
    """Whether another look would see much the same."""
    return (
        math.hypot(first.x - second.x, first.y - second.y) < 0.1 * first.side
        and 0.85 < first.side / second.side < 1.18
        and abs(math.remainder(first.angle - second.angle, math.tau)) < 0.35
    )
