"""The models that a client may choose from. A client names one; it never gives a path."""

from functools import lru_cache
from pathlib import Path

from handcue.errors import UsageError
from handcue.models.file import Model, built_in_models, load_model
from handcue.recognizer import DEFAULT_MODEL, Recognizer

TAUGHT = "taught"


class Shelf:
    def __init__(self, first: str, taught: Path) -> None:
        # Read once: teaching may replace the very file that the server was started with.
        self._first_name, self._first, self._taught = Path(first).name, load_model(first), taught
        self._load = lru_cache(maxsize=8)(self._uncached)
        self.recognizer(None, False)

    def names(self) -> list[str]:
        return list(dict.fromkeys([self._first_name, *built_in_models(), *[TAUGHT] * self._taught.exists()]))

    def recognizer(self, name: str | None, mirrored: bool) -> Recognizer:
        if name is not None and name not in self.names():
            raise UsageError(f"no such model; choose from {', '.join(self.names())}")
        version = self._taught.stat().st_mtime_ns if name == TAUGHT and self._taught.exists() else None
        return self._load(name or self._first_name, mirrored, version)

    def teachable(self) -> Model | str:
        """The model that lessons start from."""
        kind = self._first.stages.get("posture", {}).get("kind")
        return self._first if kind in ("second-look", "taught") else DEFAULT_MODEL

    def _uncached(self, name: str, mirrored: bool, version: int | None) -> Recognizer:
        model = self._taught if version else self._first if name == self._first_name else name
        return Recognizer(model, mirrored=mirrored)
