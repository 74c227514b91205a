"""The reports' charts. Each takes plain figures and returns SVG."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from hedona.core.arrays import Array, Floats
from hedona.report.canvas import BLUE, DOWN, GREY, NAVY, PALE, UP, drawing, name_rows
from hedona.report.formatting import Money

MAX_DOTS = 20_000
_SERIES = (NAVY, BLUE, PALE, UP, GREY, DOWN)


def thinned(size: int) -> slice:
    return slice(None, None, size // MAX_DOTS + 1)


def dot_style(size: int) -> dict[str, Any]:
    """Many dots are drawn smaller, and as one bitmap."""
    return {"s": float(np.clip(9000 / max(size, 1), 2, 16)), "linewidths": 0, "rasterized": size > 300}


def _write_beside(axes: Axes, words: str, end: float, row: int, **style: Any) -> None:
    axes.annotate(words, (end, row), (4, 0), textcoords="offset points", va="center", **style)


@drawing
def waterfall(
    axes: Axes,
    start: tuple[str, float],
    steps: Sequence[tuple[str, float]],
    end: str,
    money: Money,
    word: Callable[..., str] | None = None,
) -> None:
    """From a named amount, by named steps, to their sum. `word` writes the amounts, if not in full."""
    word = word or money
    amounts = np.array([amount for _, amount in steps])
    levels = start[1] + np.concatenate([[0], np.cumsum(amounts)])
    span, last = max(float(np.ptp(levels)), 0.02 * levels[-1]), len(steps) + 1
    name_rows(axes, [start[0], *(name for name, _ in steps), end], 0.27)
    axes.barh(range(1, last), amounts, 0.62, levels[:-1], color=[UP if amount > 0 else DOWN for amount in amounts])
    axes.vlines(levels, np.arange(last), np.arange(last) + 1, GREY, linewidth=0.7, zorder=0.9)
    # The axis does not start at 0, so the two ends are points and not bars.
    axes.scatter(levels[[0, -1]], [0, last], 42, NAVY, marker="D", zorder=3)
    for row, amount in enumerate(amounts, 1):
        _write_beside(axes, word(amount, signed=True), max(levels[row - 1 : row + 1]), row)
    for row, level in ((0, levels[0]), (last, levels[-1])):
        _write_beside(axes, word(level), level + 0.03 * span, row, fontweight="bold")
    axes.set_xlim(levels.min() - 0.08 * span, levels.max() + 0.62 * span)
    axes.xaxis.set_major_formatter(money.short)


@drawing
def bars(axes: Axes, names: list[str], sizes: Sequence[float], word: Callable[[float], str], title: str = "") -> None:
    name_rows(axes, names)
    axes.barh(range(len(names)), sizes, 0.62, color=[BLUE if size >= 0 else DOWN for size in sizes])
    for row, size in enumerate(sizes):
        _write_beside(axes, word(size), max(size, 0), row)
    axes.margins(x=0.18)
    axes.set(xticks=[], xlabel=title)
    axes.spines["bottom"].set_visible(False)


@drawing
def grouped_bars(axes: Axes, names: list[str], shares: Mapping[str, Sequence[float]]) -> None:
    """Shares from 0 to 1, a bar for each group under each name."""
    name_rows(axes, names, 0.14 + 0.1 * len(shares))
    height = 0.8 / len(shares)
    for place, (group, sizes) in enumerate(shares.items()):
        rows = np.arange(len(names)) - 0.4 + height * (place + 0.5)
        axes.barh(rows, sizes, height, color=_SERIES[place % len(_SERIES)], label=group)
    axes.figure.legend(loc="outside upper right", ncols=3)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


@drawing
def intervals(axes: Axes, names: list[str], series: Mapping[str, Floats], title: str) -> None:
    """Each series has a row a name: the estimate, then the two ends of its interval, in percent."""
    name_rows(axes, names, 0.2 + 0.1 * len(series))
    axes.axvline(0, color=GREY, linewidth=0.9)
    for place, (name, figures) in enumerate(series.items()):
        rows, colour = np.arange(len(names)) + 0.22 * (place - (len(series) - 1) / 2), (NAVY, PALE, GREY)[place % 3]
        axes.hlines(rows, figures[:, 1], figures[:, 2], colour, linewidth=1.6)
        axes.scatter(figures[:, 0], rows, 20, colour, label=name, zorder=3)
    if len(series) > 1:
        axes.figure.legend(loc="outside upper right", ncols=3, handletextpad=0, columnspacing=0.8)
    axes.xaxis.set_major_formatter(lambda size, _: f"{size:g}%".replace("-", "−"))
    axes.set_xlabel(title)


@drawing
def boxes(axes: Axes, samples: Mapping[str, Floats], title: str) -> None:
    lines = {"color": NAVY, "linewidth": 1}
    styles: dict[str, Any] = dict.fromkeys(["whiskerprops", "capprops", "medianprops"], lines)
    styles["boxprops"] = {"facecolor": PALE, "edgecolor": NAVY}
    rows = range(len(samples))
    axes.boxplot(
        list(samples.values()), positions=rows, widths=0.5, orientation="horizontal", patch_artist=True, **styles
    )
    for row, sample in zip(rows, samples.values(), strict=True):
        axes.scatter(sample, np.full(len(sample), row), 8, NAVY, linewidths=0, zorder=3)
    name_rows(axes, list(samples), 0.42)
    axes.set_xlabel(title)


@drawing
def against_prices(axes: Axes, values: Floats, prices: Floats, money: Money) -> None:
    some, ends = thinned(len(prices)), np.quantile([values, prices], [0.0005, 0.9995]) * [0.85, 1.15]
    axes.scatter(values[some], prices[some], c=BLUE, alpha=0.45, **dot_style(len(prices)))
    axes.plot(ends, ends, color=NAVY, linewidth=0.9)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, xlabel="Value", ylabel="Price")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] < 200 * ends[0] else (1,)))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(money.short)


@drawing
def calibration(axes: Axes, levels: Sequence[float], held: Mapping[str, Sequence[float]]) -> None:
    axes.plot([levels[0], 1], [levels[0], 1], color=GREY, linewidth=0.9, linestyle="--")
    for (name, shares), colour in zip(held.items(), (UP, BLUE, NAVY), strict=False):
        axes.plot(levels, shares, "o-", color=colour, markersize=3.5, linewidth=1.1, label=name)
    axes.legend()
    axes.set(xlabel="Share of prices that the range should hold", ylabel="Share that it held")
    axes.grid()
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))


def _along_dates(axes: Axes, title: str) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]
    axes.set_ylabel(title)
    axes.grid(axis="y")


@drawing
def over_time(axes: Axes, dates: Array, levels: Floats, title: str) -> None:
    axes.plot(dates, levels, color=NAVY, linewidth=1.6)
    _along_dates(axes, title)


@drawing
def standing(axes: Axes, names: list[str], shares: Sequence[float]) -> None:
    """Where a home stands among its neighbours, from 0 for the least green to 1 for the greenest."""
    name_rows(axes, names, 0.28)
    axes.barh(range(len(names)), 1, 0.22, color="#e1e8ec")
    axes.axvline(0.5, color=GREY, linewidth=0.9, zorder=1.5)
    axes.scatter(shares, range(len(names)), 50, [UP if share >= 0.5 else DOWN for share in shares], zorder=3)
    axes.set_xticks([0, 0.5, 1], ["Least green", "Typical", "Greenest"])
    axes.set_xlim(-0.06, 1.06)
    axes.grid(False)


@drawing
def adjusted_prices(
    axes: Axes,
    prices: Floats,
    adjusted: Floats,
    value: tuple[float, float, float],
    money: Money,
    names: tuple[str, str],
) -> None:
    """`value` is the subject's low end, value and high end. `names` are the words for a sale and a price."""
    rows = np.arange(len(prices))
    name_rows(axes, [f"{names[0]} {row + 1}" for row in rows], 0.57 if len(rows) <= 5 else 0.3)
    axes.axvspan(value[0], value[2], color=PALE, alpha=0.3, linewidth=0)
    axes.axvline(value[1], color=DOWN, linewidth=1.2)
    axes.hlines(rows, prices, adjusted, GREY, linewidth=1)
    axes.scatter(prices, rows, 36, "white", edgecolors=GREY, label=names[1], zorder=3)
    axes.scatter(adjusted, rows, 44, NAVY, label="Adjusted", zorder=4)
    axes.figure.legend(loc="outside upper right", ncols=2, handletextpad=0)
    axes.xaxis.set_major_formatter(money.short)
    axes.grid(False)


@drawing
def price_spread(axes: Axes, prices: Floats, money: Money, amount: str = "Price", counted: str = "Sales") -> None:
    axes.hist(prices[prices <= np.quantile(prices, 0.99)], 30, color=BLUE, rwidth=0.9)
    axes.set(xlabel=f"{amount}, without the dearest 1%", ylabel=counted)
    axes.locator_params(axis="x", nbins=5)
    axes.locator_params(axis="y", integer=True)
    axes.xaxis.set_major_formatter(money.short)


@drawing
def ratios_by_group(axes: Axes, names: list[str], figures: Floats, accepted: tuple[float, float], title: str) -> None:
    """A row a name: the figure, then the two ends of its interval. The accepted range is shaded."""
    name_rows(axes, names, 0.22)
    axes.axvspan(*accepted, color=PALE, alpha=0.3, linewidth=0)
    rows = np.arange(len(names))
    is_outside = (figures[:, 1] > accepted[1]) | (figures[:, 2] < accepted[0])
    colours = [DOWN if outside else NAVY for outside in is_outside]
    axes.hlines(rows, figures[:, 1], figures[:, 2], colours, linewidth=1.6)
    axes.scatter(figures[:, 0], rows, 20, colours, zorder=3)
    axes.set_xlabel(title)


@drawing
def ratios_over_time(axes: Axes, dates: Array, ratios: Floats, marked: Array | None) -> None:
    """A dot for each sale, and a line at the marked date. The most extreme ratios are off the chart."""
    some = thinned(len(ratios))
    axes.scatter(dates[some], ratios[some], c=BLUE, alpha=0.5, **dot_style(len(ratios)))
    if marked is not None:
        axes.axvline(marked, color=DOWN, linewidth=1.2)  # type: ignore[arg-type]
    axes.set_ylim(*np.quantile(ratios, [0.005, 0.95]) * [0.9, 1.1])
    _along_dates(axes, "Value over price")


@drawing
def indexes(axes: Axes, dates: Array, figures: Floats, others: Mapping[str, Floats]) -> None:
    """One index, with the two ends of its interval in the next columns, and other named indexes beside it."""
    axes.fill_between(dates, figures[:, 1], figures[:, 2], color=PALE, alpha=0.5, linewidth=0)
    axes.plot(dates, figures[:, 0], color=NAVY, linewidth=1.6, zorder=3)
    for name, levels in others.items():
        axes.plot(dates, levels, color=GREY, linewidth=1, linestyle="--", label=name)
    if others:
        axes.legend()
    _along_dates(axes, "Index")


@drawing
def shares_over_time(axes: Axes, dates: Array, shares: Mapping[str, Floats]) -> None:
    for (name, figures), colour in zip(shares.items(), (NAVY, UP, DOWN), strict=False):
        axes.plot(dates, figures, "o-", color=colour, markersize=3, linewidth=1.1, label=name)
    axes.figure.legend(loc="outside upper right", ncols=3)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    _along_dates(axes, "")
