"""Gestures as text: a table of phrases, a running transcript, and subtitles."""

import csv
import html
import io
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path
from typing import TextIO

from handcue.errors import UsageError, reason
from handcue.media.tables import Writer, printable
from handcue.results import Event, Result

# Without a table, a gesture says its own name. With one, a gesture that it leaves out says nothing.
Phrases = Mapping[str, str] | None
_SHORTEST_CUE = 1.0


def read_phrases(path: Path, gestures: Collection[str] | None = None) -> dict[str, str]:
    """Read a UTF-8 CSV of gesture and phrase. With a header, those two columns may stand among others."""
    phrases, header = dict[str, str](), ["gesture", "phrase"]
    try:
        text = path.read_text("utf-8-sig")
        # Spreadsheets in many countries save with semicolons. The first cell is a name, so what ends it tells.
        delimiter = next((letter for letter in text if letter in ",;\t"), ",")
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        for row in ([cell.strip() for cell in row] for row in rows if "".join(row).strip()):
            if not phrases and "gesture" in (names := [cell.lower() for cell in row]):
                header = names if "phrase" in names else header
                continue
            cells = dict(zip(header, row, strict=False))
            if not cells.keys() >= {"gesture", "phrase"} or any(row[len(header) :]):
                raise UsageError(
                    f"{path}:{rows.line_num}: expected a gesture, a comma and a phrase (quoted, if it has commas)"
                )
            if gestures is not None and cells["gesture"] not in gestures:
                raise UsageError(f"{path}:{rows.line_num}: the model has no gesture {cells['gesture']!r}")
            phrases[cells["gesture"]] = cells["phrase"]
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    except (OSError, csv.Error) as error:
        raise UsageError(f"{path}: {reason(error)}") from error
    return phrases


def _said(event: Event, phrases: Phrases) -> str:
    return " ".join((event.gesture.replace("_", " ") if phrases is None else phrases.get(event.gesture, "")).split())


def transcript_writer(file: TextIO, phrases: Phrases) -> Writer:
    """A line as soon as a gesture is sure."""

    def write(result: Result) -> None:
        for event in result.events:
            if (event.phase == "start" or event.kind == "motion") and (text := _said(event, phrases)):
                minutes, tenths = divmod(round(event.start * 10), 600)
                file.write(f"{minutes}:{tenths / 10:04.1f}  {printable(text)}\n")

    return write


def subtitle_writer(file: TextIO, phrases: Phrases, web: bool) -> Writer:
    """SubRip, or WebVTT if ``web``. Cues come in order of their start, so each waits for those that began before it."""
    file.write("WEBVTT\n\n" * web)
    numbers, going, ended = count(1), dict[tuple, float](), list[Event]()

    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{'.' if web else ','}{thousandths:03}"

    def write(result: Result) -> None:
        for event in result.events:
            if event.phase == "start":
                going[event.kind, event.hands] = event.start
            else:
                going.pop((event.kind, event.hands), None)
                ended.append(event)
        ended.sort(key=lambda event: event.start)
        while ended and all(ended[0].start <= start for start in going.values()):
            event = ended.pop(0)
            if text := _said(event, phrases):
                # SubRip has no escapes. A zero-width space keeps a player from seeing a tag.
                plain = text.replace("<", "<\u200b").replace("{", "{\u200b").replace("-->", "--\u200b>")
                end = max(event.end or 0, event.start + _SHORTEST_CUE)
                number = "" if web else f"{next(numbers)}\n"
                file.write(
                    f"{number}{clock(event.start)} --> {clock(end)}\n{html.escape(text, False) if web else plain}\n\n"
                )

    return write
