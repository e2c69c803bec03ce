"""A model on labelled pictures or clips, through the pipeline that users run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from handcue.datasets.clips import ClipReader
from handcue.datasets.example import Example
from handcue.errors import DatasetError, MediaError
from handcue.evaluation.detections import Detections, eager_recognizer, score_boxes
from handcue.evaluation.photos import named_postures
from handcue.evaluation.report import Report
from handcue.evaluation.scores import Scores
from handcue.media.drawing import annotate
from handcue.media.frame import Frame
from handcue.models.file import LEARNED_FROM, Model
from handcue.progress import progress_bar
from handcue.recognizer import Recognizer
from handcue.results import UNKNOWN, Result

IDLE_LABELS = frozenset({"no_gesture", UNKNOWN})
_MISTAKES_SHOWN = 24


class Answer(NamedTuple):
    """Several gestures in one example are joined with a plus. A clip's result holds only its motions."""

    example: Example
    truth: str
    given: str
    result: Result

    @property
    def score(self) -> float:
        return max([0.0, *(hand.score for hand in self.result.hands), *(event.score for event in self.result.events)])

    def picture(self) -> np.ndarray:
        """The photo with what was found in it, or the clip's middle frame."""
        if not self.example.clip:
            return annotate(self.example.picture(), self.result)
        return next(islice(ClipReader().frames(self.example), self.result.frame // 2, None)).pixels


@dataclass
class Evaluation:
    """``answers`` are for the pictures of classes that the model has. ``failures`` are the unreadable files."""

    answers: list[Answer]
    notes: list[str]
    failures: list[MediaError]
    detections: Detections | None = None

    @property
    def scores(self) -> Scores:
        return Scores([answer.truth for answer in self.answers], [answer.given for answer in self.answers])

    def headlines(self) -> list[str]:
        return [f"Accuracy: {self.scores.summary()}", *([self.detections.summary()] if self.detections else [])]

    def mistakes(self) -> list[Answer]:
        """The surest wrong answers."""
        return sorted((a for a in self.answers if a.truth != a.given), key=lambda a: -a.score)[:_MISTAKES_SHOWN]

    def to_dict(self) -> dict[str, Any]:
        mistakes = [
            {"source": str(a.example.path), "truth": a.truth, "given": a.given, "score": round(a.score, 3)}
            for a in self.mistakes()
        ]
        boxes = self.detections.to_dict() if self.detections else {}
        return {**self.scores.to_dict(), **boxes, "mistakes": mistakes, "notes": self.notes}

    def report(self, title: str) -> Report:
        report, scores = Report(title), self.scores
        report.text(*self.headlines(), *self.notes)
        report.section("Classes")
        report.table(
            ["class", "examples", "recall", "precision"], ([k, *v.values()] for k, v in scores.per_class().items())
        )
        if self.detections:
            report.section(
                "Boxes", "A box is right at an IoU of 0.5. Recall and precision are at the default threshold."
            )
            rows = ([name, *entry.values()] for name, entry in self.detections.classes.items())
            report.table(["class", "boxes", "recall", "precision", "AP50", "AP50-95"], rows)
            report.plot("recall", "precision", self.detections.curves)
        report.section("Confusion")
        report.confusion(scores)
        report.section("Worst mistakes")
        report.gallery(
            (a.picture(), f"{a.truth} as {a.given} ({a.score:.2f}): {a.example.path.name}") for a in self.mistakes()
        )
        return report


def motions_in(recognizer: Recognizer, frames: Iterable[Frame]) -> Result:
    """The last frame's result, with all of the clip's motions in place of its hands."""
    tracker, events = recognizer.tracker(), []
    for count, frame in enumerate(frames):
        events += tracker.step(frame).events
        last = Result([], frame.size, frame=count)
    return replace(last, events=[event for event in events + tracker.finish() if event.kind == "motion"])


def evaluate(model: Model, examples: Sequence[Example], split: str | None = None) -> Evaluation:
    """Score a split ("all" for every picture); by default the test split, or else validation, or else everything.

    A picture is right when its true postures are reported and no other; a clip, when it gives its one motion.
    Those that the model learned from never count.
    """
    splits = {example.split for example in examples}
    split = split or next((name for name in ("test", "val") if name in splits), "all")
    chosen = [example for example in examples if split in ("all", example.split)]
    learned = set(model.arrays[LEARNED_FROM].tolist()) if LEARNED_FROM in model.arrays else set()
    recognizer, evaluation = Recognizer(model), Evaluation([], [f"Split: {split}."], [])
    others, seen, labels = [], 0, set(recognizer.known_gestures)
    reader = ClipReader()
    boxed, eager = list[tuple[Example, Result]](), eager_recognizer(model)
    with progress_bar("Evaluating", len(chosen)) as show:
        for done, example in enumerate(chosen):
            show(done)
            try:
                if learned and example.digest in learned:
                    seen += 1
                    continue
                picture = example.path if example.pixels is None else example.picture()
                if example.clip:
                    result = motions_in(recognizer, reader.frames(example))
                else:
                    result = recognizer.recognize(picture, "rgb")
                if example.boxes is not None:
                    boxed.append((example, eager.recognize(picture, "rgb")))
            except MediaError as error:
                evaluation.failures.append(error)
                continue
            truths = set(example.labels) - (IDLE_LABELS - labels)
            given = [*named_postures(result.hands), *(event.gesture for event in result.events)]
            if truths <= labels:
                truth, answer = ("+".join(sorted(names)) or UNKNOWN for names in (truths, given))
                evaluation.answers.append(Answer(example, truth, answer, result))
            else:
                others.append(bool(set(given) - truths))
    if seen:
        evaluation.notes.append(f"{seen} examples that the model learned from were left out.")
    if others:
        share = f"{sum(others) / len(others):.1%}"
        evaluation.notes.append(
            f"{len(others)} examples of classes that the model lacks were left out; it named {share} of them."
        )
    if not evaluation.answers:
        causes = [*evaluation.notes, *map(str, evaluation.failures[:1])]
        raise DatasetError(f"nothing is left to score. {' '.join(causes)}")
    evaluation.detections = score_boxes(boxed, model.labels)
    return evaluation
