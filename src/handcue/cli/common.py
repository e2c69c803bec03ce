"""Options and messages that several commands share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import click

from handcue.errors import MediaError, UsageError
from handcue.media.sources import Source, expand
from handcue.media.tables import printable
from handcue.recognizer import DEFAULT_MODEL

INTERRUPTED = 130
model_option = click.option("--model", default=DEFAULT_MODEL, help="A built-in model's name, or a model file.")
phrases_option = click.option("--phrases", type=Path, help="A CSV of gesture and phrase, for transcript and subtitles.")
json_option = click.option("--json", is_flag=True, help="Print JSON, one object a line.")


def one_of(literal: object) -> click.Choice:
    return click.Choice(get_args(literal))


def complain(message: object) -> None:
    print(f"handcue: {printable(message)}", file=sys.stderr)


def gather(arguments: Iterable[str]) -> tuple[list[Source], bool]:
    """The sources that the arguments stand for, and whether any stood for none."""
    sources: list[Source] = []
    failed = False
    for argument in arguments:
        try:
            sources += expand(argument)
        except MediaError as error:
            complain(error)
            failed = True
    return sources, failed


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports that need an extra: name its install command if it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f"pip install '.[{extra}]'"
        raise UsageError(
            f"this needs {error.name}, from the {extra} extra: in handcue's folder, run {command}"
        ) from error


def check_report_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: a report's name ends in .html")
