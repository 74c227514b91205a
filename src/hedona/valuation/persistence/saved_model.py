"""A fitted model as one document, in a folder or in memory."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import polars as pl

from hedona.core.errors import require_extra
from hedona.core.homes import Homes, Kind
from hedona.extractors.pipeline import InputPipeline
from hedona.learners.base import LearnerState
from hedona.tables.io.writing import write_table
from hedona.valuation.calibrating import Calibrated, calibrate_from_errors
from hedona.valuation.intervals.uncertainty import Uncertainty
from hedona.valuation.persistence.codec import decode, encode
from hedona.valuation.persistence.document import Document, read_arrays, read_document, write_document
from hedona.valuation.persistence.folder import (
    EXCLUDED,
    FORMAT_VERSION,
    MARKET_INDEX,
    REVIEW,
    opening_model,
    writing_model,
)
from hedona.valuation.point_model import Fitted
from hedona.valuation.price_model import PriceModel

logger = logging.getLogger(__name__)

STRUCTURE = "model.json"
ARRAYS = "model.npz"


@dataclass(frozen=True)
class SavedModel:
    """The root of the document: how tables are read, the sales with their index and ranges, and the learner."""

    pipeline: InputPipeline
    fitted: Fitted
    calibrated: Calibrated
    learner: LearnerState


def to_document(pipeline: InputPipeline, model: PriceModel) -> Document:
    """A model as plain records."""
    fitted = replace(
        model.fitted,
        sales=_without_picture_paths(model.sales),
        excluded=_without_picture_paths(model.fitted.excluded),
    )
    document: Document = encode(SavedModel(pipeline, fitted, model.calibrated, model.learner.state()), SavedModel)
    return document


def from_document(document: Document) -> tuple[InputPipeline, PriceModel]:
    """The model that `to_document` was given."""
    saved = decode(document, SavedModel)
    return saved.pipeline, PriceModel(saved.fitted, saved.learner.restore(saved.fitted.sales), saved.calibrated)


def save_model(
    folder: Path,
    pipeline: InputPipeline,
    model: PriceModel,
    *,
    accuracy: Mapping[str, float],
    excluded: pl.DataFrame,
    review: pl.DataFrame,
    market_index: pl.DataFrame | None,
) -> None:
    """Write a model's folder, whole or not at all. The accuracy and the tables are for people to read."""
    provenance = {
        "model": model.fitted.name,
        "settings": model.fitted.settings,
        "seed": model.fitted.seed,
        "roles": pipeline.schema.roles,
        "data_hash": model.sales.digest(),
        "accuracy": accuracy,
        "sources": {name: extractor.describe() for name, extractor in pipeline.extractors.items()},
    }
    with writing_model(folder, provenance) as draft:
        write_document(to_document(pipeline, model), draft / STRUCTURE, draft / ARRAYS)
        write_table(excluded, draft / EXCLUDED)
        write_table(review, draft / REVIEW)
        if market_index is not None:
            write_table(market_index, draft / MARKET_INDEX)


def load_model(folder: Path) -> tuple[InputPipeline, PriceModel]:
    """Open a model of this format or an earlier one."""
    with opening_model(folder) as (format_version, files):
        if format_version == FORMAT_VERSION:
            return from_document(read_document(files[STRUCTURE], read_arrays(files[ARRAYS])))
        from hedona.valuation.persistence.format_1 import migrate

        document = migrate(_contents_by_stem(files))
    logger.info("%s is from an earlier release. `hedona refit` gives it all that the learner has gained.", folder)
    return from_document(_with_all_calibration(document))


def _with_all_calibration(document: Document) -> Document:
    """A model that saved only its held-out values and ranges gains the rest from those, with no refit."""
    fitted = decode(document["fitted"], Fitted)
    uncertainty = decode(document["calibrated"]["uncertainty"], Uncertainty)
    calibrated = calibrate_from_errors(fitted, document["calibrated"]["held_out"], uncertainty)
    return {**document, "calibrated": encode(calibrated, Calibrated)}


def _without_picture_paths(homes: Homes) -> Homes:
    """Paths would tie the folder to one machine. What was measured from the pictures stays."""
    pictures = homes.of_kind(Kind.PICTURES)
    return homes.with_columns({name: column.blank(len(homes)) for name, column in pictures.items()})


def _contents_by_stem(files: Mapping[str, IO[bytes]]) -> dict[str, Any]:
    """What each JSON file, with the arrays beside it, and each file of weights holds."""
    contents = {}
    for name, file in files.items():
        stem, _, suffix = name.rpartition(".")
        if suffix == "json":
            arrays = files.get(f"{stem}.npz")
            contents[stem] = read_document(file, read_arrays(arrays) if arrays else {})
        elif suffix == "safetensors":
            require_extra("deep", "A network", "safetensors")
            from safetensors.numpy import load

            contents[stem] = load(file.read())
    return contents
