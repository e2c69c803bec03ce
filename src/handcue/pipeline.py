"""One picture through a model's stages, and their sightings as hands."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from handcue.boxes import coverage
from handcue.errors import ModelError, NeedsColourError, UsageError
from handcue.media.frame import Frame
from handcue.neighbours import alone, crowding, off_arms, surroundings, without
from handcue.results import UNKNOWN, Hand
from handcue.stages import Locator, MotionStage, PostureStage, Sighting, SkinStage

# Proposals beyond the most hands wanted, since the best may be rejected or idle.
_SPARE_PROPOSALS = 2
_SAME_HAND = 0.7


@dataclass
class Pipeline:
    """A model's stages with a user's options. It keeps nothing between pictures."""

    skin: SkinStage | None
    locator: Locator
    posture: PostureStage | None
    motion: MotionStage | None
    labels: Sequence[str]
    allowed: Collection[str]
    max_hands: int
    threshold: float
    mirrored: bool
    adapts: bool

    def __post_init__(self) -> None:
        if getattr(self.posture or self.locator, "count", 0) != len(self.labels):
            raise ModelError("the model is damaged: its labels do not match its stages")
        if not isinstance(self.max_hands, int) or self.max_hands < 1:
            raise UsageError(f"the most hands must be a whole number from 1 up, not {self.max_hands!r}")
        if not 0 <= self.threshold <= 1:
            raise UsageError(f"the score threshold must be from 0 to 1, not {self.threshold!r}")

    def prepare(self, frame: Frame) -> Frame:
        """The frame as the later stages see it."""
        try:
            return frame._replace(pixels=self.skin(frame.pixels)) if self.skin else frame
        except NeedsColourError as error:
            raise NeedsColourError(f"{frame.source or 'array'}: {error}") from None

    def examine(self, picture: np.ndarray, proposals: Iterable[Sighting], known: Sequence[Sighting]) -> list[Sighting]:
        """The hands at the proposals, apart from those known."""
        found = list(known)
        # Lazy, so that a stage which looks at one proposal at a time skips those on a hand that it has just found.
        overlap = self.posture.same_hand if self.posture else _SAME_HAND
        fresh = (proposal for proposal in proposals if not _repeats(proposal, found, overlap))
        for sighting in self.posture(picture, fresh) if self.posture else fresh:
            if _in_view(sighting, picture) and not _repeats(sighting, found, overlap):
                found.append(sighting)
        return found[len(known) :]

    def search(self, picture: np.ndarray, known: Sequence[Sighting] = (), thorough: bool = True) -> list[Sighting]:
        """The hands in a picture, apart from those known.

        A thorough search looks closer if it finds no posture, and beside a hand that it finds alone.
        """
        limit, picture = self.max_hands + _SPARE_PROPOSALS, without(picture, known)
        found = self.examine(picture, off_arms(self.locator(picture, limit), known), known)
        if thorough and self.locator.closer and not any(map(_shows_posture, found)):
            found += self.examine(picture, self.locator.closer(picture, limit), [*known, *found])
        if thorough and len(found) == 1 < self.max_hands:
            found += self._beside(picture, found[0])
        return [self._apart(picture, hand, found) for hand in found]

    def _apart(self, picture: np.ndarray, hand: Sighting, hands: Sequence[Sighting]) -> Sighting:
        """A crowded hand as it looks alone."""
        if hand.landmarks is None or not crowding(hand, hands):
            return hand
        return next(iter(self.examine(alone(picture, hand, hands), [hand], [])), hand)

    def _beside(self, picture: np.ndarray, hand: Sighting) -> list[Sighting]:
        if not self.locator.nearby or hand.landmarks is None:
            return []
        part, shift = surroundings(picture := without(picture, [hand]), hand)
        proposals = [replace(proposal, box=proposal.box + shift) for proposal in self.locator.nearby(part, 2)]
        return self.examine(picture, off_arms(proposals, [hand])[:1], [hand])

    def name(self, sighting: Sighting, current: str = UNKNOWN) -> tuple[str, float]:
        """A sighting's posture and score. The current posture holds to a lower score, so that it does not flicker."""
        if sighting.scores is not None and len(sighting.scores):
            best = int(sighting.scores.argmax())
            label, score = self.labels[best], float(sighting.scores[best])
            least = self.threshold * (0.8 if label == current else 1)
            if label in self.allowed and score >= max(least, 0.02):
                return label, score
        return UNKNOWN, sighting.presence / 2

    def hand(self, number: int, sighting: Sighting, named: tuple[str, float], frame: Frame) -> Hand:
        """A sighting in the pixels of the frame's full size."""
        (width, height), (rows, columns) = frame.size, frame.pixels.shape[:2]
        across, down = width / columns, height / rows
        x1, y1, x2, y2 = sighting.box.tolist()
        box = (
            max(round(x1 * across), 0),
            max(round(y1 * down), 0),
            min(round(x2 * across), width),
            min(round(y2 * down), height),
        )
        landmarks = None if sighting.landmarks is None else sighting.landmarks * (across, down, across)
        side: Literal["left", "right"] | None = None
        if sighting.right is not None:
            side = "right" if (sighting.right > 0.5) != self.mirrored else "left"
        return Hand(number, box, *named, landmarks, side)

    def best(self, hands: list[Hand]) -> list[Hand]:
        return sorted(hands, key=lambda hand: -hand.score)[: self.max_hands]

    def hands_in(self, frame: Frame) -> list[Hand]:
        """The hands of a prepared photo, numbered from the best."""
        hands = self.best([self.hand(0, found, self.name(found), frame) for found in self.search(frame.pixels)])
        return [replace(hand, id=rank) for rank, hand in enumerate(hands, 1)]


def _shows_posture(sighting: Sighting) -> bool:
    return sighting.scores is not None and bool((sighting.scores > 0.5).any())


def _repeats(sighting: Sighting, others: Sequence[Sighting], overlap: float) -> bool:
    return bool(others) and coverage(sighting.box[None], np.array([other.box for other in others])).max() > overlap


def _in_view(sighting: Sighting, picture: np.ndarray) -> bool:
    x1, y1, x2, y2 = sighting.box.tolist()
    height, width = picture.shape[:2]
    inside = max(min(x2, width) - max(x1, 0), 0) * max(min(y2, height) - max(y1, 0), 0)
    return inside > max(0.35 * (x2 - x1) * (y2 - y1), 16)
