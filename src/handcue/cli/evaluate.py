import json as json_format
import sys
from pathlib import Path
from typing import Any

import click

from handcue.cli.common import check_report_path, complain, json_option, model_option, needing
from handcue.datasets.readers import read_dataset
from handcue.datasets.readers.clips import read_clips
from handcue.evaluation import evaluate as evaluating
from handcue.media.tables import printable
from handcue.models.file import load_model


def _row(entry: dict[str, Any]) -> str:
    precision = "" if entry["precision"] is None else f"{entry['precision']:.1%}"
    return f"{entry['count']:>8} {entry['recall']:>7.1%} {precision:>9}"


@click.command()
@click.argument("data", type=Path)
@model_option
@json_option
@click.option("--split", type=click.Choice(["train", "val", "test", "all"]), help="By default test, or else val.")
@click.option("--report", type=Path, help="An HTML report to write.")
def evaluate(data: Path, model: str, json: bool, split: str | None, report: Path | None) -> None:
    """Measure a model on labelled pictures or clips.

    DATA is class folders, MNIST, HaGRID, Pascal VOC, COCO, YOLO or ChaLearn.
    """
    if report:
        check_report_path(report)
    loaded = load_model(model)
    # Only the model tells folders of frames from folders of photos.
    read = read_clips if loaded.stages.get("motion", {}).get("kind") == "two-stream" else read_dataset
    evaluation = evaluating.evaluate(loaded, read(data), split)
    for failure in evaluation.failures:
        complain(failure)
    scores = evaluation.scores
    if json:
        print(json_format.dumps(evaluation.to_dict()))
    else:
        print(*evaluation.headlines(), *evaluation.notes, "", sep="\n")
        print(f"{'examples':>8} {'recall':>7} {'precision':>9}  class")
        for name, entry in scores.per_class().items():
            print(f"{_row(entry)}  {printable(name)}")
        print("", *map(printable, scores.confusions()), sep="\n")
        if evaluation.detections:
            print(f"\n{'boxes':>8} {'recall':>7} {'precision':>9} {'AP50':>6}  class")
            for name, entry in evaluation.detections.classes.items():
                print(f"{_row(entry)} {entry['AP50']:>6.3f}  {printable(name)}")
    if report:
        with needing("train"):
            evaluation.report(f"{Path(model).name} on {data.resolve().name}").save(report)
    sys.exit(1 if evaluation.failures else 0)
