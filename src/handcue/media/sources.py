"""What a user names as input: photos, videos, folders, globs, cameras and streams."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from handcue.errors import MediaError, UsageError
from handcue.files import files_under
from handcue.media.frame import Footage
from handcue.media.photos import PHOTO_SUFFIXES, File, NotAPhotoError, open_photo

Source = str | Path | int

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv", ".ts"}
    | {".webm", ".wmv"}
)
MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
_URL = re.compile(r"(https?|rtsps?|rtmps?|rtp|srt|tcp|udp)://", re.IGNORECASE)


def is_url(source: Source) -> bool:
    return isinstance(source, str) and bool(_URL.match(source))


def display_name(source: Source) -> str:
    """A source as results and errors name it. A URL's password is left out."""
    return re.sub(r"(://[^:/]*:)[^/]*@", r"\1***@", str(source)) if is_url(source) else str(source)


def expand(argument: str) -> Iterator[Source]:
    """The sources that one argument of a command stands for, in order. A file's real name wins over any other reading.

    Raises:
        MediaError: A folder or glob holds no photo or video.
    """
    if os.path.isdir(argument):  # noqa: PTH112 (Path("") would be the current folder)
        found = files_under(Path(argument), MEDIA_SUFFIXES)
        if not found:
            raise MediaError(f"{argument}: no photos or videos in this folder")
        # Joined as text, so that the argument stays as it was typed.
        yield from (os.path.join(argument, path.relative_to(argument)) for path in found)  # noqa: PTH118
    elif os.path.lexists(argument) or is_url(argument):
        yield argument
    elif argument.isdecimal():
        yield int(argument)
    elif glob.has_magic(argument):
        matches = sorted(glob.glob(argument, recursive=True))  # noqa: PTH207
        files = [match for match in matches if Path(match).suffix.lower() in MEDIA_SUFFIXES]
        if not files:
            raise MediaError(f"{argument}: no photo or video matches")
        yield from files
    else:
        yield argument


def open_source(source: Source) -> Footage:
    """Open a photo, a video, a camera by its number, or a stream by its URL."""
    if not isinstance(source, str | os.PathLike | int):
        raise UsageError(f"a source is a path, a URL or a camera's number, not {type(source).__name__}")
    # PyAV loads only when it is needed: a photo starts sooner without it.
    if isinstance(source, int):
        from handcue.media.live import open_camera

        return open_camera(source)
    if is_url(source):
        from handcue.media.live import open_stream

        return open_stream(str(source), display_name(source))
    return open_file(source, str(source))


def open_file(file: File, name: str) -> Footage:
    """Open a photo or a video, whichever its content is."""
    try:
        photo = open_photo(file, name)
    except NotAPhotoError:
        from handcue.media.videos import open_video

        return open_video(file, name)
    return Footage((frame for frame in [photo]), still=True)
