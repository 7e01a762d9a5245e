"""What every chart shares: print size, colours that also differ in grey, and a grid of panels."""

import io
import math
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..core.jsonl import Row
from .exhibits import Chart, distinct, shown
from .formats import printable

WIDTH = 6.9  # Inches: the text width of a two-column paper.
LINE = 0.115  # Inches per line of a label.
FONT = "DejaVu Sans"  # It comes with matplotlib, so figures look the same everywhere.
_STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType: journals refuse Type 3.
    "svg.hashsalt": "timeprobe",
    "text.parse_math": False,  # A name may hold dollar signs.
}


class Ink(NamedTuple):
    colour: str
    marker: str
    line: str


# From Okabe and Ito's palette, in steps of lightness.
INKS = (
    Ink("#0072B2", "o", "-"),
    Ink("#E69F00", "s", "--"),
    Ink("#000000", "^", ":"),
    Ink("#56B4E9", "D", "-."),
)


def rendered(chart: Chart, rows: list[Row]) -> tuple[bytes, bytes]:
    """As PDF and as SVG, whatever the user's matplotlib settings, and with no date in either."""
    pdf, svg = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        figure = chart(rows)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine("none")  # Laying it out again would take as long as drawing it.
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return pdf.getvalue(), svg.getvalue()


def label(text: str, width: int = 26) -> str:
    """Wrapped. A character that the font lacks is spelt as its code, since all would look alike."""
    text = "".join(c if ord(c) in _glyphs() else ascii(c)[1:-1] for c in printable(text))
    return "\n".join(textwrap.wrap(text if len(text) <= 100 else f"{text[:60]}…{text[-39:]}", width))


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(FONT)).get_charmap())


def lines_in(texts: Sequence[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)


def panels(
    rows: list[Row], keys: Sequence[str], across: int, height: float, *, shared: bool = True
) -> tuple[Figure, list[tuple[Axes, list[Row]]]]:
    """A titled panel of this `height` for each value of `keys`, with its rows. `shared` panels have one y."""
    values = distinct(tuple(row[key] for key in keys) for row in rows)
    down = math.ceil(len(values) / across)
    across = math.ceil(len(values) / down)
    titles = [
        "\n".join(label(shown(key, part), 76 // across) for key, part in zip(keys, value, strict=True))
        for value in values
    ]
    size = (WIDTH, down * (height + LINE * lines_in(titles) + 0.35) + 0.4)
    figure, found = Figure(figsize=size, layout="constrained"), []
    for number, (value, title) in enumerate(zip(values, titles, strict=True)):
        axes = figure.add_subplot(down, across, number + 1)
        axes.set_title(title)
        axes.tick_params(length=2, width=0.5, pad=2, labelleft=not shared or number % across == 0)
        found.append((axes, [row for row in rows if tuple(row[key] for key in keys) == value]))
    return figure, found


def finished(figure: Figure, x: str = "", y: str = "", legend: dict[str, Artist] | None = None) -> Figure:
    if x:
        figure.supxlabel(x, fontsize=8)
    if y:
        figure.supylabel(y, fontsize=8)
    if legend:
        figure.legend(legend.values(), legend, loc="outside upper center", ncols=min(len(legend), 6))
    return figure
