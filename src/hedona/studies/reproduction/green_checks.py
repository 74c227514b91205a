"""The green value paper's searches and robustness checks (its sections 4.1 and 4.3)."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Homes
from hedona.metrics.significance import paired_tests
from hedona.metrics.splits import MAX_GROUPS_LEFT_OUT, Fold, Split, make_folds
from hedona.studies.evaluation import Evaluation
from hedona.studies.evaluation.plan import Search
from hedona.studies.evaluation.segments import labels_of
from hedona.studies.evaluation.tuning import search_space
from hedona.studies.reproduction import published
from hedona.studies.reproduction.grid_split import stratified_grid_split
from hedona.studies.reproduction.protocol import Models, Runner, Tables, beside, squared_errors, summarised
from hedona.tables.roles.matching import find_column

RATIOS = ((8, 1, 1), (7, 2, 1), (6, 2, 2))
PAPERS_RADIUS_M = 800.0
# The paper searched the others, and tested its sensitivity between these two.
SENSITIVITY_M = (600.0, 1200.0)
# With more cities than an evaluation leaves out one at a time, they are left out in this many groups.
CITY_FOLDS = 10


@dataclass(frozen=True)
class OwnSales:
    """The sales that the protocol may split as it likes, which a given test set is not among."""

    homes: Homes
    city_column: str | None
    cities: Array | None

    @classmethod
    def of(cls, homes: Homes, city: str | None) -> Self:
        if not city:
            return cls(homes, None, None)
        column = find_column(city, list(homes.columns))
        return cls(homes, column, labels_of(homes.columns[column]))

    def split(self, seed: int, ratios: tuple[int, int, int] = RATIOS[0]) -> Fold:
        return stratified_grid_split(self.homes, ratios, seed, self.cities)

    def other_splits(self) -> dict[str, Split]:
        """The splits in time and by city that these sales allow. One that cannot be made is refused now."""
        splits = {}
        if self.homes.days is not None and not np.isnan(self.homes.days).all():
            splits["forward in time"] = Split("time", ratios=(4, 1, 1))
        if self.city_column and self.cities is not None:
            folds = CITY_FOLDS if len(set(self.cities)) > MAX_GROUPS_LEFT_OUT else None
            splits["cities"] = Split("group", folds, column=self.city_column)
        for split in splits.values():
            make_folds(self.homes, split, 0, self.cities)
        return splits


def search_settings(runner: Runner, models: Models, own: OwnSales, search: Search) -> tuple[dict[str, Any], Tables]:
    """The network's settings with the least MSE on the validation part, and a table of the trials."""
    network = models.row("green-net")
    # The distance has a search of its own.
    network = models.row("green-net", radius_m=network.settings.get("radius_m", PAPERS_RADIUS_M))
    if not search_space(network):
        return {}, {}
    trials = runner.run("search", own.homes, [network], [own.split(runner.seed)], search=search).tables["tuning"]
    chosen = json.loads(trials.filter("chosen")["settings"].item())
    title = f"The search of settings: each trial's validation MSE over {search.repeats} fits"
    return chosen, {"search": (title, trials.select("trial", "stage", "settings", "chosen", validation_mse="log_mse"))}


def distance_tables(runner: Runner, models: Models, own: OwnSales, repeats: int) -> Tables:
    """The graph's distance is chosen on the validation part, and each is tested against the paper's."""
    from hedona.learners.networks.green import RADII_M

    others = sorted({*RADII_M, *SENSITIVITY_M} - {PAPERS_RADIUS_M})
    radii = [PAPERS_RADIUS_M, *others]
    rows = [models.row(f"{radius:.0f} m", "green-net", radius_m=radius) for radius in radii]
    found = runner.run("distances", own.homes, rows, [own.split(runner.seed)], repeats)
    table = summarised(found, {"validation_mse": ("validation_log_mse", "mean"), "mse": ("log_mse", "mean")})
    searched = pl.when(pl.Series([radius in RADII_M for radius in radii])).then("validation_mse")
    table = table.with_columns(
        change_from_800_m_pct=100 * (pl.col("mse") / pl.col("mse").first() - 1),
        chosen=searched.eq_missing(searched.min()),
    )
    tests = found.tables["comparisons"].filter(measure="log_mse")
    tests = tests.select("model", "t_p", "wilcoxon_p", against_800_m="verdict")
    table = table.join(tests, "model", "left", maintain_order="left").rename({"model": "distance"})
    title = "The graph's distance. The paper chose 800 m, and saw under 8% of change from 600 to 1,200 m"
    return {"distances": (title, table[np.argsort(radii)])}


def _check_row(name: str, found: Evaluation, sales: float) -> dict[str, Any]:
    network, *trees = summarised(found, {"mse": ("log_mse", "mean"), "mse_sd": ("log_mse", "sd")}).to_dicts()
    return {
        "split": name,
        "n": round(sales),
        "mse": network["mse"],
        "mse_sd": network["mse_sd"],
        "xgboost_mse": trees[0]["mse"] if trees else None,
    }


def _network_scores(found: Evaluation) -> Floats:
    return found.by_fold.filter(model="green-net")["log_mse"].to_numpy()


def _by_city(found: Evaluation, own: OwnSales) -> pl.DataFrame:
    assert own.cities is not None
    table = pl.DataFrame({"city": pl.Series(own.cities.tolist(), dtype=pl.String)})
    columns = {"green-net": "mse", "xgboost": "xgboost_mse"}
    errors = {columns[model]: squared_errors(found, model, own.homes) for model in found.metrics["model"]}
    table = table.hstack(pl.DataFrame(errors).fill_nan(None))
    return table.group_by("city").agg(pl.len().alias("n"), pl.col(*errors).mean()).sort("city")


def check_tables(runner: Runner, models: Models, own: OwnSales, splits: dict[str, Split], repeats: int) -> Tables:
    """Other ratios, and `splits`. Each repeat of a ratio is a new split, since chance moves a small test set most."""
    candidates = models.kept([models.row("green-net"), models.row("xgboost")])
    rows = []
    scores = []
    for ratios in RATIOS:
        name = ":".join(map(str, ratios))
        folds = [own.split(seed, ratios) for seed in runner.seeds(repeats)]
        found = runner.run(f"checks {name}", own.homes, candidates, folds)
        scores.append(_network_scores(found))
        tests = paired_tests(scores[-1] - scores[0])
        sales = float(np.mean([len(fold.test) for fold in folds]))
        rows.append(_check_row(name, found, sales) | {"t_p": tests["t_p"], "wilcoxon_p": tests["wilcoxon_p"]})
    by_city = {}
    for name, split in splits.items():
        found = runner.run(f"checks {name}", own.homes, candidates, split, repeats)
        rows.append(_check_row(name, found, found.metrics["n"][0]))
        if split.column:
            title = "Each city, valued from the others. The paper's worst had an MSE of 0.0689"
            by_city["cities"] = title, _by_city(found, own)
    table = pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
    table = table.with_columns(change_pct=100 * (pl.col("mse") / pl.col("mse").first() - 1))
    title = "Other splits, with paired tests against 8:1:1. Forward in time, the paper's MSE rose by 3.2 to 10.1%"
    return {"checks": (title, beside(table, published.GREEN_CHECKS, "split")), **by_city}
