"""The report on Du and Tan's paper, from Marcel's static hand postures."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from handcue.boxes import iou, suppress
from handcue.datasets.example import Example
from handcue.datasets.hands import Photo
from handcue.errors import DatasetError
from handcue.evaluation.evaluate import evaluate
from handcue.evaluation.report import Report
from handcue.evaluation.scores import Scores
from handcue.locate.bisl import PAPER_SHARES, Bisl
from handcue.reproduce.du.baselines import TemplateMatcher, sliding_window
from handcue.reproduce.du.crops import CropTrials
from handcue.reproduce.study import Study, spread
from handcue.skin.ellipse import Ellipse
from handcue.skin.likelihood import SkinLikelihood
from handcue.training.du import recipe
from handcue.training.du.recipe import COMMON_ELLIPSE, Cascade, marked_photos
from handcue.training.du.samples import plain_crops
from handcue.training.request import Request

_BACKGROUNDS = ("uniform", "complex")
_RANKS = range(1, 9)
_TRAINING_SIZES = (10, 30, 100, 300)
_IMAGE_SIZES = ((360, 240), (640, 480), (1280, 720))
_PAPER, _PAPER_113, _OURS = "paper's recipe, Cb 103", "paper's recipe, Cb 113", "our recipe, Cb 113"


def reproduce(data: Path, study: Study) -> Report:
    examples = study.read(data, "marcel")
    train = [example for example in examples if example.split == "train"]
    tests = {name: [e for e in examples if e.split == "test" and e.path.parent.name == name] for name in _BACKGROUNDS}
    if not (train and all(tests.values())):
        raise DatasetError("marcel needs Marcel-Train/CLASS, and Marcel-Test/CLASS/uniform and complex")
    photos = marked_photos(train)
    cascades = {
        _PAPER: Cascade(photos, Ellipse(), paper=True),
        _PAPER_113: Cascade(photos, COMMON_ELLIPSE, paper=True),
        _OURS: Cascade(photos, COMMON_ELLIPSE),
    }
    report = Report("Du: skin likelihood, bitwise proposals and a small CNN")
    report.text(
        f"Marcel's Static Hand Posture Database (Idiap) has no boxes, so they are model-labelled by the default model, "
        f"which found a hand in {len(photos)} of {len(train)} training pictures. Grey pictures are left out.",
        f"{study.runs} runs of each training, at {study.share:.0%} of the full steps.",
    )
    _recall(report, cascades, {name: marked_photos(part) for name, part in tests.items()})
    _crop_accuracy(report, cascades, study)
    _whole_cascade(report, cascades, tests, study)
    _times(report, cascades[_PAPER_113], photos[:: max(len(photos) // 10, 1)])
    return report


def _templates(cascade: Cascade) -> TemplateMatcher:
    crops = plain_crops([sample for sample in cascade.samples if sample.label < len(cascade.classes)])
    return TemplateMatcher([crops.pixels[crops.classes == c].mean(axis=0).astype(np.uint8) for c in set(crops.classes)])


def _recall(report: Report, cascades: dict[str, Cascade], tests: dict[str, list[Photo]]) -> None:
    report.section(
        "Recall of the proposals",
        "The share of official test pictures where one of the best k windows has an IoU of 0.5 with the hand's square.",
        "The paper reports 100% at k = 1 on simple backgrounds and at k = 4 on complex ones, and gives no criterion.",
    )
    lines = {}
    for background, photos in tests.items():
        for name, cascade in cascades.items():
            locator, scenes = (
                cascade.locator(proposals=8),
                Cascade(photos, cascade.ellipse).scenes,
            )
            lines[f"{background}: {name}"] = _recalls([(locator.boxes(s.likelihood), s.windows) for s in scenes])
        matcher, shares = _templates(cascades[_PAPER_113]), np.array(cascades[_PAPER_113].locator_settings["shares"])
        matches = [matcher(s.photo.picture, s.likelihood, shares * min(s.likelihood.shape), 8) for s in scenes]
        lines[f"{background}: templates"] = _recalls(list(zip(matches, (s.windows for s in scenes), strict=True)))
    report.table(["k", *_RANKS], ([name, *recalls] for name, recalls in lines.items()))
    report.plot("k", "recall", {name: (_RANKS, recalls) for name, recalls in lines.items()})


def _recalls(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[float]:
    return [float(np.mean([(iou(boxes[:k], hands) >= 0.5).any() for boxes, hands in pairs])) for k in _RANKS]


def _crop_accuracy(report: Report, cascades: dict[str, Cascade], study: Study) -> None:
    steps = study.steps(recipe.PAPER_STEPS)
    paper, common = CropTrials(cascades[_PAPER], steps), CropTrials(cascades[_PAPER_113], steps)
    trials: dict[str, tuple[Callable[[int], Any], str | None]] = {
        "split after augmenting, Cb 103": (paper.split_after_augmenting, "96.1%"),
        "split after augmenting, Cb 113": (common.split_after_augmenting, None),
        "split first, Cb 103": (paper.split_first, None),
        "split first, Cb 113": (common.split_first, None),
        "split first, Cb 113, unbalanced": (partial(common.split_first, balanced=False), "about 93%"),
        "split first, Cb 113, one reject class": (partial(common.split_first, one_reject=True), "worse than four"),
    }
    outcomes = {name: [Scores(**pairs) for pairs in study.repeat(name, trial)] for name, (trial, _) in trials.items()}
    report.section(
        "The network on crops",
        "The paper splits 7,000 crops after augmenting, so copies of a test crop are in training: it leaks.",
        "Splitting the pictures first still flatters, since Marcel has near-identical frames and no person ids.",
    )
    rows = (
        [name, spread([scores.accuracy for scores in outcomes[name]]), claim] for name, (_, claim) in trials.items()
    )
    report.table(["protocol", "ours", "paper"], rows)
    report.text("Confusion under the paper's protocol:")
    report.confusion(outcomes["split after augmenting, Cb 103"][0])

    report.section("Accuracy against training size", "The paper finds the two alike beyond 100 samples.")
    few = CropTrials(cascades[_PAPER_113], study.steps(recipe.PAPER_STEPS // 4))
    runs = study.repeat("training size", partial(few.by_training_size, sizes=_TRAINING_SIZES))
    means = {name: np.mean([run[name] for run in runs], axis=0).tolist() for name in runs[0]}
    report.table(["crops of each gesture", *_TRAINING_SIZES], ([name, *shares] for name, shares in means.items()))
    report.plot(
        "crops of each gesture", "accuracy", {name: (_TRAINING_SIZES, v) for name, v in means.items()}, log_x=True
    )


def _whole_cascade(report: Report, cascades: dict[str, Cascade], tests: dict[str, list[Example]], study: Study) -> None:
    def trial(cascade: Cascade, seed: int) -> dict[str, Any]:
        steps = study.steps(recipe.PAPER_STEPS if cascade.paper else recipe.STEPS)
        model = cascade.model(Request("bisl", steps=steps, seed=seed))
        return {name: asdict(evaluate(model, part).scores) for name, part in tests.items()}

    report.section(
        "The whole cascade on the official test set",
        "A picture is right when its gesture is reported and no other is. The paper has no such figure.",
    )
    outcomes = {name: study.repeat(f"whole {name}", partial(trial, cascade)) for name, cascade in cascades.items()}

    def pooled(run: dict[str, Any], backgrounds: Sequence[str]) -> Scores:
        return Scores(*([name for b in backgrounds for name in run[b][side]] for side in ("truths", "answers")))

    columns = {"uniform": ["uniform"], "complex": ["complex"], "both": _BACKGROUNDS}
    rows = (
        [name, *(spread([pooled(run, backgrounds).accuracy for run in runs]) for backgrounds in columns.values())]
        for name, runs in outcomes.items()
    )
    report.table(["cascade", *columns], rows)
    report.confusion(pooled(outcomes[_OURS][0], _BACKGROUNDS))


def _times(report: Report, cascade: Cascade, photos: Sequence[Photo]) -> None:
    weights, matcher = cascade.locator_settings["weights"], _templates(cascade)
    skin, locator = SkinLikelihood(**asdict(cascade.ellipse)), Bisl(weights)

    def slide(picture: np.ndarray) -> None:
        likelihood = skin(picture)
        suppress(*sliding_window(likelihood, weights, np.multiply(PAPER_SHARES, min(likelihood.shape))), 0.5, 4)

    def match(picture: np.ndarray) -> None:
        likelihood = skin(picture)
        matcher(picture, likelihood, np.multiply(PAPER_SHARES, min(likelihood.shape)), 4)

    def milliseconds(method: Callable[[np.ndarray], object], size: tuple[int, int]) -> str:
        pictures = [cv2.resize(picture, size) for picture in coloured]
        method(pictures[0])
        started = time.perf_counter()
        for picture in pictures:
            method(picture)
        return f"{1000 * (time.perf_counter() - started) / len(pictures):.2f} ms"

    coloured = [scene.photo.picture for scene in Cascade(photos, cascade.ellipse).scenes]
    methods = {
        "BISL": lambda picture: locator.boxes(skin(picture)),
        "sliding window": slide,
        "templates, faces removed": match,
    }
    report.section(
        "Time to propose",
        "From the picture to its four best windows, at the paper's four sizes, on the same likelihood map.",
        "The paper takes 13 ms for a whole picture, and claims 100 to 1,000 times the speed of sliding windows.",
    )
    header = ["method", *(f"{width}x{height}" for width, height in _IMAGE_SIZES)]
    report.table(
        header, ([name, *(milliseconds(method, size) for size in _IMAGE_SIZES)] for name, method in methods.items())
    )
