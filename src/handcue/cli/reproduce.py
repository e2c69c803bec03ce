from importlib import import_module
from pathlib import Path

import click

from handcue.cli.common import check_report_path, needing
from handcue.media.tables import printable


@click.command()
@click.argument("paper", type=click.Choice(["du", "zhang", "he", "feng"]))
@click.option("--data", type=Path, required=True, help="The folder of the public sets that the papers' page names.")
@click.option("--out", type=Path, help="The HTML report; by default reproduce-PAPER.html.")
@click.option("--runs", type=click.IntRange(1), default=1, help="Repeat each training, for a mean and a spread.")
@click.option("--share", type=click.FloatRange(0.001), default=1.0, help="Scale every training, for a quick look.")
def reproduce(paper: str, data: Path, out: Path | None, runs: int, share: float) -> None:
    """Repeat a paper's experiments, and report its figures beside ours."""
    out = out or Path(f"reproduce-{paper}.html")
    check_report_path(out)
    with needing("train"):
        from handcue.reproduce.study import Study

        experiments = import_module(f"handcue.reproduce.{paper}")
    with Study(out.with_name(f"{out.name}.checkpoint"), runs, share) as study:
        experiments.reproduce(data, study).save(out)
    print(f"Wrote {printable(out)}")
