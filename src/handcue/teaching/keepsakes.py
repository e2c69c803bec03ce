"""What a model keeps of each example, so that it can learn more later without the files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcue.models.file import Model


class Keepsake(NamedTuple):
    """``digest`` identifies the file. A posture keeps a crop of its hand; a motion keeps its hands' features."""

    label: str
    digest: int
    content: np.ndarray
    angle: float = 0.0


def stored_in(model: Model, slot: str) -> list[Keepsake]:
    if f"keepsakes/{slot}/label" not in model.arrays:
        return []
    labels, digests, contents, angles, ends = (
        model.arrays[f"keepsakes/{slot}/{n}"] for n in (*Keepsake._fields, "end")
    )
    return list(
        map(Keepsake, labels.tolist(), digests.tolist(), np.split(contents, ends[:-1]), angles.tolist(), strict=True)
    )


def store(keepsakes: Sequence[Keepsake], model: Model, slot: str) -> None:
    labels, digests, contents, angles = zip(*keepsakes, strict=True)
    columns = labels, digests, np.concatenate(contents), angles, np.cumsum(list(map(len, contents)))
    for name, column in zip((*Keepsake._fields, "end"), columns, strict=True):
        model.arrays[f"keepsakes/{slot}/{name}"] = np.asarray(column)
