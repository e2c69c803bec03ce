from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from handcue.cli.common import needing
from handcue.media.tables import printable


def train(
    arch: Annotated[str, Argument(help="yolov4, yolov3, ssd, bisl, lenet[-spp|-nin], nin-spp or two-stream.")],
    data: Annotated[Path, Argument(help="Class folders, MNIST, YOLO, Pascal VOC, COCO, HaGRID or ChaLearn.")],
    out: Annotated[Path, Option(help="The model file to write.")],
    minutes: Annotated[float | None, Option(help="Train for this long.")] = None,
    steps: Annotated[int | None, Option(help="Train for this many batches.")] = None,
    seed: Annotated[int, Option(min=0, help="Fixes the split, the first weights and the batches.")] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was stopped.")] = False,
    group: Annotated[
        str | None, Option(help=r"A pattern that finds the person in a file's name, such as 'p\d+'.")
    ] = None,
    size: Annotated[int | None, Option(min=32, max=1024, help="The side of the network's input.")] = None,
    loss: Annotated[Literal["hinge", "softmax"], Option(help="A classifier's loss.")] = "hinge",
    pyramid: Annotated[Literal["windows", "bins"], Option(help="With bins, pictures keep their shape.")] = "windows",
    locator: Annotated[str | None, Option(help="The model that finds hands for a classifier or two-stream.")] = None,
    paper: Annotated[bool, Option("--paper", help="Train as the paper did, not by our better recipe.")] = False,
    width: Annotated[float | None, Option(min=0.05, max=2, help="A network's width; 1 is as published.")] = None,
    depth: Annotated[float | None, Option(min=0.05, max=2, help="A YOLO's depth; 1 is as published.")] = None,
    segment: Annotated[bool | None, Option(help="Show a detector only skin. By default yolov4 alone does.")] = None,
    scales: Annotated[Literal["ssd", "he"], Option(help="SSD's box scales; He's suit small hands.")] = "ssd",
    attention: Annotated[
        Literal["frames", "features", "none"] | None,
        Option(help="What two-stream's ECA weighs; the paper's is frames."),
    ] = None,
    fusion: Annotated[Literal["3d", "max", "sum"], Option(help="How two-stream joins its streams.")] = "3d",
    bidirectional: Annotated[bool, Option("--bidirectional", help="Stack half of the flows backwards.")] = False,
) -> None:
    """Train a model on your own data."""
    from handcue.datasets.readers import read_dataset
    from handcue.datasets.readers.clips import read_clips
    from handcue.datasets.splits import split
    from handcue.evaluation.evaluate import evaluate
    from handcue.training.request import Request

    with needing("train"):
        from handcue.training.distributed import rank
        from handcue.training.run import train_model

    splits = split((read_clips if arch == "two-stream" else read_dataset)(data), group, seed)
    if not rank():
        print(*map(printable, splits.notes), f"Training on {len(splits.train)} examples", sep="\n", flush=True)
    request = Request(
        arch, minutes, steps, seed, None, size, loss, pyramid, locator, paper, width, depth, segment, scales
    )
    attention = attention or ("frames" if paper else "features")
    request = replace(request, attention=attention, fusion=fusion, bidirectional=bidirectional)
    model = train_model(splits, request, out, resume)
    if not rank():
        print(f"Wrote {printable(out)}")
        if splits.test:
            print("On the test split", *evaluate(model, splits.test, "all").headlines(), sep="\n")
