"""The public sets that the default model may learn from, and what their labels mean to it."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from handcue.datasets.example import Example
from handcue.datasets.readers import read_dataset

LANDMARK_FILE = "landmarks.npz"

# A shape is a posture without its direction: like and dislike are one shape, "thumb".
SHAPES = (
    *("call", "fist", "four", "mute", "ok", "one", "palm", "peace", "peace_inverted", "rock", "stop", "stop_inverted"),
    *("three", "three2", "thumb", "two_up", "two_up_inverted", "unknown", "nothing"),
)
ANY_HAND = SHAPES[:-1]
_TWO_FINGERS = ("peace", "peace_inverted", "two_up", "two_up_inverted")
_COUNTS = (
    ("fist",),
    ("one", "thumb"),
    _TWO_FINGERS,
    ("three", "three2", "ok"),
    ("four",),
    ("palm", "stop", "stop_inverted"),
)
_MEANINGS: dict[str, dict[str, tuple[str, ...]]] = {
    "hagrid": {
        **{shape: (shape,) for shape in SHAPES},
        "like": ("thumb",),
        "dislike": ("thumb",),
        "no_gesture": ("unknown",),
        "_unsorted": ("four", "three", "three2", "two_up", "two_up_inverted"),
    },
    "finger-counts": {f"{count}-hand": shapes for count, shapes in enumerate(_COUNTS)},
    "closeup-counts": {**dict(zip(("one", "two", "three", "four"), _COUNTS[1:5], strict=True)), "five": ANY_HAND},
    "asl-letters": {
        **dict.fromkeys("CIJLOPQ", ("unknown",)),
        **dict.fromkeys("AEMNT", ("fist", "unknown")),
        **dict.fromkeys("DGXZ", ("one", "unknown")),
        **dict.fromkeys("HKR", (*_TWO_FINGERS, "unknown")),
        **{"B": ("stop", "four"), "F": ("ok",), "S": ("fist",), "U": ("two_up",), "V": ("peace",)},
        **{"W": ("three",), "Y": ("call",)},
    },
}


def possible_shapes(source: str, label: str) -> tuple[str, ...]:
    """The shapes that a set's label leaves open."""
    return _MEANINGS["hagrid" if source.startswith("hagrid") else source][label]


def hand_examples(data: Path) -> Iterator[tuple[str, Example]]:
    """Every training photo with hands, with the name of its set."""
    sets = {
        "hagrid-frames": [example for example in read_dataset(data / "hagrid-frames") if example.split == "train"],
        "finger-counts": read_dataset(data / "finger-counts"),
        "closeup-counts": read_dataset(data / "closeup-counts"),
        "asl-letters": read_dataset(data / "asl-letters"),
        "hagrid-crops": read_dataset(data / "hagrid-crops"),
    }
    return ((source, example) for source, examples in sets.items() for example in examples)


def hand_key(data: Path, example: Example, index: int) -> str:
    """What the landmark file calls one hand of a photo."""
    return f"{example.path.relative_to(data).as_posix()}#{index}"


def handless_photos(data: Path) -> tuple[list[Path], list[Path]]:
    """Photos without hands: those to train on, and the last third of each folder, which is kept out."""
    train: list[Path] = []
    kept_out: list[Path] = []
    for _, folder in groupby(read_dataset(data / "no-hands"), lambda example: example.labels):
        paths = [example.path for example in folder]
        cut = len(paths) * 2 // 3
        train += paths[:cut]
        kept_out += paths[cut:]
    return train, kept_out
