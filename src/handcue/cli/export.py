from pathlib import Path

import click

from handcue.cli.common import model_option
from handcue.media.tables import printable
from handcue.models.file import load_model
from handcue.models.plain import export_plain


@click.command()
@model_option
@click.option("--out", type=Path, default="handcue-export", help="The folder to write.")
def export(model: str, out: Path) -> None:
    """Write a model's ONNX graphs, with their labels and preprocessing, for other runtimes."""
    for path in export_plain(load_model(model), out):
        print(f"Wrote {printable(path)}")
