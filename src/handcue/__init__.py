"""Hand gestures from a camera, photo or video: offline, on a plain CPU."""

from typing import TYPE_CHECKING

from handcue.errors import DatasetError, HandcueError, MediaError, ModelError, UsageError
from handcue.recognizer import Recognizer
from handcue.results import Event, Hand, Result
from handcue.tracking.tracker import Tracker

if TYPE_CHECKING:
    from handcue.teaching import Lesson, teach
else:

    def __getattr__(name: str) -> object:
        """Teaching loads when it is first asked for, so that recognising starts sooner."""
        if name not in ("Lesson", "teach"):
            raise AttributeError(f"module 'handcue' has no attribute {name!r}")
        from handcue import teaching

        return getattr(teaching, name)


__version__ = "0.1.0"
__all__ = [
    "DatasetError",
    "Event",
    "Hand",
    "HandcueError",
    "Lesson",
    "MediaError",
    "ModelError",
    "Recognizer",
    "Result",
    "Tracker",
    "UsageError",
    "teach",
]
