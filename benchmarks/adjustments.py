"""The adjustment grid on real markets: its signs, what it leaves unexplained, and what it costs.

    python benchmarks/adjustments.py DATA [MARKET ...] [--models DIR] [--homes 200]

DATA holds `markets/NAME/{train,test}.csv`. A model is loaded from `DIR/NAME` if there is one, and fitted otherwise.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl

import hedona
from hedona.core.homes import RISING_TAGS
from hedona.core.options import Inputs
from hedona.report.adjustments import MAX_GROSS_SHARE, adjustment_grid, grid_rows
from hedona.report.comparables import MAX_QUIET_GAP
from hedona.report.formatting import BLANK, MINUS
from hedona.report.language import Language
from hedona.tables.parsing.units import measures
from hedona.valuation.adjustments.reconciliation import Reconciliation
from hedona.valuation.comparables import ComparableSearch
from hedona.valuation.terms import Terms
from hedona.valuation.valuer import engine_of

COMPARABLES = 5


def printed_amount(cell):
    digits = cell.partition("\n")[0].replace(MINUS, "-")
    return 0.0 if digits == BLANK else float("".join(letter for letter in digits if letter in "-.0123456789"))


def rising_columns(sales):
    """The areas, ratings and grades. In the markets measured here, a higher number is a better grade."""
    columns = sales.of_modality("attributes")
    return [name for name, column in columns.items() if column.tags & RISING_TAGS or measures(column.unit) == "area"]


def judge_home(model, language, valuation):
    """A row for each of a home's comparables, from the grid as the report prints it."""
    rows = grid_rows(language, valuation)
    table = adjustment_grid(language, valuation, rows)
    first, last = table.totals
    prices, *lines, adjusted = np.array([list(map(printed_amount, row[2:])) for row in table.rows[first : last + 1]])
    by_source = {row.source: line for row, line in zip(rows, lines, strict=True)}
    signed = np.zeros(len(prices), int)
    backwards = np.zeros(len(prices), int)
    for name in set(rising_columns(model.sales)) & set(by_source):
        differences = valuation.subject.homes.columns[name].values - model.sales.columns[name].values[valuation.sales]
        signed += by_source[name] != 0
        backwards += (by_source[name] != 0) & (np.sign(by_source[name]) != np.sign(differences))
    largest = np.abs(lines).max(axis=0)
    reconciliation = Reconciliation.of(model, valuation)
    return pl.DataFrame(
        {
            "signed": signed,
            "backwards": backwards,
            "remainder_is_largest": np.abs(adjusted - prices - np.sum(lines, axis=0)).round(2) > largest,
            "unpriced": np.abs(reconciliation.unpriced) / valuation.figures["value"],
            "unpriced_is_largest": np.abs(reconciliation.unpriced) > largest,
            "gross": np.abs(lines).sum(axis=0) / prices,
            "indicated": reconciliation.indicated,
            "value": valuation.figures["value"],
            "row": int(valuation.home.rows[0]),
        }
    )


def milliseconds_a_home(engine, test):
    """CPU time to find and adjust three comparables, once the rates are fitted."""
    homes = engine.pipeline.read(test, Inputs())
    appraisal = engine.model.appraise(homes)
    search = ComparableSearch(engine.model)
    start = time.process_time()
    search.find(homes, appraisal, 3)
    return 1000 * (time.process_time() - start) / len(homes)


def measure(folder, saved, count):
    valuer = hedona.load(saved) if saved and saved.exists() else hedona.Valuer().fit(folder / "train.csv")
    engine, language = engine_of(valuer), Language.of(valuer)
    test = pl.read_csv(folder / "test.csv", infer_schema=False).sample(count, seed=0)
    valued = engine.value_table(test, Inputs(), Terms(comparables=COMPARABLES))
    homes = [valuation for part in valued for valuation in part.by_home() if valuation.comparables]
    columns = pl.concat(judge_home(valuer.model, language, valuation) for valuation in homes)
    by_home = columns.unique("row")
    prices = engine.pipeline.read(test, Inputs(), priced=True).prices[by_home["row"].to_numpy()]
    return {
        "market": folder.name,
        "homes": len(homes),
        "area, rating and grade lines": columns["signed"].sum(),
        "with the wrong sign": columns["backwards"].sum(),
        "remainder is the largest line": columns["remainder_is_largest"].mean(),
        "unpriced gap, median": columns["unpriced"].median(),
        "unpriced gap exceeds every line": columns["unpriced_is_largest"].mean(),
        "gross, median": columns["gross"].median(),
        "gross over the limit": (columns["gross"] > MAX_GROSS_SHARE).mean(),
        "value over 5% from comparables": ((by_home["value"] / by_home["indicated"] - 1).abs() > MAX_QUIET_GAP).mean(),
        "log MAE of comparables": np.nanmean(np.abs(np.log(by_home["indicated"].to_numpy() / prices))),
        "log MAE of value": np.nanmean(np.abs(np.log(by_home["value"].to_numpy() / prices))),
        "CPU ms a home": milliseconds_a_home(engine, folder / "test.csv"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("markets", nargs="*", default=["seattle", "ames", "ireland"])
    parser.add_argument("--models", type=Path)
    parser.add_argument("--homes", type=int, default=200)
    given = parser.parse_args()
    for name in given.markets:
        figures = measure(given.data / "markets" / name, given.models and given.models / name, given.homes)
        for measure_name, figure in figures.items():
            print(f"{measure_name:34}{figure:.3f}" if isinstance(figure, float) else f"{measure_name:34}{figure}")
        print()


if __name__ == "__main__":
    main()
