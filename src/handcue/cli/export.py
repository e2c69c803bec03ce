from pathlib import Path
from typing import Annotated

from typer import Option

from handcue.cli.common import ModelOption
from handcue.media.tables import printable
from handcue.models.file import load_model
from handcue.models.plain import export_plain
from handcue.recognizer import DEFAULT_MODEL


def export(
    model: ModelOption = DEFAULT_MODEL,
    out: Annotated[Path, Option(help="The folder to write.")] = Path("handcue-export"),
) -> None:
    """Write a model's ONNX graphs, with their labels and preprocessing, for other runtimes."""
    for path in export_plain(load_model(model), out):
        print(f"Wrote {printable(path)}")
