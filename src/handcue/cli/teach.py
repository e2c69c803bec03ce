import sys
from pathlib import Path

import click

from handcue import teaching
from handcue.cli.common import complain
from handcue.media.tables import printable
from handcue.recognizer import DEFAULT_MODEL


@click.command()
@click.argument("data", type=Path)
@click.option("--out", type=Path, required=True, help="The model file to write.")
@click.option("--model", default=DEFAULT_MODEL, help="The model to start from; what it was taught is kept.")
@click.option("--built-ins/--no-built-ins", default=True, help="Keep the built-in gestures.")
def teach(data: Path, out: Path, model: str, built_ins: bool) -> None:
    """Teach your own gestures from a few photos or clips.

    DATA has a folder for each gesture, with 5 to 20 photos, or 3 to 10 clips.
    """
    lesson = teaching.teach(data, out, model, built_ins)
    for failure in lesson.failures:
        complain(failure)
    lines = [f"No hand was found in {path}" for path in lesson.handless]
    lines.append("Taught " + ", ".join(f"{name} ({count})" for name, count in lesson.counts.items()))
    if lesson.scores:
        lines.append(f"Cross-validated accuracy: {lesson.scores.summary()}")
        lines += lesson.scores.confusions()
    print(*map(printable, lines), f"Wrote {printable(out)}", sep="\n")
    sys.exit(1 if lesson.failures else 0)
