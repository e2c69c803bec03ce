"""The errors that handcue raises on purpose. Each message is one line that names the cause."""


class HandcueError(Exception):
    """Base of every error that bad input, a bad file or a missing device can cause."""


class UsageError(HandcueError, ValueError):
    """An argument or option that cannot work."""


class MediaError(HandcueError):
    """A photo, video or camera that cannot be read or written."""


class NeedsColourError(MediaError):
    """A grey picture, given to a model that goes by the colour of skin."""

    def __init__(self, message: str = "the picture is grey, and this model needs colour: the default model does not"):
        super().__init__(message)


class ModelError(HandcueError):
    """A model that cannot be found, read or run."""


class DatasetError(HandcueError):
    """A data set that cannot be trained or measured on."""


def reason(error: BaseException) -> str:
    """The cause of a library's error, in one line and without the path that it repeats."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())
