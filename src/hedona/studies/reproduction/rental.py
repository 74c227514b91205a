"""The rental paper's protocol (its section 3.4.2): ten folds for the networks, then one test set for all models."""

import logging
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Unpack

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, PathLike, Table
from hedona.core.spelling import spell
from hedona.metrics.splits import Split
from hedona.pictures.montage import MONTAGE_ROOMS
from hedona.studies.evaluation import Candidate
from hedona.studies.reproduction import published, sred
from hedona.studies.reproduction.protocol import (
    RECORDS_OF_FITS,
    Models,
    Output,
    Reproduction,
    beside,
    running,
    summarised,
    with_verdicts,
)
from hedona.studies.reproduction.sample import Sample
from hedona.studies.result import csv_files

log = logging.getLogger(__name__)

FOLDS = 10
PAPERS_VARIANTS = ("T", "T+OPI", "T+RPI", "T+CI", "T+SI", "T+OPI+SI")
_BASELINES = ("linear", "hedonic", "forest", "gbm", "xgboost", "default")
_MEASURES = ("rmse", "mae", "r2")
_OVER_FOLDS = {m + end: (f"log_{m}", of) for m in _MEASURES for end, of in (("", "mean"), ("_median", "median"))}
_ON_BOTH_SIDES = {side + m: (f"{side}log_{m}", "mean") for m in _MEASURES for side in ("train_", "")}


class RentalReproduction(Reproduction):
    """The tables of `hedona reproduce rental`."""

    KIND = "rental-reproduction"
    FILES = csv_files("test_set", "folds", *RECORDS_OF_FITS)


def _networks(models: Models, sample: Sample, unrelated: str) -> tuple[list[Candidate], str]:
    """The variants that the sales allow, and the name of the fullest of the paper's."""
    from hedona.learners.networks.rental import available_parts, unrelated_pictures

    parts = set(available_parts(sample.homes, models.row("rental-net").settings["recipe"], unrelated))
    fullest = "+".join(part for part in ("T", "OPI", "SI") if part in parts)
    rows = []
    for variant in (*PAPERS_VARIANTS, f"{fullest}+TEXT", "T+ONE", "T+ROOMS"):
        if not parts.issuperset(variant.split("+")):
            log.info("%s is left out: the sales or the recipe lack its input.", variant)
        elif variant == "T+CI":
            unrelated_pictures(Path(unrelated))
            rows.append(models.row(variant, "rental-net", variant=variant, unrelated=unrelated))
        else:
            rows.append(models.row(variant, "rental-net", variant=variant))
    for room in MONTAGE_ROOMS if "ROOMS" in parts else ():
        others = ",".join(other for other in MONTAGE_ROOMS if other != room)
        rows.append(models.row(f"T+ROOMS without {room}", "rental-net", variant="T+ROOMS", rooms=others))
    return rows, fullest


def _included(sample: Sample) -> Sample:
    from hedona.learners.networks.inclusion import rental_rules

    for rule in rental_rules(sample.homes):
        passes = rental_rules(sample.homes)[rule]
        log.info("%s sales lack %s.", f"{(~passes).sum():,}", rule)
        sample = sample.passing(passes, f"{rule}, as {spell('inclusion_rules', True)} asks")
    return sample


def reproduce_rental(
    data: Table,
    output: Output = None,
    *,
    test: "Table | None" = None,
    unrelated: PathLike | None = None,
    folds: int = FOLDS,
    inclusion_rules: bool = False,
    paper_only: bool = False,
    settings: Mapping[str, Any] | None = None,
    skip: Collection[str] = (),
    seed: int = 0,
    **inputs: Unpack[FitOptions],
) -> RentalReproduction:
    """Run the protocol of "Improving Real Estate Rental Estimations with Visual Data".

    Parameters
    ----------
    data
        The folder from `hedona fetch sred`, or a table of sales or rents.
    output
        A folder to save the tables in. A run that was killed then resumes.
    test
        Sales to test on, in place of a drawn test set.
    unrelated
        A folder of any pictures, for the T+CI control.
    folds
        How many folds the networks are compared over.
    inclusion_rules
        Whether to keep only what the paper's rules keep.
    paper_only
        Whether to run only the rows that the paper has.
    settings, skip, seed
        Settings of the models, the models' rows or the tables to leave out, and the first seed.
    **inputs
        Column roles, pictures and surroundings, as `Valuer.fit` takes them.

    Returns
    -------
    RentalReproduction
        Polars frames in `tables`, with the published figures beside ours.
    """
    papers_rows = {*published.RENTAL_TABLE_4, *published.RENTAL_TABLE_5}
    models = Models(["rental-net", *_BASELINES], settings or {}, skip, papers_rows if paper_only else None)
    in_folds = Split("random", folds)
    given = Inputs.of(**inputs)
    sred_folder = Path(data) if isinstance(data, str | os.PathLike) and Path(data).is_dir() else None
    if sred_folder and (test is not None or given != Inputs()):
        raise HedonaError(
            f"SRED has its own test set, columns and pictures. Leave out {spell('test')} and other inputs."
        )
    if output is not None:
        RentalReproduction.check_folder(output, data, test)
    sample = sred.read_sred(sred_folder) if sred_folder else Sample.read(data, test, given)
    is_published = sred_folder is not None and len(sample.homes) == published.SRED_LISTINGS
    is_changed = models.changed or folds != FOLDS or unrelated is not None
    sample = _included(sample) if inclusion_rules else sample
    networks, fullest = _networks(models, sample, str(unrelated or (sred.cats(sred_folder) if sred_folder else "")))
    baselines = [models.row(name) for name in _BASELINES]
    models.check([*networks, *baselines], ["folds"])
    tables = {}
    with running(output, seed) as runner:
        if "folds" not in models.skip:
            yardsticks = [] if paper_only else [models.row("xgboost"), models.row("default")]
            found = runner.run("folds", sample.homes, models.kept([*networks, *yardsticks]), in_folds)
            table = beside(with_verdicts(summarised(found, _OVER_FOLDS), found), published.RENTAL_TABLE_4)
            tables["folds"] = f"Table 4: mean and median over {folds} folds", table
        rows = models.kept([*(row for row in networks if row.label in ("T", fullest)), *baselines])
        found = runner.run("test_set", sample.homes, rows, sample.given_folds or Split("random", ratios=(9, 1)))
        table = beside(with_verdicts(summarised(found, _ON_BOTH_SIDES), found), published.RENTAL_TABLE_5)
        tables["test_set"] = f"Table 5: one test set of {found.metrics['n'][0]:,} sales", table
        difference = None
        if not is_published:
            difference = "the data differs"
        elif is_changed:
            difference = "the settings differ"
        reproduction = RentalReproduction.of(tables, difference, runner)
        if output is not None:
            reproduction.save(output)
    return reproduction
