from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from handcue.cli.common import check_report_path, needing
from handcue.media.tables import printable


def reproduce(
    paper: Annotated[Literal["du", "zhang", "he", "feng"], Argument(help="The paper, by its first author.")],
    data: Annotated[Path, Option(help="The folder that holds the public sets that the paper's page names.")],
    out: Annotated[Path | None, Option(help="The HTML report; by default reproduce-PAPER.html.")] = None,
    runs: Annotated[int, Option(min=1, help="Repeat each training this often, for a mean and a spread.")] = 1,
    share: Annotated[float, Option(min=0.001, help="Scale every training's steps, for a quick look.")] = 1.0,
) -> None:
    """Repeat a paper's experiments, and report its figures beside ours."""
    out = out or Path(f"reproduce-{paper}.html")
    check_report_path(out)
    with needing("train"):
        from handcue.reproduce.study import Study

        experiments = import_module(f"handcue.reproduce.{paper}")
    with Study(out.with_name(f"{out.name}.checkpoint"), runs, share) as study:
        experiments.reproduce(data, study).save(out)
    print(f"Wrote {printable(out)}")
