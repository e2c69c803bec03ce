from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handcue.cli.common import needing


def train(
    arch: Annotated[str, Argument(help="What to train.")],
    data: Annotated[Path, Argument(help="The data set's folder.")],
    out: Annotated[Path, Option(help="The model file to write.")],
) -> None:
    """Train a model."""
    with needing("train"):
        from handcue.training.default.recipe import build
    build(data, out.parent).save(out)
