"""A run's saved table. It grows beside its final place, with a journal from which a killed run goes on."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from handcue.errors import UsageError
from handcue.media.saving import naming_failures, writing
from handcue.media.sources import Source
from handcue.media.tables import Writer
from handcue.results import Result


class Table:
    """Takes the results of the sources in order.

    Args:
        writer: Makes the writer of a file's rows.
        settings: All else that the rows depend on. A run is resumed only with the same.
        convert: Turns the finished rows into another format.

    Attributes:
        done: How many sources are in the table.
        failures: The errors of those among them that failed.
    """

    def __init__(
        self,
        path: Path,
        writer: Callable[[TextIO], Writer],
        sources: Sequence[Source],
        settings: str,
        convert: Callable[[Path, Path], None] | None = None,
    ) -> None:
        self._path, self._writer, self._sources, self._settings, self._convert = (
            path,
            writer,
            sources,
            settings,
            convert,
        )
        self._folder = path.with_name(f"{path.name}.checkpoint")
        self._rows_path, self._journal_path = self._folder / "rows", self._folder / "journal"
        self._entries: list[list] = []
        self.done, self.failures, self._any_result = 0, list[str](), False

    def resume(self) -> None:
        """Take over the sources that a killed run finished, up to the first that has changed since."""
        if not (self._journal_path.exists() and self._rows_path.exists()):
            return
        # What follows the last line break was being written.
        lines = self._journal_path.read_text("ascii").split("\n")[:-1]
        if lines and json.loads(lines[0]) != self._settings:
            raise UsageError(f"the run in {self._folder} had another model or other options: run without --resume")
        written = self._rows_path.stat().st_size
        for entry, source in zip(map(json.loads, lines[1:]), self._sources, strict=False):
            if entry[0] != _stamp(source) or entry[1] > written:
                break
            self._entries.append(entry)
        self.done, self.failures = len(self._entries), [failure for *_, failure in self._entries if failure]
        self._any_result = self.done > len(self.failures)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """The table takes its place when the block ends well, unless nothing could be read."""
        with naming_failures(self._path):
            self._folder.mkdir(parents=True, exist_ok=True)
            with writing(self._journal_path) as scratch:
                scratch.write_text("".join(f"{json.dumps(entry)}\n" for entry in [self._settings, *self._entries]))
            with (
                self._rows_path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as self._rows,
                self._journal_path.open("a") as self._journal,
            ):
                self._rows.seek(self._rows.truncate(self._entries[-1][1] if self._entries else 0))
                self._write = self._writer(self._rows)
                yield
                self._rows.flush()
                os.fsync(self._rows.fileno())
            if self._any_result and self._convert:
                with writing(self._path) as scratch:
                    self._convert(self._rows_path, scratch)
            elif self._any_result:
                self._rows_path.replace(self._path)
            shutil.rmtree(self._folder)

    def add(self, result: Result) -> None:
        self._write(result)
        self._any_result = True

    def end_source(self, failure: str | None) -> None:
        self._rows.flush()
        print(
            json.dumps([_stamp(self._sources[self.done]), self._rows.tell(), failure]), file=self._journal, flush=True
        )
        self.done += 1


def _stamp(source: Source) -> list:
    try:
        status = Path(str(source)).stat()
    except OSError:
        return []
    return [str(source), status.st_size, status.st_mtime_ns]
