"""Maps that are drawn from the sales themselves, so that they need no tiles and no network."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import NullLocator
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar  # type: ignore[import-untyped]

from hedona.core.arrays import Floats
from hedona.core.coordinates import centre_of, to_plane
from hedona.report.canvas import BLUE, DOWN, GREY, NAVY, PALE, drawing, set_height
from hedona.report.charts import dot_style, thinned
from hedona.report.formatting import Money, percent

_ERRORS = LinearSegmentedColormap.from_list("errors", [BLUE, "#e9e6df", DOWN])
_PRICES = LinearSegmentedColormap.from_list("prices", ["#e3cf7a", "#58a88f", BLUE, "#10243a"])
_GROUND = "#f7f9fa"
_PIN_GAP = 0.075  # of the map's height


def _frame(axes: Axes, low: Floats, high: Floats, inches: float) -> None:
    """Show the box between two corners, with north up and a scale bar."""
    set_height(axes, inches)
    half = np.maximum((high - low) * 0.56, 100)
    half = np.maximum(half, [half[1] * 1.25, half[0] / 1.25])
    left, right = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left[0], right[0]), ylim=(left[1], right[1]), xticks=[], yticks=[], aspect="equal")
    axes.set(facecolor=_GROUND, anchor="NW")
    axes.spines[:].set_visible(False)
    power = 10 ** np.floor(np.log10(half[0] / 2))
    metres = max(step * power for step in (1, 2, 5) if step * power <= half[0] / 2)
    words = f"{metres:g} m" if metres < 1000 else f"{metres / 1000:g} km"
    bar = AnchoredSizeBar(axes.transData, metres, words, "lower left", pad=0.4, borderpad=0.2, sep=3)
    bar.patch.set(facecolor=_GROUND, edgecolor="none", alpha=0.85)
    axes.add_artist(bar)
    axes.text(0.975, 0.97, "↑ N", transform=axes.transAxes, ha="right", va="top")


def _placed(axes: Axes, position: Floats, figures: Floats) -> tuple[Floats, Floats]:
    """A few stray positions do not decide the frame."""
    known = np.flatnonzero(np.isfinite(position[:, 0] + figures))
    known = known[thinned(len(known))]
    plane = to_plane(position[known], centre_of(position[known]))
    low, high = np.quantile(plane, [0.002, 0.998], axis=0)
    _frame(axes, low, high, 3.3)
    return plane, figures[known]


@drawing
def price_map(axes: Axes, position: Floats, prices: Floats, money: Money) -> None:
    plane, prices = _placed(axes, position, prices)
    low, high = np.quantile(prices, [0.03, 0.97]) * [0.99, 1.01]
    dots = axes.scatter(
        plane[:, 0], plane[:, 1], c=prices, cmap=_PRICES, norm=LogNorm(low, high), **dot_style(len(plane))
    )
    bar = axes.figure.colorbar(dots, shrink=0.7, aspect=28, pad=0.02)
    ticks = [float(f"{tick:.2g}") for tick in np.geomspace(low, high, 9)[1::2]]
    bar.set_ticks(ticks, labels=[money.short(tick) for tick in ticks])
    bar.ax.yaxis.set_minor_locator(NullLocator())


@drawing
def error_map(axes: Axes, position: Floats, errors: Floats) -> None:
    """`errors` are shares of the price, above 0 where the value was too high."""
    plane, errors = _placed(axes, position, errors)
    most = max(float(np.quantile(np.abs(errors), 0.9)), 0.01)
    dots = axes.scatter(
        plane[:, 0], plane[:, 1], c=errors, cmap=_ERRORS, vmin=-most, vmax=most, **dot_style(len(plane))
    )
    bar = axes.figure.colorbar(dots, shrink=0.7, aspect=28, pad=0.02)
    bar.set_ticks([-most, 0, most], labels=[percent(tick, 0, signed=True) for tick in (-most, 0, most)])


def _apart(points: Floats, gap: float) -> Floats:
    """Places for pins, each moved only as far as it takes to clear the subject and the pins before it."""
    turns = np.arange(200)
    spiral = gap * 0.35 * np.sqrt(turns)[:, None] * np.column_stack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
    taken = [np.zeros(2)]
    for point in points:
        clear = np.linalg.norm((point + spiral)[:, None] - taken, axis=2).min(axis=1) >= gap
        taken.append(point + spiral[clear.argmax()])
    return np.array(taken[1:])


@drawing
def comparables_map(axes: Axes, subject: Floats, comparables: Floats, numbers: Sequence[int], sales: Floats) -> None:
    """The subject as a star and its comparables by number, among the other sales."""
    near, others = to_plane(comparables, subject), to_plane(sales, subject)
    shown = np.vstack([near, [0, 0]])
    margin = max(0.15 * np.ptp(shown, axis=0).max(), 60)
    _frame(axes, shown.min(axis=0) - margin, shown.max(axis=0) + margin, 3.5)
    others = others[(np.abs(others) < 2 * np.ptp(axes.get_xlim())).all(axis=1)]
    others = others[thinned(len(others))]
    axes.scatter(others[:, 0], others[:, 1], c=PALE, **dot_style(len(others)))
    pins = _apart(near, _PIN_GAP * np.ptp(axes.get_ylim()))
    for number, point, pin in zip(numbers, near, pins, strict=True):
        axes.plot(*np.transpose([point, pin]), color=GREY, linewidth=0.8, marker=".", markersize=3)
        axes.text(
            pin[0], pin[1], str(number), color="white", fontweight="bold", ha="center", va="center_baseline", zorder=5
        )
    axes.scatter(pins[:, 0], pins[:, 1], s=210, c=NAVY, edgecolors="white", zorder=4)
    axes.scatter(0, 0, s=330, c=DOWN, marker="*", edgecolors="white", zorder=6)
