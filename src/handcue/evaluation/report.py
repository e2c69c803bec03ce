"""One HTML page of tables, plots and pictures that loads nothing from outside."""

import base64
import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
from PIL import Image

from handcue.evaluation.scores import Scores
from handcue.media.saving import writing

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem } table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #dde2e8; text-align: right }
tr > :first-child { text-align: left }
figure { display: inline-block; vertical-align: top; margin: .4rem; width: 176px; font-size: 12px }
figcaption { overflow-wrap: anywhere } img { max-width: 100% } div { overflow-x: auto }
"""


class Report:
    """Every text that is added is escaped."""

    def __init__(self, title: str) -> None:
        head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        self._parts = [head, f"<style>{_STYLE}</style><h1>{escape(title)}</h1>"]

    def section(self, title: str, *paragraphs: str) -> None:
        self._parts.append(f"<h2>{escape(title)}</h2>")
        self.text(*paragraphs)

    def text(self, *paragraphs: str) -> None:
        self._parts += [f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs]

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        self._table(header, ([_cell(value) for value in row] for row in rows))

    def confusion(self, scores: Scores) -> None:
        def shaded(count: int, total: int) -> str:
            return f'<td style="background: rgb(60 140 230 / {0.75 * count / total:.2f})">{count or ""}</td>'

        rows = zip(scores.names, scores.confusion.tolist(), strict=False)
        cells = ([_cell(name), *(shaded(count, sum(row)) for count in row)] for name, row in rows)
        self._table(["true \\ given", *scores.names], cells)

    def _table(self, header: Sequence[object], rows: Iterable[list[str]]) -> None:
        lines = ([_cell(name, "th") for name in header], *rows)
        self._parts += ["<div><table>", *(f"<tr>{''.join(cells)}</tr>" for cells in lines), "</table></div>"]

    def gallery(self, pictures: Iterable[tuple[np.ndarray, str]]) -> None:
        for pixels, caption in pictures:
            image = Image.fromarray(pixels)
            image.thumbnail((352, 352))
            image.save(buffer := io.BytesIO(), "JPEG", quality=85)
            self._parts.append(
                f"<figure>{_image(buffer, 'jpeg', caption)}<figcaption>{escape(caption)}</figcaption></figure>"
            )

    def plot(
        self, x: str, y: str, lines: Mapping[str, tuple[Sequence[float], Sequence[float]]], log_x: bool = False
    ) -> None:
        from matplotlib.figure import Figure

        figure = Figure((8, 3.8), layout="constrained")
        axes = figure.subplots()
        for xs, ys in lines.values():
            axes.plot(xs, ys, marker="." if len(xs) < 50 else None)
        axes.set(xlabel=x, ylabel=y, xscale="log" if log_x else "linear")
        axes.grid(alpha=0.3)
        for text in figure.legend(axes.lines, lines, loc="outside right upper", fontsize="small").get_texts():
            text.set_parse_math(False)
        # A class's name may have letters that the font lacks.
        with warnings.catch_warnings(action="ignore"):
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=110)
        self._parts.append(f"<p>{_image(buffer, 'png', f'{y} against {x}')}</p>")

    def save(self, path: Path) -> None:
        with writing(path) as scratch:
            scratch.write_text("\n".join(self._parts), "utf-8", "backslashreplace")


def _cell(value: object, tag: str = "td") -> str:
    """A float is a share."""
    return (
        f"<{tag}>{escape(f'{value:.1%}' if isinstance(value, float) else '' if value is None else str(value))}</{tag}>"
    )


def _image(buffer: io.BytesIO, kind: str, description: str) -> str:
    content = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{content}">'
