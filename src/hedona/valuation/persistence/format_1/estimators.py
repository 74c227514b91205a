"""The baselines and networks of format 1."""

from typing import Any

from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.format_1.extractors import migrate_vocabulary

_REGRESSIONS = {"hedonic": "line", "ridge": "line", "forest": "forest", "gbm": "trees", "xgboost": "xgboost"}
_LAYOUTS = {"green-net": "green_layout", "rental-net": "rental_layout"}


def migrate_fold_refits(name: str, settings: dict[str, Any], files: dict[str, Any]) -> Document:
    """The fit to all the sales, and the fit without each fold."""
    fold_count = len({path.split("/")[1] for path in files if path.startswith("learner/without-")})
    folders = ["learner/all", *(f"learner/without-{fold}" for fold in range(fold_count))]
    if name in _REGRESSIONS:
        fits = [_baseline(name, folder, files) for folder in folders]
    else:
        fits = [_network(name, settings, folder, files) for folder in folders]
    return {"estimator": name, "whole": fits[0], "without_fold": fits[1:]}


def _baseline(name: str, folder: str, files: dict[str, Any]) -> Document:
    predictors = files[f"{folder}/predictors"]
    topics = {
        column: {**directions, "vocabulary": migrate_vocabulary(directions["vocabulary"])}
        for column, directions in predictors["topics"].items()
    }
    return {
        KIND: "baseline",
        "predictors": {**predictors, "topics": topics},
        "regression": {KIND: _REGRESSIONS[name], **files[f"{folder}/regression"]},
    }


def _network(name: str, settings: dict[str, Any], folder: str, files: dict[str, Any]) -> Document:
    return {
        KIND: "network",
        "settings": settings,
        "layout": {KIND: _LAYOUTS.get(name, "mlp_layout"), **files[f"{folder}/layout"]},
        "target": files[f"{folder}/target"],
        "weights": files[f"{folder}/weights"],
    }
