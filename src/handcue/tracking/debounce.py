"""From a hand's posture in each frame to events: a held posture starts once and ends once."""

from dataclasses import dataclass
from typing import Literal

from handcue.results import UNKNOWN, Event

# Both lie between the frame times of common rates, so that rounding cannot tip them.
SECONDS_TO_START = 0.19
SECONDS_TO_END = 0.39


@dataclass
class _Run:
    gesture: str
    start: float
    last: float = 0.0
    total: float = 0.0
    frames: int = 0

    def event(self, phase: Literal["start", "end"], hand: int) -> Event:
        end = self.last if phase == "end" else None
        return Event("posture", phase, self.gesture, (hand,), self.start, end, self.total / self.frames)


class Debouncer:
    """The posture events of one hand."""

    def __init__(self, hand: int) -> None:
        self._hand = hand
        self._held: _Run | None = None
        self._coming: _Run | None = None

    def update(self, time: float, gesture: str, score: float) -> list[Event]:
        """Take the hand's posture in one frame; "unknown" also stands for a frame without the hand."""
        events = []
        if self._held and self._held.gesture == gesture:
            run, self._coming = self._held, None
        else:
            if self._held and time - self._held.last > SECONDS_TO_END:
                events += self.finish()
            if gesture == UNKNOWN:
                self._coming = None
                return events
            run = self._coming if self._coming and self._coming.gesture == gesture else _Run(gesture, time)
            self._coming = run
        run.last, run.total, run.frames = time, run.total + score, run.frames + 1
        if run is self._coming and time - run.start > SECONDS_TO_START:
            events += [*self.finish(), run.event("start", self._hand)]
            self._held, self._coming = run, None
        return events

    def finish(self) -> list[Event]:
        """End the posture that is held, if any."""
        held, self._held = self._held, None
        return [held.event("end", self._hand)] if held else []


def instant_events(hand: int, gesture: str, score: float) -> list[Event]:
    """A photo's posture starts and ends at time zero."""
    run = _Run(gesture, 0.0, 0.0, score, 1)
    return [] if gesture == UNKNOWN else [run.event("start", hand), run.event("end", hand)]
