"""Matplotlib figures as inline SVG in the reports' style. Text stays text, so the browser finds a font for it."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from markupsafe import Markup
from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure

NAVY, BLUE, PALE, GREY, INK = "#17354d", "#3d79a6", "#a9c3d6", "#8a96a0", "#1d2730"
UP, DOWN = "#2b8268", "#c2563f"
WIDTH, HEIGHT = 4.5, 3.1
# A chart is printed at under four fifths of its size, and its type must still have 8 points.
FONT_POINTS = 10.5
_LONGEST_LABEL = 27
_STYLE: dict[Any, Any] = {
    **{key: value for key, value in rcParamsDefault.items() if key != "backend"},
    "svg.fonttype": "none",
    "svg.hashsalt": "hedona",
    "text.parse_math": False,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": FONT_POINTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6eaed",
    "legend.frameon": False,
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}
Arguments = ParamSpec("Arguments")


def drawing(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, Markup]:
    """Turn a function that draws on axes into one that returns SVG."""

    @wraps(draw)
    def to_svg(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Markup:
        text = io.StringIO()
        with rc_context(_STYLE), warnings.catch_warnings():
            # Matplotlib only measures the text. The browser draws it.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = Figure((WIDTH, HEIGHT), layout="constrained")
            draw(figure.add_subplot(), *arguments, **keywords)
            figure.savefig(text, format="svg", dpi=170, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return Markup("<svg" + text.getvalue().partition("<svg")[2])

    return to_svg


def set_height(axes: Axes, inches: float) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.set_figheight(inches)


def shortened(text: str) -> str:
    """One printable line that fits beside a chart. A Chinese character takes the room of two letters."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    most = _LONGEST_LABEL // 2 if any(letter >= "\u2e80" for letter in line) else _LONGEST_LABEL
    return line if len(line) <= most else line[: most - 1] + "…"


def name_rows(axes: Axes, names: list[str], inches_a_row: float = 0.26) -> None:
    """Lay out a chart with a row for each name, from the top."""
    set_height(axes, 0.65 + inches_a_row * max(len(names), 3))
    axes.set_yticks(range(len(names)), map(shortened, names))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
