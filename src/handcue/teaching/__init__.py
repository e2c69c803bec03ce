"""New gestures from a few examples, without torch."""

from handcue.teaching.lesson import Lesson, teach

__all__ = ["Lesson", "teach"]
