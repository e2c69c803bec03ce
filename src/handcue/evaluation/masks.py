"""Skin masks against true ones."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from handcue.errors import DatasetError
from handcue.files import files_under
from handcue.media.photos import PHOTO_SUFFIXES, read_photo

Masked = tuple[np.ndarray, np.ndarray]


def read_masked(folder: Path) -> list[Masked]:
    """The pictures of ``images/``, each with the mask of its name in ``masks/``, where white is skin."""
    images, masks = ({p.stem: p for p in files_under(folder / part, PHOTO_SUFFIXES)} for part in ("images", "masks"))
    if not images or images.keys() - masks.keys():
        raise DatasetError(f"{folder}: needs pictures in images/, and a mask for each in masks/")
    return [(read_photo(p), (read_photo(masks[stem])[..., 0] > 127) * np.uint8(255)) for stem, p in images.items()]


def mask_iou(given: np.ndarray, truth: np.ndarray) -> float:
    either = cv2.countNonZero(given | truth)
    return cv2.countNonZero(given & truth) / either if either else 1.0


def mean_iou(segment: Callable[[np.ndarray], np.ndarray], pairs: Sequence[Masked]) -> float:
    return float(np.mean([mask_iou(segment(picture), truth) for picture, truth in pairs]))
