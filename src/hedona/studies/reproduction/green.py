"""The green value paper's protocol (its section 4): baselines, ablations, the graph's distance, and its checks."""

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
from hedona.metrics.significance import block_interval
from hedona.metrics.splits import Fold, spatial_blocks
from hedona.studies.evaluation import Candidate, Evaluation
from hedona.studies.evaluation.plan import Search
from hedona.studies.reproduction import published
from hedona.studies.reproduction.green_checks import OwnSales, check_tables, distance_tables, search_settings
from hedona.studies.reproduction.protocol import (
    RECORDS_OF_FITS,
    Models,
    Output,
    Reproduction,
    Tables,
    beside,
    running,
    squared_errors,
    summarised,
    with_verdicts,
)
from hedona.studies.reproduction.sample import Sample
from hedona.studies.result import csv_files

REPEATS = 5
CHECK_REPEATS = 3
EXPLAINED = 200
STABILITY_REPEATS = 10
TRIALS = 12
_CLASSICAL = ("linear", "hedonic", "ridge", "forest", "xgboost")
_BASELINES = (*_CLASSICAL, "default", "mlp", "cnn-mlp", "lstm-mlp", "cnn-lstm-mlp")
_FIGURES = {
    name + end: (f"log_{name}", of)
    for name in ("mse", "mae", "rmse", "r2")
    for end, of in (("", "mean"), ("_sd", "sd"))
}


class GreenReproduction(Reproduction):
    """The tables of `hedona reproduce green`."""

    KIND = "green-reproduction"
    FILES = csv_files(
        *("models", "ablations", "intervals", "significance", "segments", "search", "distances", "checks", "cities"),
        *("shares", "modalities", "shares_by_segment", "stability"),
        *RECORDS_OF_FITS,
    )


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


def _described(fold: Fold, is_given: bool) -> str:
    how = "As given" if is_given else "A stratified split"
    return f"{how}: {len(fold.train):,} sales for training and {len(fold.test):,} for testing"


def _main_tables(found: Evaluation, compared: list[Candidate], ablated: list[Candidate], split: str) -> Tables:
    figures = beside(with_verdicts(summarised(found, _FIGURES), found), published.GREEN_TABLES_2_AND_3)
    how = f"mean ± standard deviation over {len(found.facts['seeds'])} seeds. {split}"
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


def _intervals(found: Evaluation, homes: Homes, compared: list[Candidate], seed: int) -> Tables:
    """Over seeds a linear model does not vary at all, so the intervals resample the test sales, by neighbourhood."""
    blocks = spatial_blocks(homes)
    rows = []
    for model in (row.label for row in compared if row.label in found.metrics["model"]):
        errors = squared_errors(found, model, homes)
        tested = ~np.isnan(errors)
        low, high = block_interval(errors[tested], blocks[tested], seed)
        rows.append({"model": model, "mse": errors[tested].mean(), "low": low, "high": high})
    table = beside(pl.DataFrame(rows).fill_nan(None), published.GREEN_INTERVALS)
    return {"intervals": ("Each model's MSE with its 95% interval, from a block bootstrap of the test sales", table)}


def reproduce_green(
    data: Table,
    output: Output = None,
    *,
    test: "Table | None" = None,
    city: str | None = None,
    repeats: int = REPEATS,
    check_repeats: int = CHECK_REPEATS,
    stability_repeats: int = STABILITY_REPEATS,
    trials: int = TRIALS,
    explained: int = EXPLAINED,
    iqr_rule: bool = False,
    paper_only: bool = False,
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
        A column. Each of its values is tested from the others, and the split is stratified by it.
    repeats, check_repeats, stability_repeats
        How many seeds the main tables get, how many the searches and the other splits get, and how many the Shapley
        values are compared over.
    trials
        How many settings of the network the search tries.
    explained
        How many test homes get Shapley values.
    iqr_rule
        Whether to drop prices beyond 1.5 interquartile ranges.
    paper_only
        Whether to run only the rows that the paper has.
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

    papers_rows = published.GREEN_TABLES_2_AND_3 if paper_only else None
    models = Models(["green-net", *_BASELINES], settings or {}, skip, papers_rows)
    models.settle("linear", {"per_area": "auto"})
    search = None if "search" in models.skip else Search(trials, check_repeats)
    if output is not None:
        GreenReproduction.check_folder(output, data, test)
    sample = Sample.read(data, test, Inputs.of(**inputs))
    if iqr_rule:
        sample = sample.passing(within_fences(sample.homes), f"a price within the fences of {spell('iqr_rule', True)}")
    homes = sample.homes
    own = OwnSales.of(homes.take(~sample.is_test), city)
    compared, ablated = _rows(models, homes)
    models.check([*compared, *ablated[1:]], ["search", "distances", "checks", "shares"])
    (fold,) = sample.given_folds or [own.split(seed)]
    splits = {} if "checks" in models.skip else own.other_splits()
    with running(output, seed) as runner:
        trial_tables: Tables = {}
        if search:
            chosen, trial_tables = search_settings(runner, models, own, search)
            models.settle("green-net", chosen)
            compared, ablated = _rows(models, homes)
        found = runner.run("models", homes, models.kept([*compared, *ablated[1:]]), [fold], repeats)
        tables = _main_tables(found, compared, ablated, _described(fold, is_given=test is not None))
        tables |= _intervals(found, homes, compared, seed) | trial_tables
        if "distances" not in models.skip and has(own.homes, "@position"):
            tables |= distance_tables(runner, models, own, check_repeats)
        if "checks" not in models.skip:
            tables |= check_tables(runner, models, own, splits, check_repeats)
        if "shares" not in models.skip:
            some = homes.take(np.random.default_rng(seed).permutation(fold.test)[:explained])
            tables |= share_tables(homes.take(fold.train), some, compared[0].settings, runner.seeds(stability_repeats))
        reproduction = GreenReproduction.of(tables, "the paper's data is not published", runner)
        if output is not None:
            reproduction.save(output)
    return reproduction
