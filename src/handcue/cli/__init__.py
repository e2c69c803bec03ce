"""The command line: each command parses, calls the library and prints."""

import io
import sys
import warnings

import cv2
import typer

from handcue.cli import demo, evaluate, export, models, recognize, reproduce, segment, serve, teach, train
from handcue.cli.common import complain
from handcue.errors import HandcueError, ModelError, UsageError

app = typer.Typer(
    help="Recognise hand gestures in photos, videos and cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    recognize.recognize,
    serve.live,
    serve.serve,
    teach.teach,
    train.train,
    evaluate.evaluate,
    reproduce.reproduce,
    segment.segment,
    models.models,
    export.export,
):
    app.command()(command)


def main() -> None:
    # The process is ours here, which it is not for the library. Our pictures are too small to gain from threads.
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    warnings.filterwarnings("ignore", module="PIL")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="handcue")
    except HandcueError as error:
        complain(error)
        sys.exit(2 if isinstance(error, UsageError | ModelError) else 1)
