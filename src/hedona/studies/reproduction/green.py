"""The green value paper's protocol (its section 4): baselines, ablations, the graph's distance, and its checks."""

import logging
from collections.abc import Collection, Mapping
from typing import Any, Unpack

import numpy as np
import polars as pl

from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, Table
from hedona.core.spelling import spell
from hedona.learners.networks.image_inputs import has, picture_columns
from hedona.learners.networks.text_inputs import text_columns
from hedona.metrics.splits import MAX_GROUPS_LEFT_OUT, Split, make_folds
from hedona.studies.evaluation import Candidate, Evaluation
from hedona.studies.evaluation.segments import labels_of
from hedona.studies.reproduction import published
from hedona.studies.reproduction.protocol import (
    Models,
    Output,
    Reproduction,
    Runner,
    beside,
    running,
    summarised,
    with_verdicts,
)
from hedona.studies.reproduction.sample import Sample
from hedona.studies.result import csv_files
from hedona.tables.roles.matching import find_column

log = logging.getLogger(__name__)

REPEATS = 5
CHECK_REPEATS = 3
EXPLAINED = 200
RATIOS = ((8, 1, 1), (7, 2, 1), (6, 2, 2))
# The paper searched the others, and tested its sensitivity between these two.
SENSITIVITY_M = (600.0, 1200.0)
_BASELINES = ("hedonic", "ridge", "forest", "xgboost", "default", "mlp", "cnn-mlp", "lstm-mlp", "cnn-lstm-mlp")
_FIGURES = {
    name + end: (f"log_{name}", of)
    for name in ("mse", "mae", "rmse", "r2")
    for end, of in (("", "mean"), ("_sd", "sd"))
}
Tables = dict[str, tuple[str, pl.DataFrame]]


class GreenReproduction(Reproduction):
    """The tables of `hedona reproduce green`."""

    KIND = "green-reproduction"
    FILES = csv_files(
        *("models", "ablations", "significance", "segments", "distances", "checks"),
        *("shares", "modalities", "shares_by_segment", "stability"),
    )


def _held_out(homes: Homes, ratios: tuple[int, ...] = RATIOS[0]) -> Split:
    return Split("spatial" if has(homes, "@position") else "random", ratios=ratios)


def _rows(models: Models, homes: Homes) -> tuple[list[Candidate], list[Candidate]]:
    """Those of Tables 2 and 3 that the sales allow. Both start with the whole network."""
    from hedona.learners.networks.green_layout import by_modality

    kinds = list(by_modality(homes))
    whole = models.row("green-net")
    lacking = {"cnn": not picture_columns(homes), "lstm": not text_columns(homes)}
    compared = [models.row(name) for name in _BASELINES if not any(map(lacking.get, name.split("-")))]
    ablated = []
    if len(kinds) > 1:
        compared += [models.row(f"{kind} only", "green-net", modalities=kind) for kind in kinds]
        ablated += [models.row(f"without {part}", "green-net", **{part: False}) for part in ("attention", "gating")]
        for kind in kinds:
            others = ",".join(other for other in kinds if other != kind)
            ablated.append(models.row(f"without {kind}", "green-net", modalities=others))
    if has(homes, "@position"):
        ablated.append(models.row("shared self-loops", "green-net", self_loops="shared"))
        ablated.append(models.row("no self-loops", "green-net", self_loops="none"))
    return [whole, *compared], [whole, *ablated]


def _main_tables(found: Evaluation, compared: list[Candidate], ablated: list[Candidate]) -> Tables:
    figures = beside(with_verdicts(summarised(found, _FIGURES), found), published.GREEN_TABLES_2_AND_3)
    how = f"mean ± standard deviation over {len(found.facts['seeds'])} seeds. {found.facts['split']}"
    tables = {
        stem: (f"{title}: {how}", figures.filter(pl.col("model").is_in([row.label for row in rows])))
        for stem, title, rows in (("models", "Table 2", compared), ("ablations", "Table 3", ablated))
    }
    if found.comparisons is not None and "xgboost" in found.comparisons["model"]:
        tests = found.comparisons.filter(measure="log_mse", model="xgboost")
        tests = tests.select("model", "difference", "low", "high", "t", "t_p", "wilcoxon", "wilcoxon_p")
        tables["significance"] = "XGBoost's MSE less the network's", beside(tests, published.GREEN_AGAINST_XGBOOST)
    segments = found.by_segment.filter(pl.col("by").is_in(["value tier", "market phase"]), model="green-net")
    segments = segments.select("by", "segment", "n", mse="log_mse", rmse="log_rmse")
    title = "Figure 4 and market phases: the network's errors"
    return tables | {"segments": (title, beside(segments, published.GREEN_SEGMENTS, "segment"))}


def _distances(runner: Runner, models: Models, homes: Homes, repeats: int) -> tuple[str, pl.DataFrame]:
    from hedona.learners.networks.green import RADII_M

    radii = sorted([*RADII_M, *SENSITIVITY_M])
    rows = [models.row(f"{radius:.0f} m", "green-net", radius_m=radius) for radius in radii]
    found = runner.run(homes, rows, _held_out(homes), repeats)
    table = summarised(found, {"validation_mse": ("validation_log_mse", "mean"), "mse": ("log_mse", "mean")})
    searched = pl.when(pl.Series([radius in RADII_M for radius in radii])).then("validation_mse")
    return "The graph's distance. The paper chose 800 m, and saw under 8% of change from 600 to 1,200 m", table.select(
        pl.col("model").alias("distance"),
        "validation_mse",
        "mse",
        change_from_800_m_pct=100 * (pl.col("mse") / table["mse"][radii.index(800)] - 1),
        chosen=searched.eq_missing(searched.min()),
    )


def _check_splits(homes: Homes, city: str | None) -> dict[str, Split]:
    splits = {":".join(map(str, ratios)): _held_out(homes, ratios) for ratios in RATIOS}
    if has(homes, "@date"):
        splits["forward in time"] = Split("time", ratios=(4, 1, 1))
    groups = None
    if city:
        column = find_column(city, list(homes.columns))
        groups = labels_of(homes.columns[column])
        splits["cities"] = Split("group", 10 if len(set(groups)) > MAX_GROUPS_LEFT_OUT else None, column=column)
    # A split that cannot be made should not wait until the other tables are done.
    for split in splits.values():
        make_folds(homes, split, 0, groups)
    return splits


def _checks(
    runner: Runner, models: Models, homes: Homes, splits: Mapping[str, Split], repeats: int
) -> tuple[str, pl.DataFrame]:
    rows = []
    candidates = models.kept([models.row("green-net"), models.row("xgboost")])
    for name, split in splits.items():
        found = runner.run(homes, candidates, split, repeats)
        network, *trees = summarised(found, _FIGURES).to_dicts()
        figures = {
            "mse": network["mse"],
            "mse_sd": network["mse_sd"],
            "xgboost_mse": trees[0]["mse"] if trees else None,
        }
        rows.append({"split": name, "n": found.metrics["n"][0]} | figures)
    table = pl.DataFrame(rows, infer_schema_length=None)
    table = table.with_columns(change_pct=100 * (pl.col("mse") / rows[0]["mse"] - 1))
    title = "Other splits. Forward in time, the paper's MSE rose by 3.2 to 10.1%"
    return title, beside(table, published.GREEN_CHECKS, "split")


def reproduce_green(
    data: Table,
    output: Output = None,
    *,
    test: "Table | None" = None,
    city: str | None = None,
    repeats: int = REPEATS,
    check_repeats: int = CHECK_REPEATS,
    explained: int = EXPLAINED,
    iqr_rule: bool = False,
    settings: Mapping[str, Any] | None = None,
    skip: Collection[str] = (),
    seed: int = 0,
    **inputs: Unpack[FitOptions],
) -> GreenReproduction:
    """Run the protocol of "Data-Driven Green Value Assessment of Urban Real Estate".

    Parameters
    ----------
    data
        A table of sales or rents.
    output
        A folder to save the tables in. A run that was killed then resumes.
    test
        Sales to test on, in place of a drawn test set.
    city
        A column. Each of its values is tested from the others.
    repeats, check_repeats
        How many seeds the main tables get, and how many the distances and the other splits get.
    explained
        How many test homes get Shapley values.
    iqr_rule
        Whether to drop prices beyond 1.5 interquartile ranges.
    settings, skip, seed
        Settings of the models, the models' rows or the tables to leave out, and the first seed.
    **inputs
        Column roles, pictures and surroundings, as `Valuer.fit` takes them.

    Returns
    -------
    GreenReproduction
        Polars frames in `tables`, with the published figures beside ours.
    """
    from hedona.learners.networks.inclusion import within_fences
    from hedona.studies.reproduction.green_shares import share_tables

    models = Models(["green-net", *_BASELINES], settings or {}, skip)
    if output is not None:
        GreenReproduction.check_folder(output, data, test)
    sample = Sample.read(data, test, Inputs.of(**inputs))
    if iqr_rule:
        sample = sample.passing(within_fences(sample.homes), f"a price within the fences of {spell('iqr_rule', True)}")
    # The search and the checks make splits of their own, and leave a given test set alone.
    own = sample.homes.take(~sample.is_test)
    homes = sample.homes
    compared, ablated = _rows(models, homes)
    models.check([*compared, *ablated[1:]], ["distances", "checks", "shares"])
    splits = {} if "checks" in models.skip else _check_splits(own, city)
    with running(output, seed) as runner:
        rows = models.kept([*compared, *ablated[1:]])
        tables = _main_tables(runner.run(homes, rows, _held_out(homes), repeats, sample.given_folds), compared, ablated)
        if "distances" not in models.skip and has(own, "@position"):
            tables["distances"] = _distances(runner, models, own, check_repeats)
        if splits:
            tables["checks"] = _checks(runner, models, own, splits, check_repeats)
        if "shares" not in models.skip:
            (fold,) = sample.given_folds or make_folds(homes, _held_out(homes), seed)
            some = homes.take(np.random.default_rng(seed).permutation(fold.test)[:explained])
            tables |= share_tables(homes.take(fold.train), some, rows[0].settings, runner.seeds(repeats))
        reproduction = GreenReproduction.of(tables, "the paper's data is not published")
        if output is not None:
            reproduction.save(output)
    return reproduction
