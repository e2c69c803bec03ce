import sys
from dataclasses import replace
from pathlib import Path

import click

from handcue.batch.jobs import Job, in_turn
from handcue.cli.recognize import report
from handcue.media.destinations import annotated_paths, refuse_overwriting
from handcue.media.tables import printable, text_writer
from handcue.recognizer import Recognizer

DEMO_CLIP = Path(__file__).parent / "rendered-hand.mp4"


@click.command()
@click.option("--save", type=Path, default="handcue-demo.mp4", help="Where the annotated video goes.")
def demo(save: Path) -> None:
    """Recognise the bundled clip of a rendered hand, print its events and save it annotated."""
    (path,) = annotated_paths([DEMO_CLIP], save)
    refuse_overwriting([DEMO_CLIP], [path])
    print("Events in the bundled clip (a rendered hand):")
    jobs = [Job(DEMO_CLIP, path)]
    write = text_writer(sys.stdout, events=True)
    if status := report(
        in_turn(Recognizer(), jobs), jobs, lambda _: lambda result: write(replace(result, source=DEMO_CLIP.name))
    ):
        sys.exit(status)
    print(f"\nThe annotated video is {printable(path)}. To use your camera: handcue recognize 0 --events")
