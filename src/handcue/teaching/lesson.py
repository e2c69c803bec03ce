"""Class folders of photos in, a model that knows them out."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from handcue.concurrency import ahead
from handcue.datasets.example import Example
from handcue.datasets.readers.classes import read_class_folders
from handcue.errors import DatasetError, MediaError, UsageError
from handcue.evaluation.scores import Scores
from handcue.files import files_under
from handcue.media.photos import PHOTO_SUFFIXES, open_photo
from handcue.models.file import LEARNED_FROM, Model, check_destination, load_model
from handcue.pipeline import Pipeline
from handcue.posture.second_look import SecondLook
from handcue.progress import progress_bar
from handcue.recognizer import DEFAULT_MODEL, Recognizer
from handcue.results import UNKNOWN
from handcue.teaching import fitting, keepsakes
from handcue.teaching.keepsakes import Candidate, Keepsake

_THREADS = 2


@dataclass
class Lesson:
    """What teaching gave.

    Attributes:
        model: Pass it to ``Recognizer``.
        counts: How many examples each taught class has, with those of earlier lessons.
        scores: Cross-validated; None if no class has two examples. It flatters where one person took all the photos.
        handless: The photos in which no hand was found.
        failures: An error for each unreadable file.
    """

    model: Model
    counts: dict[str, int] = field(default_factory=dict)
    scores: Scores | None = None
    handless: list[Path] = field(default_factory=list)
    failures: list[MediaError] = field(default_factory=list)


def teach(
    data: str | Path, out: str | Path | None = None, model: str | Path | Model = DEFAULT_MODEL, built_ins: bool = True
) -> Lesson:
    """Teach postures from 5 to 20 whole photos of each.

    Args:
        data: A folder with a folder of photos for each posture. One named "unknown" holds hands to leave unnamed.
            Of a set with splits, only train is used.
        out: The model file to write.
        model: The model to start from. What it was taught before is kept.
        built_ins: Whether to keep its built-in postures.

    Raises:
        DatasetError: There are no class folders, or a class has no usable photo.
    """
    if out is not None:
        check_destination(Path(out))
    base = model if isinstance(model, Model) else load_model(model)
    pipeline = Recognizer(base).pipeline
    if not isinstance(pipeline.posture, SecondLook):
        raise UsageError("only the default model, and models taught from it, can be taught")
    lesson, kept = Lesson(base), keepsakes.stored_in(base)
    fresh = _find_hands(pipeline, _examples(Path(data)), lesson)
    # A photo that is given again replaces its earlier self, which also lets it move to another class.
    again = {keepsake.digest for keepsake in fresh}
    kept = [keepsake for keepsake in kept if keepsake.digest not in again] + fresh

    names = sorted({keepsake.label for keepsake in kept})
    with ThreadPoolExecutor(_THREADS) as pool:
        vectors, shapes = map(np.array, zip(*pool.map(partial(keepsakes.views, pipeline.posture), kept), strict=True))
    views = fitting.Views(vectors, shapes, np.array([names.index(keepsake.label) for keepsake in kept]))
    lesson.model = _taught_model(base, names, views, built_ins)
    keepsakes.store(kept, lesson.model)
    lesson.model.arrays[LEARNED_FROM] = np.sort([keepsake.digest for keepsake in kept])
    lesson.counts = dict(zip(names, np.bincount(views.classes).tolist(), strict=True))
    if pairs := fitting.cross_validate(views):
        lesson.scores = Scores([names[t] for t, _ in pairs], [UNKNOWN if a is None else names[a] for _, a in pairs])
    if out is not None:
        lesson.model.save(Path(out))
    return lesson


def _examples(data: Path) -> list[Example]:
    if not data.is_dir():
        raise DatasetError(f"{data}: no such folder")
    photos = files_under(data, PHOTO_SUFFIXES)
    if not photos:
        raise DatasetError(f"{data}: holds no photos")
    examples = [example for example in read_class_folders(data, photos) if example.split in (None, "train")]
    if not examples:
        raise DatasetError(f"{data}: has no train split")
    return examples


def _find_hands(pipeline: Pipeline, examples: Sequence[Example], lesson: Lesson) -> list[Keepsake]:
    def search(example: Example) -> list[Candidate]:
        picture = open_photo(example.path, str(example.path)).pixels
        return keepsakes.candidates(pipeline, picture, example.labels[0], example.digest)

    classes = defaultdict(list)
    searches = ahead(ThreadPoolExecutor(_THREADS), search, examples, 2 * _THREADS)
    with progress_bar("Finding hands", len(examples)) as show:
        for done, (example, found) in enumerate(zip(examples, searches, strict=True)):
            show(done)
            try:
                if hands := found.result():
                    classes[example.labels[0]].append(hands)
                else:
                    lesson.handless.append(example.path)
            except MediaError as error:
                lesson.failures.append(error)
    if empty := sorted({example.labels[0] for example in examples} - classes.keys()):
        raise DatasetError(f"no hand was found in any readable photo of {', '.join(map(repr, empty))}")
    return [keepsake for photos in classes.values() for keepsake in keepsakes.shown_hands(photos)]


def _taught_model(base: Model, names: Sequence[str], views: fitting.Views, built_ins: bool) -> Model:
    model = base.part(*base.stages)
    stage = model.stages["posture"]
    stage["postures"] = stage["postures"] if built_ins else []
    model.labels = base.labels[: len(stage["postures"])]
    model.labels += [name for name in names if name not in (*model.labels, UNKNOWN)]
    stage |= {"kind": "taught", "places": [None if name == UNKNOWN else model.labels.index(name) for name in names]}
    model.arrays |= {f"posture/{name}": array for name, array in fitting.fit(views)._asdict().items()}
    model.about["description"] = "Taught postures. The file holds a small crop of each example's hand"
    return model
