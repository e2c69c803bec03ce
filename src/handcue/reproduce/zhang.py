"""Zhang and Li: fused skin segmentation in front of YOLOv4, beside SSD and YOLOv3."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from handcue.datasets.example import Example
from handcue.datasets.splits import Splits, split
from handcue.evaluation.evaluate import evaluate
from handcue.evaluation.masks import mask_iou, mean_iou, read_masked
from handcue.evaluation.photos import HARD_COPIES
from handcue.evaluation.report import Report
from handcue.recognizer import Recognizer
from handcue.reproduce.study import Study, spread
from handcue.skin.segmentation import METHODS, masked
from handcue.training.detection.recipe import DEPTH, WIDTH, DetectorRun
from handcue.training.loop import predict
from handcue.training.request import Request

_MINUTES, _SIZE, _WATCHED = 20, 96, 64
_PLAIN, _SEGMENTED = "YOLOv4", "YOLOv4, segmented"
_NETWORKS = {
    "SSD": (Request("ssd"), "82.6%"),
    "YOLOv3": (Request("yolov3"), "lower (value lost)"),
    _PLAIN: (Request("yolov4", segment=False), "not tried"),
    _SEGMENTED: (Request("yolov4", segment=True), "99%"),
}
_GOOD_ENOUGH = 0.9
Outcomes = list[dict[str, Any]]


def _segmentations(report: Report, folder: Path) -> None:
    pairs = read_masked(folder)
    report.section(
        "Three segmentations",
        f"Mean IoU on {len(pairs)} test pictures of HGR1 and HGR2B (Kawulok, Kawulok, Nalepa and Smolka), downscaled. "
        "Each method's ranges were fitted on the training pictures. The paper compares them by eye.",
    )
    report.table(["method", "IoU"], ([name, f"{mean_iou(method, pairs):.3f}"] for name, method in METHODS.items()))
    for picture, truth in pairs[:: max(len(pairs) // 5, 1)]:
        masks = {name: method(picture) for name, method in METHODS.items()}
        shown = [(masked(picture, mask), f"{name}: {mask_iou(mask, truth):.2f}") for name, mask in masks.items()]
        report.gallery([(picture, "picture"), *shown])
        report.text("")


def _boxed(examples: Sequence[Example]) -> list[Example]:
    """With the default model's box; a picture in which it finds no hand is left out."""
    recognizer = Recognizer(max_hands=1)
    results = ((example, recognizer.recognize(example.path)) for example in examples)
    return [replace(e, boxes=np.array([r.hands[0].box]) / (r.size * 2)) for e, r in results if r.hands]


def _trial(splits: Splits, request: Request) -> dict[str, Any]:
    run, rng = DetectorRun(splits.train, request), np.random.default_rng(0)
    watched = splits.val[:: max(len(splits.val) // _WATCHED, 1)]
    inputs, truths = np.stack([run.prepare(e) for e in watched]), [run.labels.index(e.labels[0]) for e in watched]
    history = run.train(
        lambda: {"accuracy": np.mean(predict(run.network, inputs, 1).max(1).argmax(1) == truths).item()}
    )
    model = run.model()
    evaluation = evaluate(model, splits.test, "all")
    assert evaluation.detections
    tilted = [Example(e.path, e.labels, pixels=HARD_COPIES["tilt"](e.picture(), rng)) for e in splits.test]
    recognizer, started = Recognizer(model), time.process_time()
    for example in tilted:
        recognizer.recognize(example.picture(), "rgb")
    milliseconds = 1000 * (time.process_time() - started) / len(tilted)
    return {
        "accuracy": evaluation.scores.accuracy,
        "tilted": evaluate(model, tilted, "all").scores.accuracy,
        "mAP50": evaluation.detections.mean("AP50"),
        "milliseconds": milliseconds,
        "history": history,
    }


def _mean(outcomes: Outcomes, figure: str) -> float:
    return float(np.mean([outcome[figure] for outcome in outcomes]))


def _steps_to_learn(outcomes: Outcomes) -> float:
    firsts = (next((h["step"] for h in o["history"] if h["accuracy"] >= _GOOD_ENOUGH), np.inf) for o in outcomes)
    return float(np.mean(list(firsts)))


def _comparison(report: Report, title: str, splits: Splits, study: Study) -> None:
    def outcomes_of(request: Request) -> Outcomes:
        request = replace(request, size=_SIZE, minutes=_MINUTES * study.share)
        return study.repeat(f"{title} {request}", lambda seed: _trial(splits, replace(request, seed=seed)))

    runs = {name: outcomes_of(request) for name, (request, _) in _NETWORKS.items()}
    report.section(title, f"{len(splits.train)} training and {len(splits.test)} test pictures.")
    report.table(
        ["network", "paper", "accuracy", "tilted by 30°", "mAP50", "ms a picture", "steps", "steps to 90% on val"],
        (
            [
                name,
                _NETWORKS[name][1],
                *(spread([outcome[figure] for outcome in outcomes]) for figure in ("accuracy", "tilted")),
                f"{_mean(outcomes, 'mAP50'):.3f}",
                f"{_mean(outcomes, 'milliseconds'):.2f}",
                outcomes[0]["history"][-1]["step"],
                f"{_steps_to_learn(outcomes):.0f}".replace("inf", "never"),
            ]
            for name, outcomes in runs.items()
        ),
    )
    gain = _mean(runs[_SEGMENTED], "accuracy") - _mean(runs[_PLAIN], "accuracy")
    sooner = _steps_to_learn(runs[_SEGMENTED]) < _steps_to_learn(runs[_PLAIN])
    report.text(
        f"Segmenting {'helps' if gain > 0 else 'does not help'}: it changes accuracy by {100 * gain:+.1f} points. "
        f"It {'shortens' if sooner else 'does not shorten'} training, which the paper claims."
    )
    histories = {name: outcomes[0]["history"] for name, outcomes in runs.items()}
    steps = {name: [record.pop("step") for record in history] for name, history in histories.items()}
    report.plot("step", "val accuracy", {k: (steps[k], [h["accuracy"] for h in v]) for k, v in histories.items()})
    losses = {k: [sum(h.values()) - h["accuracy"] - h["seconds"] for h in v] for k, v in histories.items()}
    report.plot("step", "loss", {name: (steps[name], values) for name, values in losses.items()})


def reproduce(data: Path, study: Study) -> Report:
    report = Report("Zhang: fused skin segmentation and YOLOv4")
    digits = study.read(data, "digits")
    _segmentations(report, data / "skin-masks" / "test")
    examples = _boxed(digits)
    report.section(
        "Four detectors",
        "The authors' set is not public. Ours is the ten postures of the Sign Language Digits Dataset (Mavi and "
        f"Dikle): close-ups on a plain wall, with model-labelled boxes for {len(examples)} of {len(digits)}.",
        f"Each network trains from random weights for {_MINUTES * study.share:g} minutes, at width {WIDTH}, depth "
        f"{DEPTH} and {_SIZE} pixels. The published size is 1, 1 and 416 (SSD: 300). Runs of each: {study.runs}.",
    )
    _comparison(report, "Split at random", split([replace(example, split=None) for example in examples]), study)
    _comparison(report, "On unseen people", split(examples), study)
    return report
