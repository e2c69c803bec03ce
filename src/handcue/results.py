"""What recognition gives back. Positions are pixels of the upright picture; times are seconds."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from handcue import skeleton

UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Hand:
    """One hand in one picture.

    Attributes:
        id: Stays the same while the hand stays in a video; in a photo, its rank.
        box: ``x1, y1, x2, y2``, inside the picture.
        gesture: The posture's name, or "unknown".
        score: The chance that this is a hand in that posture. An unknown hand scores half the chance that it is a
            hand, so that named postures come first.
        landmarks: ``(21, 3)`` in MediaPipe's order: x, y, and depth beyond the wrist on the same scale.
        handedness: The performer's own "left" or "right".
    """

    id: int
    box: tuple[int, int, int, int]
    gesture: str
    score: float
    landmarks: np.ndarray | None = field(default=None, repr=False, compare=False)
    handedness: Literal["left", "right"] | None = None

    @property
    def fingers(self) -> tuple[str, ...] | None:
        """The raised ones of thumb, index, middle, ring and little."""
        return None if self.landmarks is None else skeleton.raised_fingers(self.landmarks)

    @property
    def pointer(self) -> tuple[float, float] | None:
        """The tip of the index finger. In video it is smoothed: steady at rest, and prompt in motion."""
        if self.landmarks is None:
            return None
        x, y, _ = self.landmarks[skeleton.INDEX_TIP].tolist()
        return x, y

    @property
    def pinch(self) -> float | None:
        """The gap between the tips of thumb and index finger, in palm lengths: under 0.3 when they touch."""
        return None if self.landmarks is None else skeleton.pinch(self.landmarks)

    def to_dict(self) -> dict[str, Any]:
        entry = {"id": self.id, "box": list(self.box), "gesture": self.gesture, "score": round(self.score, 3)}
        if self.landmarks is not None:
            entry["landmarks"] = self.landmarks.round(1).tolist()
            entry["handedness"] = self.handedness
            entry["fingers"] = list(skeleton.raised_fingers(self.landmarks))
        return entry


@dataclass(frozen=True, slots=True)
class Event:
    """A gesture in time.

    A posture gives one event when it is sure (phase "start", no end yet) and one when it is over. A motion gives only
    the second.
    """

    kind: Literal["posture", "motion"]
    phase: Literal["start", "end"]
    gesture: str
    hands: tuple[int, ...]
    start: float
    end: float | None
    score: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "phase": self.phase,
            "gesture": self.gesture,
            "hands": list(self.hands),
            "start": round(self.start, 3),
            "end": None if self.end is None else round(self.end, 3),
            "score": round(self.score, 3),
        }


@dataclass(frozen=True, slots=True)
class Result:
    """One photo or frame: its hands, best first, and the events that it set off.

    Attributes:
        size: The upright picture's width and height.
        source: The path or URL that it came from, if any.
        frame: Its number in the source, from 0. A live source skips the numbers of dropped frames.
    """

    hands: list[Hand]
    size: tuple[int, int]
    events: list[Event] = field(default_factory=list)
    source: str | None = None
    frame: int = 0
    time: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        """A line of ``recognize --json``."""
        hands = [hand.to_dict() for hand in self.hands]
        return {"source": self.source, "frame": self.frame, "time": round(self.time, 3), "hands": hands}

    def entries(self, events: bool) -> list[dict[str, Any]]:
        """Its lines of ``recognize --json``, with ``--events`` or without."""
        return [{"source": self.source, **event.to_dict()} for event in self.events] if events else [self.to_dict()]
