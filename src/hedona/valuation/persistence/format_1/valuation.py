"""The sales, the market index and the ranges of format 1."""

import numpy as np

from hedona.core.arrays import Bools
from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document

_POSITION = "@position"


def migrate_fitted(fitted: Document) -> Document:
    """The sales, their folds and the index. Screening's choices were not saved, and areas were not extrapolated."""
    unchanged = {name: fitted[name] for name in ("name", "seed", "settings", "reasons", "properties", "folds")}
    return {
        **unchanged,
        "screen": True,
        "keep": [],
        "sales": _homes(fitted["sales"]),
        "excluded": _homes(fitted["excluded"]),
        "index": _index(fitted["index"]),
        "extrapolation": None,
    }


def migrate_calibrated(fitted: Document) -> Document:
    """The held-out values and the ranges."""
    sales = fitted["sales"]
    uncertainty = fitted["uncertainty"]
    gaps = uncertainty["gaps"]["gaps"]
    support = uncertainty["support"]
    numbers = [name for name, column in sales["columns"].items() if column["kind"] == "number"]
    unplaced_excess = sum(gap["excess"] for gap in gaps if _POSITION in gap["columns"])
    return {
        "held_out": fitted["held_out"],
        "uncertainty": {
            "evidence_rule": {"neighbours": 12, "max_size_quantile": 0.98, "added_size": 1e-3},
            "features": _error_features(sales),
            "attributes": {"numbers": [name for name in numbers if not _lacking(sales, [name]).all()], "levels": {}},
            "error_model": {**uncertainty["spread"], "max_score": 4, "min_multiple": 0.4},
            "missing_data": {"gaps": [_gap(gap) for gap in gaps if not _is_inferred(sales, gap)]},
            "training_range": {**support, "far_m": max(2 * support["usual_reach_m"], 1000), "fading_reaches": 4},
            "assumptions": {"outside_excess": 3.0, "unseen_excess": 0.3, "remote_excess": max(unplaced_excess, 3.0)},
            "shared_points": None,
            "calibration": {**uncertainty["calibration"], "tail_degrees": 4},
            "held_out_scales": uncertainty["held_out_spread"],
        },
    }


def _index(index: Document | None) -> Document | None:
    """The last 32 days were those of the forecast."""
    return None if index is None else {**index, "middle_day": float(np.median(index["days"][:-32]))}


def _gap(gap: Document) -> Document:
    return {"name": gap["name"], "columns": gap["columns"], "excess": gap["excess"]}


def _is_inferred(sales: Document, gap: Document) -> bool:
    """Missing attributes and places are now inferred, and their scatter widens the range in the gap's stead."""
    return any(sales["columns"][name]["modality"] in ("attributes", "location") for name in gap["columns"])


def _error_features(sales: Document) -> list[Document]:
    columns = sales["columns"]
    features: list[Document] = [{KIND: "nearby_sales", "ranks": [1, 5], "offset_m": 30, "count": 12, "softening_m": 50}]
    if _POSITION not in columns:
        places = [name for name, column in columns.items() if column["modality"] == "location"]
        features += [{KIND: "district_errors", "column": name, "prior_sales": 8} for name in places]
    features.append({KIND: "price_tier", "typical_log_price": float(np.median(np.log(sales["prices"])))})
    features.append({KIND: "learner_uncertainty"})
    return features + [{KIND: "lacking", "columns": names} for names in _commonly_missing(sales)]


def _commonly_missing(sales: Document) -> list[list[str]]:
    """Format 1 worked these out from the sales whenever it was opened."""
    groups: dict[str, list[str]] = {}
    for name, column in sales["columns"].items():
        if name == _POSITION:
            groups["coordinates"] = [name]
        elif column["modality"] not in ("attributes", "location", "time"):
            groups.setdefault(column["modality"], []).append(name)
    places = [name for name, column in sales["columns"].items() if column["modality"] in ("location", "surroundings")]
    if len(places) > 1:
        groups["location"] = places
    enough = max(30, (1 - 0.95) * len(sales["rows"]))
    return [names for names in groups.values() if _lacking(sales, names).sum() >= enough]


def _lacking(sales: Document, names: list[str]) -> Bools:
    lacking = np.ones(len(sales["rows"]), bool)
    for name in names:
        values = sales["columns"][name]["values"]
        if values.dtype == object:
            lacking &= np.array([value is None for value in values], bool)
        else:
            lacking &= np.isnan(values.reshape(len(values), -1)[:, 0])
    return lacking


def _homes(homes: Document) -> Document:
    """Any id was taken for the property's. The flags that reading the sales raised were saved too, and never used."""
    kept = {name: part for name, part in homes.items() if name != "flags"}
    return {**kept, "property_ids": homes["ids"]}
