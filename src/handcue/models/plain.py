"""A model as plain files, for other runtimes."""

import json
from pathlib import Path

import numpy as np

from handcue.errors import UsageError
from handcue.media.saving import writing
from handcue.models.assembly import SLOTS
from handcue.models.file import Model
from handcue.pixels import LEVEL_MEAN, LEVEL_SPREAD, SPREAD_FLOOR
from handcue.recognizer import Recognizer

_DESCRIPTION = "model.json"
_LEVEL = {
    "formula": "round(clip((pixel - channel mean) * spread / (channel deviation + floor) + mean, 0, 255))",
    "mean": LEVEL_MEAN,
    "spread": LEVEL_SPREAD,
    "floor": SPREAD_FLOOR,
}
_SECOND_LOOK = {
    "input": "uint8 RGB [1, size, size, 3]: a square of margin times the box's long side, edges repeated, levelled",
    "outputs": "shapes [1, len(shapes)], landmarks [1, 21, 3] in the crop's unit square, right [1], embedding",
    "level": _LEVEL,
}
_GRAPHS = {
    "detector": {
        "input": "uint8 RGB [1, height, width, 3]: scaled to long_side, sides rounded to multiples of 32 "
        "(or stretched to a square, if square is set), levelled; black where it is no skin, if there is a skin stage",
        "outputs": "boxes [1, N, 4] as x1, y1, x2, y2 in input pixels, and scores [1, N, classes], before suppression",
        "level": _LEVEL,
    },
    "second-look": _SECOND_LOOK,
    "taught": _SECOND_LOOK,
    "two-stream": {
        "input": "frames, uint8 grey [1, T, size, size], levelled as one; flows [1, T, 2 * span, size, size], stacked "
        "along trajectories, in sides a second times 4; hands [1, T, 2 * shapes], posture scores from left to right",
        "outputs": "chances [1, len(classes)]",
        "level": _LEVEL,
    },
    "classifier": {
        "input": "uint8 grey [N, height, width, 1], cut as cropping says, from the skin map if there is a skin stage",
        "outputs": "chances [N, classes]: the labels, then unknown hands, then rejects",
        "level": _LEVEL,
    },
}


def export_plain(model: Model, folder: Path) -> list[Path]:
    """Write the graphs, the arrays that they need, and a description. The examples' crops stay out."""
    gestures = Recognizer(model).gestures
    if folder.exists() and not (folder.is_dir() and ((folder / _DESCRIPTION).exists() or not any(folder.iterdir()))):
        raise UsageError(f"{folder} is in use: choose a new or empty folder")
    stages, paths = {slot: dict(model.stages[slot]) for slot in SLOTS if slot in model.stages}, []
    for slot, stage in stages.items():
        if slot in model.graphs:
            stage |= {"graph": f"{slot}.onnx", "preprocessing": _GRAPHS[stage["kind"]]}
            paths.append(folder / stage["graph"])
            with writing(paths[-1]) as scratch:
                scratch.write_bytes(model.graphs[slot])
        if arrays := model.arrays_of(slot):
            stage["arrays"] = f"{slot}.npz"
            paths.append(folder / stage["arrays"])
            with writing(paths[-1]) as scratch:
                np.savez(scratch, allow_pickle=False, **arrays)
    description = {"labels": model.labels, "gestures": gestures, "stages": stages, "about": model.about}
    with writing(folder / _DESCRIPTION) as scratch:
        scratch.write_text(json.dumps(description, indent=1))
    return [*paths, folder / _DESCRIPTION]
