"""Results as lines of text: JSON Lines, CSV, and a table for people. Each writer takes results one at a time."""

import csv
import json
from collections.abc import Callable
from typing import TextIO

from handcue.results import Result

Writer = Callable[[Result], None]


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a file's name cannot drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def json_writer(file: TextIO, events: bool) -> Writer:
    def write(result: Result) -> None:
        for entry in result.entries(events):
            file.write(json.dumps(entry) + "\n")

    return write


def csv_writer(file: TextIO, events: bool) -> Writer:
    """A row for each event, or for each hand; a frame without hands has one row with those cells empty."""
    hand_columns = ["frame", "time", "id", "gesture", "score", "x1", "y1", "x2", "y2", "handedness", "fingers"]
    event_columns = ["kind", "phase", "gesture", "hands", "start", "end", "score"]
    table = csv.DictWriter(file, ["source", *(event_columns if events else hand_columns)], extrasaction="ignore")
    if not file.tell():
        table.writeheader()

    def write(result: Result) -> None:
        if events:
            rows = result.entries(events)
        else:
            frame = result.to_dict()
            corners = ("x1", "y1", "x2", "y2")
            rows = [frame | hand | dict(zip(corners, hand["box"], strict=True)) for hand in frame["hands"]] or [frame]
        table.writerows({column: _cell(value) for column, value in row.items()} for row in rows)

    return write


def _cell(value: object) -> object:
    if isinstance(value, list):
        return " ".join(map(str, value))
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def text_writer(file: TextIO, events: bool) -> Writer:
    """Aligned columns. A video gets rows only for the frames in which its hands or their postures change."""
    if events:
        layout, header = "{:>8} {:>8}  {:<8} {:<6} {:<16} {:<5} {:>5}  {}", "start end kind phase gesture hands score"
    else:
        layout, header = "{:>8}  {:>4}  {:<16} {:>5}  {:<6} {:<20} {}", "time hand gesture score side box"
    waiting, shown = [(*header.split(), "source")], object()

    def write(result: Result) -> None:
        nonlocal shown
        state = (result.source, {hand.id: hand.gesture for hand in result.hands})
        if events:
            waiting.extend(_event_rows(result))
        elif state != shown or result.frame == 0:
            waiting.extend(_hand_rows(result))
        shown = state
        file.writelines(layout.format(*map(printable, row)) + "\n" for row in waiting)
        waiting.clear()

    return write


def _event_rows(result: Result) -> list[tuple]:
    return [
        (
            *(f"{event.start:.2f}", "" if event.end is None else f"{event.end:.2f}", event.kind, event.phase),
            *(event.gesture, ",".join(map(str, event.hands)), f"{event.score:.2f}", result.source),
        )
        for event in result.events
    ]


def _hand_rows(result: Result) -> list[tuple]:
    rows: list[tuple] = [
        (hand.id, hand.gesture, f"{hand.score:.2f}", hand.handedness or "", ",".join(map(str, hand.box)))
        for hand in result.hands
    ]
    return [(f"{result.time:.2f}", *row, result.source) for row in rows or [("", "(no hands)", "", "", "")]]
