from pathlib import Path
from typing import Any

import click

from handcue.cli.common import needing
from handcue.media.tables import printable


@click.command()
@click.argument("arch")
@click.argument("data", type=Path)
@click.option("--out", type=Path, required=True, help="The model file to write.")
@click.option("--minutes", type=float, help="Train for this long.")
@click.option("--steps", type=int, help="Train for this many batches.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Fixes the split, the first weights and the batches.")
@click.option("--resume", is_flag=True, help="Go on with a run that was stopped.")
@click.option("--group", help=r"A pattern that finds the person in a file's name, such as 'p\d+'.")
@click.option("--size", type=click.IntRange(32, 1024), help="The side of the network's input.")
@click.option("--loss", type=click.Choice(["hinge", "softmax"]), default="hinge", help="A classifier's loss.")
@click.option("--pyramid", type=click.Choice(["windows", "bins"]), default="windows", help="Bins keep any shape.")
@click.option("--locator", help="The model that finds hands for a classifier or two-stream.")
@click.option("--paper", is_flag=True, help="Train as the paper did, not by our better recipe.")
@click.option("--width", type=click.FloatRange(0.05, 2), help="A network's width; 1 is as published.")
@click.option("--depth", type=click.FloatRange(0.05, 2), help="A YOLO's depth; 1 is as published.")
@click.option("--segment/--no-segment", default=None, help="Show a detector only skin. By default yolov4 alone does.")
@click.option("--scales", type=click.Choice(["ssd", "he"]), default="ssd", help="SSD's boxes; He's suit small hands.")
@click.option(
    "--attention",
    type=click.Choice(["frames", "features", "none"]),
    help="What two-stream's ECA weighs; the paper's is frames.",
)
@click.option("--fusion", type=click.Choice(["3d", "max", "sum"]), default="3d", help="How two-stream joins streams.")
@click.option("--bidirectional", is_flag=True, help="Stack half of the flows backwards.")
def train(data: Path, out: Path, resume: bool, group: str | None, **options: Any) -> None:
    """Train a model on your own data.

    ARCH is yolov4, yolov3, ssd, bisl, lenet, lenet-spp, lenet-nin, nin-spp or two-stream.
    DATA is class folders, MNIST, YOLO, Pascal VOC, COCO, HaGRID or ChaLearn.
    """
    from handcue.datasets.readers import read_dataset
    from handcue.datasets.readers.clips import read_clips
    from handcue.datasets.splits import split
    from handcue.evaluation.evaluate import evaluate
    from handcue.training.request import Request

    with needing("train"):
        from handcue.training.distributed import rank
        from handcue.training.run import train_model

    options["attention"] = options["attention"] or ("frames" if options["paper"] else "features")
    request = Request(**options)
    splits = split((read_clips if request.arch == "two-stream" else read_dataset)(data), group, request.seed)
    if not rank():
        print(*map(printable, splits.notes), f"Training on {len(splits.train)} examples", sep="\n", flush=True)
    model = train_model(splits, request, out, resume)
    if not rank():
        print(f"Wrote {printable(out)}")
        if splits.test:
            print("On the test split", *evaluate(model, splits.test, "all").headlines(), sep="\n")
