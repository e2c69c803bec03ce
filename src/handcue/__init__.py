"""Hand gestures from a camera, photo or video: offline, on a plain CPU."""

from handcue.errors import DatasetError, HandcueError, MediaError, ModelError, UsageError
from handcue.recognizer import Recognizer
from handcue.results import Event, Hand, Result
from handcue.teaching import Lesson, teach
from handcue.tracking.tracker import Tracker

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
