"""Feng, Wu, Si and Ji: LeNet-5 with and without nested networks and pyramid pooling."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from handcue.datasets.example import Example
from handcue.errors import DatasetError
from handcue.evaluation.report import Report
from handcue.evaluation.scores import Scores
from handcue.posture.classifier import Cropping
from handcue.reproduce.study import Study, spread
from handcue.training import feng
from handcue.training.crops import predictions
from handcue.training.nets.lenet import DESIGNS
from handcue.training.request import Request

_GESTURES, _TRAIN_EACH, _TEST_EACH = "012345", 100, 20
_RATES = (0.001, 0.0008, 0.0005, 0.0003)
_WATCHED = 200
_PAPER = {
    "MNIST": {"nin-spp": "98.2% (probably this set)"},
    "gestures": {"lenet": "82.7% (own set)", "nin-spp": "94.2% (own set)"},
}
Outcomes = list[dict[str, Any]]


class Experiment:
    """One data set, decoded once."""

    def __init__(self, name: str, train: Sequence[Example], test: Sequence[Example], study: Study) -> None:
        self.name, self._study = name, study
        self.labels = sorted({example.labels[0] for example in train})
        self.cropping = Cropping(feng.default_size(train[0]))
        self.train, self.test = (feng.whole_crops(part, self.labels, self.cropping) for part in (train, test))

    def run(self, arch: str = "nin-spp", paper: bool = True, rate: float = feng.PAPER_RATE, **options: Any) -> Outcomes:
        steps = self._study.steps(feng.PAPER_STEPS if paper else feng.default_steps(len(self.train.classes)))
        request = Request(arch, steps=steps, paper=paper, **options)
        watched = self.test.take(slice(_WATCHED))

        def trial(seed: int) -> dict[str, Any]:
            seeded = replace(request, seed=seed)
            network, history = feng.fit(self.train, len(self.labels), self.cropping, seeded, watched, rate)
            answers = predictions(network, self.test, self.cropping)
            scores = Scores(self.test.classes.astype(str).tolist(), answers.astype(str).tolist())
            recalls = [entry["recall"] for entry in scores.per_class().values()]
            return {
                "accuracy": scores.accuracy,
                "classes": recalls,
                "curve": [(h["step"], h["accuracy"]) for h in history],
            }

        return self._study.repeat(f"{self.name} {request} {rate}", trial)


def _accuracy(outcomes: Outcomes) -> str:
    return spread([outcome["accuracy"] for outcome in outcomes])


def _curves(report: Report, runs: dict[str, Outcomes]) -> None:
    means = {name: np.mean([outcome["curve"] for outcome in outcomes], axis=0).T for name, outcomes in runs.items()}
    report.plot("iteration", "test accuracy", {name: (steps, shares) for name, (steps, shares) in means.items()})


def _ablation(report: Report, experiment: Experiment) -> dict[str, Outcomes]:
    ours = experiment.run(paper=False)
    runs = {arch: experiment.run(arch) for arch in DESIGNS}
    order = sorted(runs, key=lambda arch: -np.mean([outcome["accuracy"] for outcome in runs[arch]]))
    agrees = "agrees with" if (order[0], order[-1]) == ("nin-spp", "lenet") else "differs from"
    report.section(
        f"Ablation on {experiment.name}",
        f"{len(experiment.train.classes)} training and {len(experiment.test.classes)} test pictures, "
        f"{experiment.cropping.size} pixels square. The curves use up to {_WATCHED} of them, and decide nothing.",
        f"By the paper's recipe, best first: {', '.join(order)}.",
        f"This {agrees} the paper, where nin-spp is best and lenet worst.",
    )
    runs["nin-spp, our recipe"] = ours
    rows = ([name, _accuracy(outcomes), _PAPER[experiment.name].get(name)] for name, outcomes in runs.items())
    report.table(["network", "ours", "paper"], rows)
    _curves(report, runs)
    return runs


def _gesture_split(examples: Sequence[Example], split: str, each: int) -> list[Example]:
    classes = [[e for e in examples if e.split == split and e.labels == (label,)][:each] for label in _GESTURES]
    if not all(classes):
        raise DatasetError(f"digits needs the folders {split}/0 to {split}/5")
    return [example for members in classes for example in members]


def reproduce(data: Path, study: Study) -> Report:
    digits, mnist = study.read(data, "digits"), study.read(data, "mnist.npz", "mnist")
    report = Report("Feng: a CNN with nested networks and pyramid pooling")
    report.text(
        f"Mean and standard deviation of {study.runs} runs (the paper: 100), at {study.share:.0%} of the full steps.",
        "The paper's recipe is hinge loss and 2,000 iterations of SGD, from a rate of 0.001 that falls 5% every 100. "
        "It gives no batch size; this uses 8. "
        "Our recipe adds batch normalisation, dropout, augmentation, Muon and a cosine schedule.",
        "The authors' gestures are not public. Ours are digits 0 to 5 of the Sign Language Digits Dataset (Mavi and "
        "Dikle), tested on people who are not in training.",
    )
    train, test = ([example for example in mnist if example.split == split] for split in ("train", "test"))
    _ablation(report, Experiment("MNIST", train, test, study))
    parts = _gesture_split(digits, "train", _TRAIN_EACH), _gesture_split(digits, "test", _TEST_EACH)
    gestures = Experiment("gestures", *parts, study)
    runs = _ablation(report, gestures)

    report.section("Each gesture", "The paper finds 0 easiest, and 2 and 3 harder.")
    rows = ([name, *np.mean([o["classes"] for o in outcomes], axis=0).tolist()] for name, outcomes in runs.items())
    report.table(["network", *gestures.labels], rows)

    report.section("Learning rates", "nin-spp on the gestures, by the paper's recipe. The paper finds 0.0005 best.")
    rates = {str(rate): gestures.run(rate=rate) for rate in _RATES}
    report.table(["rate", "ours"], ([rate, _accuracy(outcomes)] for rate, outcomes in rates.items()))
    _curves(report, rates)

    report.section(
        "Hinge against softmax", "nin-spp on the gestures, by the paper's recipe. The paper has no such trial."
    )
    report.table(["loss", "ours"], ([loss, _accuracy(gestures.run(loss=loss))] for loss in ("hinge", "softmax")))

    return report
