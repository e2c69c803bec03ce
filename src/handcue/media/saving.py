"""Annotated photos and videos."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from handcue.errors import MediaError, reason
from handcue.files import replacing

PHOTO_OUTPUTS = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
VIDEO_OUTPUTS = frozenset({".mkv", ".mov", ".mp4", ".webm"})
_TICKS_PER_SECOND = 90_000

Write = Callable[[np.ndarray, float], None]


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MediaError(f"{path}: cannot be written ({reason(error)})") from error


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """``replacing``, with a failure told in one line."""
    with naming_failures(path), replacing(path) as scratch:
        yield scratch


def write_photo(path: Path, picture: np.ndarray) -> None:
    with writing(path) as scratch:
        lossy = path.suffix.lower() in (".jpg", ".jpeg", ".webp")
        Image.fromarray(picture).save(scratch, None, **({"quality": 92} if lossy else {}))


@contextmanager
def video_writer(path: Path, size: tuple[int, int], rate: float = 30, quality: int = 21) -> Iterator[Write]:
    """Give a function that adds an RGB frame at its time in seconds. ``quality`` is the encoder's CRF."""
    import av

    webm = path.suffix.lower() == ".webm"
    options = {"deadline": "realtime", "cpu-used": "8", "b": "0"} if webm else {"preset": "veryfast"}
    with writing(path) as scratch, av.open(f"file:{scratch}", "w") as container:
        codec, frames_per_second = "libvpx-vp9" if webm else "libx264", Fraction(rate).limit_denominator(1001)
        stream = container.add_stream(codec, frames_per_second, {**options, "crf": str(quality)})
        assert isinstance(stream, av.VideoStream)
        # Players need even sides.
        encoder = stream.codec_context
        encoder.width, encoder.height = (side + side % 2 for side in size)
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = tick = Fraction(1, _TICKS_PER_SECOND)
        latest = -_TICKS_PER_SECOND

        def write(picture: np.ndarray, time: float) -> None:
            nonlocal latest
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            # Matroska counts in milliseconds, and no two frames may share one.
            frame.pts = latest = max(round(time / tick), latest + _TICKS_PER_SECOND // 1000)
            frame.time_base = tick
            container.mux(stream.encode(frame))

        yield write
        container.mux(stream.encode(None))
