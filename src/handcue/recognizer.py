"""The entry point of the library."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from handcue.errors import ModelError, UsageError
from handcue.media.frame import Footage, Frame
from handcue.media.photos import ColorOrder, Picture, as_frame, from_array
from handcue.media.sources import Source, open_source
from handcue.models.assembly import SLOTS, Light, build_stage, for_light
from handcue.models.file import Model, load_model
from handcue.pipeline import Pipeline
from handcue.results import Result
from handcue.runtime import Device, Runtime
from handcue.tracking.debounce import instant_events
from handcue.tracking.tracker import Tracker

DEFAULT_MODEL = "default"
DEFAULT_MAX_HANDS = 4
DEFAULT_THRESHOLD = 0.5


class Recognizer:
    """Finds hands and names their gestures. One recogniser may serve several threads.

    Args:
        model: A built-in model's name, or a model file.
        max_hands: The most hands to report in a picture; named postures go first.
        threshold: The least score of a gesture. A hand whose posture scores less is "unknown".
        gestures: The only gestures to report. A hand that shows another is "unknown".
        mirrored: Whether the input is flipped like a selfie, which swaps left and right.
        light: For a model that goes by skin colour, the remedy for changing light. "wide" accepts more colours and
            looks at more proposals; "adaptive" learns the hand's colour along a video.
        threads: Threads for each network. They are small, so more than one gains little.
        device: "cpu" or "cuda".

    Attributes:
        known_gestures: The names of the model's postures and motions.
        gestures: Those that it reports.
    """

    def __init__(
        self,
        model: str | Path | Model = DEFAULT_MODEL,
        *,
        max_hands: int = DEFAULT_MAX_HANDS,
        threshold: float = DEFAULT_THRESHOLD,
        gestures: Iterable[str] | None = None,
        mirrored: bool = False,
        light: Light = "fixed",
        threads: int = 1,
        device: Device = "cpu",
    ) -> None:
        runtime = Runtime(threads, device)
        loaded = for_light(model if isinstance(model, Model) else load_model(model), light)
        skin, locator, posture, motion = (build_stage(loaded, slot, runtime) for slot in SLOTS)
        self.known_gestures = known = (*loaded.labels, *(motion.names if motion else ()))
        self.gestures = known if gestures is None else (gestures,) if isinstance(gestures, str) else tuple(gestures)
        if strangers := [name for name in self.gestures if name not in known]:
            raise UsageError(f"the model has no gesture {strangers[0]!r}; it knows {', '.join(known)}")
        if locator is None:
            raise ModelError("the model is damaged: it has no locate stage")
        self._reads_maps = loaded.stages.get("skin", {}).get("kind") == "likelihood"
        options = set(self.gestures), max_hands, threshold, mirrored, light == "adaptive"
        self.pipeline = Pipeline(skin, locator, posture, motion, loaded.labels, *options)

    def recognize(self, picture: Picture, color: ColorOrder | None = None) -> Result:
        """Recognise one photo.

        Args:
            picture: A path, a PIL image, or a uint8 array.
            color: The order of a colour array: "bgr" (as OpenCV gives) or "rgb".

        Raises:
            MediaError: The file cannot be read.
            UsageError: The array is no picture, or its order is not named.
        """
        frame = as_frame(picture, color)
        return Result(self.pipeline.hands_in(self.pipeline.prepare(frame)), frame.size, source=frame.source)

    def recognize_map(self, likelihood: np.ndarray) -> Result:
        """Run a model such as bisl on any ``(H, W)`` uint8 likelihood map, in place of its own skin map."""
        if not self._reads_maps:
            raise UsageError("this model looks at pictures, not at likelihood maps: use bisl")
        if not isinstance(likelihood, np.ndarray) or likelihood.ndim != 2:
            raise UsageError("a likelihood map is an array of the shape (height, width)")
        frame = Frame.of(from_array(likelihood, None)[..., 0].copy())
        return Result(self.pipeline.hands_in(frame), frame.size)

    def tracker(self) -> Tracker:
        """A tracker for one run of frames that the caller supplies."""
        return Tracker(self.pipeline)

    def stream(self, source: Source) -> Iterator[Result]:
        """Recognise each frame of a video file, a camera (by its number) or a stream (by its URL).

        A live source drops the frames that arrive while the caller is busy. Gestures still going at the end are ended.

        Raises:
            MediaError: The source cannot be opened, or breaks off; the frames before that are given first.
        """
        for _, result in self.watch(open_source(source)):
            yield result

    def watch(self, footage: Footage) -> Generator[tuple[Frame, Result]]:
        """Like ``stream``, with each frame beside its result, for a source from ``handcue.media.open_source``."""
        with closing(footage.frames) as frames:
            if footage.still:
                frame = next(frames)
                hands = self.pipeline.hands_in(self.pipeline.prepare(frame))
                events = [event for hand in hands for event in instant_events(hand.id, hand.gesture, hand.score)]
                yield frame, Result(hands, frame.size, events, frame.source)
            else:
                tracker = self.tracker()
                yield from ((frame, tracker.step(frame)) for frame in frames)
