"""The command line: each command parses, calls the library and prints."""

import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click
import cv2

from handcue.cli.common import INTERRUPTED, complain
from handcue.errors import HandcueError, ModelError, UsageError

_COMMANDS = (
    "demo",
    "recognize",
    "live",
    "serve",
    "teach",
    "train",
    "evaluate",
    "reproduce",
    "segment",
    "models",
    "export",
)


class _Commands(click.Group):
    """Imports only the command that runs, for a quick start."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        module = "serve" if name == "live" else name
        return getattr(import_module(f"handcue.cli.{module}"), name) if name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except HandcueError as error:
            complain(error)
            sys.exit(2 if isinstance(error, UsageError | ModelError) else 1)


def main() -> None:
    # The process is ours here, which it is not for the library. Our pictures are too small to gain from threads.
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    warnings.filterwarnings("ignore", module="PIL")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    settings = {"help_option_names": ["-h", "--help"], "show_default": True}
    commands = _Commands(help="Recognise hand gestures in photos, videos and cameras.", context_settings=settings)
    commands(prog_name="handcue", windows_expand_args=False)
