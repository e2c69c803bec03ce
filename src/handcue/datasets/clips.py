"""The frames of a labelled clip, whatever layout it came from."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from handcue.datasets.example import Example
from handcue.errors import MediaError, reason
from handcue.media.frame import Frame
from handcue.media.photos import open_photo
from handcue.media.sources import open_file

FOLDER_RATE = 15


class ClipReader:
    """A ChaLearn recording holds many gestures. Read in order, they share one pass through its video."""

    def __init__(self) -> None:
        self._recording: Path | None = None
        self._frames: Iterator[Frame] = iter(())
        self._next = 0

    def frames(self, example: Example) -> Iterator[Frame]:
        if isinstance(example.clip, tuple):
            photos = (open_photo(path, str(path)) for path in example.clip)
            return (photo._replace(index=index, time=index / FOLDER_RATE) for index, photo in enumerate(photos))
        if isinstance(example.clip, range):
            return self._span(example.path, example.clip)
        return open_file(example.path, str(example.path)).frames

    def _span(self, path: Path, span: range) -> Iterator[Frame]:
        if path != self._recording or span.start < self._next:
            try:
                with zipfile.ZipFile(path) as archive:
                    video = archive.read(min(name for name in archive.namelist() if name.endswith("_color.mp4")))
            except (OSError, ValueError, zipfile.BadZipFile) as error:
                raise MediaError(f"{path}: holds no colour video that can be read ({reason(error)})") from error
            self._recording, self._frames, self._next = path, open_file(io.BytesIO(video), str(path)).frames, 0
        for frame in islice(self._frames, span.start - self._next, span.stop - self._next):
            self._next = frame.index + 1
            yield frame
        if self._next <= span.start:
            self._recording = None
            raise MediaError(f"{path}: the video ends before frame {span.start + 1}, where a gesture starts")
