import json as json_format
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

from handcue.cli.common import JsonOption, ModelOption, check_report_path, complain, needing
from handcue.media.tables import printable
from handcue.models.file import load_model
from handcue.recognizer import DEFAULT_MODEL


def _row(entry: dict[str, Any]) -> str:
    precision = "" if entry["precision"] is None else f"{entry['precision']:.1%}"
    return f"{entry['count']:>8} {entry['recall']:>7.1%} {precision:>9}"


def evaluate(
    data: Annotated[Path, Argument(help="Class folders, MNIST, HaGRID, Pascal VOC, COCO, YOLO or ChaLearn.")],
    model: ModelOption = DEFAULT_MODEL,
    json: JsonOption = False,
    split: Annotated[
        Literal["train", "val", "test", "all"] | None, Option(help="By default test, or else val.")
    ] = None,
    report: Annotated[Path | None, Option(help="An HTML report to write.")] = None,
) -> None:
    """Measure a model on labelled pictures or clips."""
    from handcue.datasets.readers import read_dataset
    from handcue.datasets.readers.clips import read_clips
    from handcue.evaluation import evaluate as evaluating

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
    raise Exit(1 if evaluation.failures else 0)
