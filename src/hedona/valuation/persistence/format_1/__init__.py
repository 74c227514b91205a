"""The migration from format 1 to format 2, from dict to dict. No other code knows that format 1 existed.

Format 1 left much of what decides a value to constants in the code. They are written out here as that release had
them, and so must never be imported from today's code.
"""

from typing import Any

from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.format_1.blend import migrate_default_learner
from hedona.valuation.persistence.format_1.estimators import migrate_fold_refits
from hedona.valuation.persistence.format_1.extractors import migrate_extractors
from hedona.valuation.persistence.format_1.tables import migrate_schema
from hedona.valuation.persistence.format_1.valuation import migrate_calibrated, migrate_fitted


def migrate(files: dict[str, Any]) -> Document:
    """The document of a format-1 model. `files` holds each of its files' contents, by its path without the suffix."""
    reading = files["intake"]
    fitted = files["sales"]
    pipeline = {
        "schema": migrate_schema(reading["schema"]),
        "crs": reading["crs"],
        "latest_day": reading["latest_day"],
        "extractors": migrate_extractors(reading["extractors"], files),
    }
    if fitted["name"] == "default":
        learner = {KIND: "picture_mixes", **migrate_default_learner(files)}
    else:
        learner = {KIND: "fold_refits", **migrate_fold_refits(fitted["name"], fitted["settings"], files)}
    return {
        "pipeline": pipeline,
        "fitted": migrate_fitted(fitted),
        "calibrated": migrate_calibrated(fitted),
        "learner": learner,
    }
