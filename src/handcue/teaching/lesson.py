"""Class folders of photos or clips in, a model that knows them out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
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
from handcue.media.photos import PHOTO_SUFFIXES
from handcue.media.sources import MEDIA_SUFFIXES
from handcue.models.file import LEARNED_FROM, Model, check_destination, load_model
from handcue.posture.second_look import SecondLook
from handcue.progress import progress_bar
from handcue.recognizer import DEFAULT_MODEL, Recognizer
from handcue.teaching import motions, postures
from handcue.teaching.fitting import Views, cross_validate
from handcue.teaching.keepsakes import store, stored_in

_THREADS = 2


@dataclass
class Lesson:
    """What teaching gave.

    Attributes:
        model: Pass it to ``Recognizer``.
        counts: How many examples each taught class has, with those of earlier lessons.
        scores: Cross-validated; None if no class has two examples. It flatters where one person took all the photos.
        handless: The files in which no hand was found.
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
    """Teach postures from 5 to 20 whole photos of each, and motions from 3 to 10 clips.

    Args:
        data: A folder with a folder of files for each gesture. One named "unknown" holds hands to leave unnamed.
            Of a set with splits, only train is used.
        out: The model file to write.
        model: The model to start from. What it was taught before is kept.
        built_ins: Whether to keep its built-in gestures. Taught motions always replace the swipes and the wave.

    Raises:
        DatasetError: There are no class folders, or a class has no usable file.
    """
    if out is not None:
        check_destination(Path(out))
    base = model if isinstance(model, Model) else load_model(model)
    pipeline = Recognizer(base).pipeline
    if not isinstance(pipeline.posture, SecondLook):
        raise UsageError("only the default model, and models taught from it, can be taught")
    photos, clips = _examples(Path(data))
    lesson = Lesson(deepcopy(base))
    if not built_ins:
        _drop_built_ins(lesson.model)
    candidates = _from_files(partial(postures.candidates, pipeline), photos, lesson)
    recordings = _from_files(partial(motions.record, pipeline), clips, lesson)
    fresh = {
        "posture": [keepsake for found in candidates for keepsake in postures.shown_hands(found)],
        "motion": [keepsake for found in recordings for (keepsake,) in found],
    }
    learners: dict[str, Callable[..., Views]] = {
        "posture": partial(postures.learn, look=pipeline.posture),
        "motion": motions.learn,
    }
    digests, truths, answers = [], list[str](), list[str]()
    for slot, learn in learners.items():
        # A file that is given again replaces its earlier self, which also lets it move to another class.
        again = {keepsake.digest for keepsake in fresh[slot]}
        if kept := [keepsake for keepsake in stored_in(base, slot) if keepsake.digest not in again] + fresh[slot]:
            counts = Counter(keepsake.label for keepsake in kept)
            scores = cross_validate(learn(lesson.model, keepsakes=kept), list(counts))
            store(kept, lesson.model, slot)
            lesson.counts |= dict(sorted(counts.items()))
            digests += [keepsake.digest for keepsake in kept]
            truths += scores.truths
            answers += scores.answers
    lesson.scores = Scores(truths, answers) if truths else None
    lesson.model.arrays[LEARNED_FROM] = np.sort(digests)
    lesson.model.about["description"] = "Taught gestures. The file holds a small crop of the hand in each example photo"
    if out is not None:
        lesson.model.save(Path(out))
    return lesson


def _drop_built_ins(model: Model) -> None:
    model.labels, model.stages["posture"]["postures"] = [], []
    if model.stages.get("motion", {}).get("kind") == "swipes":
        del model.stages["motion"]


def _examples(data: Path) -> tuple[list[Example], list[Example]]:
    """The photos and the clips."""
    if not data.is_dir():
        raise DatasetError(f"{data}: no such folder")
    files = files_under(data, MEDIA_SUFFIXES)
    if not files:
        raise DatasetError(f"{data}: holds no photos or clips")
    examples = [example for example in read_class_folders(data, files) if example.split in (None, "train")]
    if not examples:
        raise DatasetError(f"{data}: has no train split")
    photos = [example for example in examples if example.path.suffix.lower() in PHOTO_SUFFIXES]
    return photos, [example for example in examples if example.path.suffix.lower() not in PHOTO_SUFFIXES]


def _from_files[Found](
    search: Callable[[Example], list[Found]], examples: Sequence[Example], lesson: Lesson
) -> list[list[list[Found]]]:
    """For each class, what is found in each of its files. The lesson is told of those that give nothing."""
    classes = defaultdict(list)
    searches = ahead(ThreadPoolExecutor(_THREADS), search, examples, 2 * _THREADS)
    with progress_bar("Finding hands", len(examples)) as show:
        for done, (example, future) in enumerate(zip(examples, searches, strict=True)):
            show(done)
            try:
                if found := future.result():
                    classes[example.labels[0]].append(found)
                else:
                    lesson.handless.append(example.path)
            except MediaError as error:
                lesson.failures.append(error)
    if empty := sorted({example.labels[0] for example in examples} - classes.keys()):
        causes = "".join(f"; {failure}" for failure in lesson.failures[:1])
        raise DatasetError(f"no hand was found in any readable file of {', '.join(map(repr, empty))}{causes}")
    return list(classes.values())
