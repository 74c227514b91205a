"""What a value assumes about the facts that were left blank."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Column, Homes, Kind
from hedona.report.formatting import NOT_GIVEN
from hedona.report.language import Fact, Language
from hedona.service.home_cells import cell_of
from hedona.valuation.point_model import Subjects
from hedona.valuation.price_model import PriceModel

# What a blank means where most like homes have one, as for a garage.
NONE = "none"


def _usual_row(column: Column, weights: Floats) -> int:
    """The row with the weighted median of some numbers, or the commonest category. It is a blank if most are."""
    missing = column.missing
    if weights[missing].sum() > weights.sum() / 2:
        return int(missing.argmax())
    known = np.flatnonzero(~missing)
    if column.kind is Kind.NUMBER:
        rising = known[np.argsort(column.values[known], kind="stable")]
        cumulative = weights[rising].cumsum()
        return int(rising[np.searchsorted(cumulative, cumulative[-1] / 2)])
    totals: Counter[str] = Counter()
    for level, weight in zip(column.values[known], weights[known], strict=True):
        totals[level] += weight
    return int(np.argmax(column.values == totals.most_common(1)[0][0]))


def _text(language: Language, name: str, home: Homes) -> str:
    """A fact that the form offers as a menu is named as the menu names it."""
    column = home.columns.get(name)
    if column is not None and (column.levels or language.is_yes_or_no(name)):
        return cell_of(language.pipeline.schema.field(name), home, {}, yes_or_no=True)
    text = language.entry(name, home, {})
    return "" if text == NOT_GIVEN else text


@dataclass(frozen=True)
class Assumptions:
    """The blank facts that were `inferred` from like homes, and those `recorded` with a sale of the home itself.

    The value is an average over several like homes. What is shown of each fact is the usual entry among them.
    """

    inferred: list[Fact]
    recorded: list[Fact]

    @classmethod
    def of(cls, model: PriceModel, language: Language, subject: Subjects, blank: list[str]) -> Self:
        """`subject` is one home, and `blank` has the headers that it was given nothing for."""
        home = subject.homes
        untold = {home.source_of(name): name for name in np.compress(subject.untold[0], model.facts).tolist()[::-1]}
        completions = model.completions(subject)
        each = [completions.homes.take(slice(row, row + 1)) for row in range(len(completions.homes))]
        inferred, recorded = [], []
        for name in blank:
            if name in untold:
                row = _usual_row(completions.homes.columns[untold[name]], completions.weights)
                inferred.append(Fact(name, language.label(name), _text(language, name, each[row]) or NONE))
            elif text := _text(language, name, home):
                recorded.append(Fact(name, language.label(name), text))
        return cls(inferred, recorded)
