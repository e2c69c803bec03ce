"""Labelled data as users have it. The layout is told from the files."""

from pathlib import Path

from handcue.datasets.example import Example
from handcue.datasets.readers.boxed import BOXED_LAYOUTS, Faults
from handcue.datasets.readers.classes import read_class_folders, read_mnist
from handcue.datasets.readers.clips import chalearn_samples, read_clips
from handcue.errors import DatasetError
from handcue.files import files_under
from handcue.media.photos import PHOTO_SUFFIXES
from handcue.media.sources import VIDEO_SUFFIXES


def read_dataset(root: Path) -> list[Example]:
    """Read class folders, MNIST (.npz or IDX), HaGRID, Pascal VOC, COCO or YOLO; or clips, if there is no photo.

    Raises:
        DatasetError: The layout is not known, or a label is wrong. It names the file, and the line where there is one.
    """
    if not root.exists():
        raise DatasetError(f"{root}: no such folder")
    photos = files_under(root, PHOTO_SUFFIXES)
    if not photos:
        return read_clips(root) if files_under(root, VIDEO_SUFFIXES) or chalearn_samples(root) else read_mnist(root)
    for read in BOXED_LAYOUTS:
        faults = Faults()
        examples = list(read(root, photos, faults))
        faults.raise_any()
        if examples:
            return examples
    return read_class_folders(root, photos)
