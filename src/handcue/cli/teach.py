from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from handcue import teaching
from handcue.cli.common import complain
from handcue.media.tables import printable
from handcue.recognizer import DEFAULT_MODEL


def teach(
    data: Annotated[Path, Argument(help="A folder with a folder for each gesture: 5 to 20 photos, or 3 to 10 clips.")],
    out: Annotated[Path, Option(help="The model file to write.")],
    model: Annotated[str, Option(help="The model to start from; what it was taught is kept.")] = DEFAULT_MODEL,
    built_ins: Annotated[bool, Option(help="Keep the built-in gestures.")] = True,
) -> None:
    """Teach your own gestures from a few photos or clips."""
    lesson = teaching.teach(data, out, model, built_ins)
    for failure in lesson.failures:
        complain(failure)
    lines = [f"No hand was found in {path}" for path in lesson.handless]
    lines.append("Taught " + ", ".join(f"{name} ({count})" for name, count in lesson.counts.items()))
    if lesson.scores:
        lines.append(f"Cross-validated accuracy: {lesson.scores.summary()}")
        lines += lesson.scores.confusions()
    print(*map(printable, lines), f"Wrote {printable(out)}", sep="\n")
    raise Exit(1 if lesson.failures else 0)
