"""Examples recorded on the page, kept as the class folders that ``teach`` reads."""

import io
import shutil
import time
import unicodedata
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from handcue.datasets.example import split_named
from handcue.errors import UsageError
from handcue.files import files_under, is_clutter
from handcue.media.photos import PHOTO_SUFFIXES
from handcue.media.saving import naming_failures, writing
from handcue.media.sources import MEDIA_SUFFIXES, open_file
from handcue.web import limits

_LONGEST_NAME = 60
_DROPPED = ".dropped"


class Recordings:
    """The folder is made when the first example arrives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model_path = folder / "taught.handcue"

    def _files(self) -> list[Path]:
        return [path for path in files_under(self.folder, MEDIA_SUFFIXES) if path.parent.parent == self.folder]

    def listing(self) -> list[dict[str, str]]:
        return [_entry(path) for path in self._files()]

    def add(self, gesture: str, content: BinaryIO) -> dict[str, str]:
        folder = self.folder / _folder_name(gesture)
        footage = open_file(content, "the recording")
        with closing(footage.frames) as frames:
            next(frames)
        if content.seek(0, io.SEEK_END) + sum(path.stat().st_size for path in self._files()) > limits.RECORDINGS_BYTES:
            raise UsageError(f"the recordings are past the limit of {limits.RECORDINGS_BYTES >> 20} MB")
        content.seek(0)
        # Browsers record Matroska or MP4. Readers go by content, so the suffix only has to tell photos from clips.
        suffix = ".jpg" if footage.still else ".webm" if content.read(4) == b"\x1a\x45\xdf\xa3" else ".mp4"
        content.seek(0)
        path = folder / f"{time.time_ns()}{suffix}"
        with writing(path) as scratch, scratch.open("wb") as file:
            shutil.copyfileobj(content, file)
        return _entry(path)

    def find(self, gesture: str, name: str) -> Path:
        """A client's words are only compared with what is there, never made into a path."""
        for path in self._files():
            if (path.parent.name, path.name) == (gesture, name):
                return path
        raise FileNotFoundError("no such recording")

    def drop(self, gesture: str, name: str) -> None:
        """Move an example to a hidden folder, from which a slip can be undone."""
        path = self.find(gesture, name)
        with naming_failures(path):
            (kept := self.folder / _DROPPED / path.parent.name).mkdir(parents=True, exist_ok=True)
            path.replace(kept / path.name)

    def thumbnail(self, gesture: str, name: str) -> bytes:
        footage = open_file(self.find(gesture, name), name)
        with closing(footage.frames) as frames:
            image = Image.fromarray(
                next(frame for frame in frames if footage.still or frame.last or frame.time >= 1).pixels
            )
        image.thumbnail((200, 200))
        image.save(buffer := io.BytesIO(), "JPEG")
        return buffer.getvalue()


def _entry(path: Path) -> dict[str, str]:
    kind = "posture" if path.suffix.lower() in PHOTO_SUFFIXES else "motion"
    return {"gesture": path.parent.name, "name": path.name, "kind": kind}


def _folder_name(gesture: str) -> str:
    name = unicodedata.normalize("NFC", gesture).strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(f"a gesture's name has 1 to {_LONGEST_NAME} characters")
    if is_clutter(name) or any(letter in "/\\:" or unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise UsageError("a gesture's name is also a folder's: it cannot begin with a dot, or hold / \\ or :")
    if split_named(name) == "train" or name.lower().endswith(".handcue"):
        raise UsageError(f"a folder named {name!r} would be taken for something else: choose another name")
    return name
