import json as json_format
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from handcue.cli.common import JsonOption, ModelOption, check_report_path, complain
from handcue.media.tables import printable
from handcue.models.file import load_model
from handcue.recognizer import DEFAULT_MODEL


def evaluate(
    data: Annotated[Path, Argument(help="Class folders, MNIST, HaGRID, Pascal VOC or YOLO.")],
    model: ModelOption = DEFAULT_MODEL,
    json: JsonOption = False,
    split: Annotated[
        Literal["train", "val", "test", "all"] | None, Option(help="By default test, or else val.")
    ] = None,
    report: Annotated[Path | None, Option(help="An HTML report to write.")] = None,
) -> None:
    """Measure a model on labelled pictures."""
    from handcue.datasets.readers import read_dataset
    from handcue.evaluation import evaluate as evaluating

    if report:
        check_report_path(report)
    evaluation = evaluating.evaluate(load_model(model), read_dataset(data), split)
    for failure in evaluation.failures:
        complain(failure)
    scores = evaluation.scores
    if json:
        print(json_format.dumps(evaluation.to_dict()))
    else:
        print(f"Accuracy: {scores.summary()}", *evaluation.notes, "", sep="\n")
        print(f"{'pictures':>8} {'recall':>7} {'precision':>9}  class")
        for name, entry in scores.per_class().items():
            precision = "" if entry["precision"] is None else f"{entry['precision']:.1%}"
            print(f"{entry['count']:>8} {entry['recall']:>7.1%} {precision:>9}  {printable(name)}")
        print("", *map(printable, scores.confusions()), sep="\n")
    if report:
        evaluation.report(f"{Path(model).name} on {data.resolve().name}").save(report)
    raise Exit(1 if evaluation.failures else 0)
