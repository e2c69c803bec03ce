"""The ablations of the two-stream network, at the light size."""

import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from handcue.datasets.splits import split
from handcue.evaluation.evaluate import evaluate
from handcue.evaluation.report import Report
from handcue.evaluation.scores import Scores
from handcue.models.assembly import build_stage
from handcue.models.file import load_model
from handcue.motion.flow import Flow
from handcue.recognizer import DEFAULT_MODEL
from handcue.reproduce.he import hmm
from handcue.reproduce.study import Study
from handcue.runtime import Runtime
from handcue.training.he.films import shoot
from handcue.training.he.recipe import LIGHT_WIDTH, default_steps, sampling_for, train_two_stream
from handcue.training.nets.two_stream import Design
from handcue.training.request import Request

_FULL = Design(LIGHT_WIDTH)
_DESIGNS = {
    "two streams": (replace(_FULL, attention="none", key="none"), "64.57%"),
    "+ ECA": (replace(_FULL, key="none"), "65.84%"),
    "+ ECA + hand shape": (_FULL, "66.23%"),
    "the same, Max fusion": (replace(_FULL, fusion="max"), "lower (value lost)"),
    "the same, Sum fusion": (replace(_FULL, fusion="sum"), "lower (value lost)"),
    "the same, middle frame for key frame": (replace(_FULL, key="middle"), None),
    "the same, ECA on features": (replace(_FULL, attention="features"), None),
}


class Experiment:
    """One set of clips, split by person. The people set aside as validation are tested on too: nothing is chosen."""

    def __init__(self, data: Path, name: str, study: Study) -> None:
        splits = split(study.read(data, name), group=r"p\d+")
        self.name, self.train, self.test, self._study = name, splits.train, splits.val + splits.test, study
        self.truths, base = [example.labels[0] for example in self.test], load_model(DEFAULT_MODEL)
        self._request = Request("two-stream", steps=study.steps(default_steps(self.train)))
        self.sampling = sampling_for(self.train[0], base, self._request)
        self.films, self.test_films = (
            [np.load(path) for path in shoot(part, self.sampling, base, study.folder)]
            for part in (self.train, self.test)
        )

    def run(self, design: Design) -> list[dict[str, Any]]:
        def trial(seed: int) -> dict[str, Any]:
            model = train_two_stream(self.train, replace(self._request, seed=seed), design, self._study.folder)
            stage, started = build_stage(model, "motion", Runtime()), time.process_time()
            answers = [stage.name(film)[0] for film in self.test_films]
            milliseconds = 1000 * (time.process_time() - started) / len(answers)
            return {"answers": answers, "ms": milliseconds, "events": evaluate(model, self.test, "all").scores.accuracy}

        return self._study.repeat(f"{self.name} {design}", trial)


def _flow_milliseconds(film: np.ndarray) -> float:
    flow, greys, started = Flow(), film["grey"].copy(), time.process_time()
    for before, after in pairwise(greys):
        flow(before, after)
    return 1000 * (time.process_time() - started) / max(len(greys) - 1, 1)


def _ablation(report: Report, experiment: Experiment) -> None:
    truths, people = experiment.truths, [len({e.person for e in part}) for part in (experiment.train, experiment.test)]
    report.section(
        experiment.name,
        f"{len(experiment.train)} training clips of {people[0]} people, and {len(truths)} test clips of {people[1]} "
        f"others. {experiment.sampling}.",
    )
    baseline = hmm.classify(experiment.films, [e.labels[0] for e in experiment.train], experiment.test_films)
    rows: list[list[object]] = [["coupled HMM", "60.07%", Scores(truths, baseline).summary(), None, None]]
    for name, (design, paper) in _DESIGNS.items():
        outcomes = experiment.run(design)
        scores = Scores(truths * len(outcomes), [answer for outcome in outcomes for answer in outcome["answers"]])
        events, milliseconds = (np.mean([outcome[key] for outcome in outcomes]).item() for key in ("events", "ms"))
        rows.append([name, paper, scores.summary(), events, f"{milliseconds:.1f}"])
    report.table(["network", "paper (ChaLearn)", "whole clip right", "as a stream: one right event", "ms"], rows)
    flow = _flow_milliseconds(max(experiment.test_films, key=len))
    report.text(
        f"Latency: the last column is stacking and the network, on one core. Flow takes {flow:.2f} ms a frame, as "
        "frames arrive. The paper has 11 ms for flow and 200 ms in all, on a Titan X."
    )


def reproduce(data: Path, study: Study) -> Report:
    report = Report("He: two streams, channel attention and hand shape")
    report.text(
        "The paper's figures are for ChaLearn 2013, and are not reproduced: these are other sets, and a network an "
        f"eighth as wide, from random weights, at {study.share:.0%} of its full steps. The default model stands in for "
        f"SSD. Runs of each, pooled: {study.runs}. An interval takes the clips for independent.",
    )
    for name in ("home-commands", "isl-signs"):
        _ablation(report, Experiment(data, name, study))
    return report
