"""The slots of the pipeline, and what passes between them.

Pictures are ``(H, W, 3)`` uint8 RGB, unless a skin stage says otherwise.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from handcue.media.frame import Frame
from handcue.results import Event


@dataclass(slots=True)
class Sighting:
    """A possible hand, with what the stages so far know of it.

    Attributes:
        box: ``x1, y1, x2, y2`` in pixels; it may reach outside the picture.
        presence: The chance that it is a hand.
        scores: The chance of each of the model's postures. What they leave of ``presence`` is "unknown".
        landmarks: ``(21, 3)``.
        right: The chance that it is a right hand, in an unmirrored picture.
        embedding: A description of its shape, for teaching.
    """

    box: np.ndarray
    presence: float
    scores: np.ndarray | None = None
    landmarks: np.ndarray | None = None
    right: float | None = None
    embedding: np.ndarray | None = None


class SkinStage(Protocol):
    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """What the later stages see in the picture's place, at any scale."""

    def adapted(self, picture: np.ndarray, box: np.ndarray) -> SkinStage:
        """The stage for a video's later frames, having seen a hand in this one."""


class Locator(Protocol):
    closer: Locator | None
    """A slower search, for when this one leads to no posture."""
    nearby: Locator | None
    """A quicker one, for the surroundings of a hand."""

    def __call__(self, picture: np.ndarray, limit: int) -> list[Sighting]:
        """At most ``limit`` proposals, best first. It may name their postures itself."""


class PostureStage(Protocol):
    """Names proposals. One that gives landmarks can also follow a hand without the locator."""

    count: int
    """How many postures it scores."""
    same_hand: float
    """Two of its boxes show one hand when more than this share of the smaller lies in the other."""

    def __call__(self, picture: np.ndarray, proposals: Iterable[Sighting]) -> Iterator[Sighting]:
        """The proposals that it does not reject. Where two show one hand, the first is kept."""


class MotionWatcher(Protocol):
    """A motion stage's state along one video."""

    def update(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Event]:
        """Take a frame and its hands by id, unsmoothed, and give the motions that have just ended."""

    def finish(self) -> list[Event]: ...


class MotionStage(Protocol):
    names: Sequence[str]

    def watcher(self, mirrored: bool) -> MotionWatcher: ...
