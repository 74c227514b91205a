"""The default learner of format 1."""

from typing import Any

import numpy as np

from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.format_1.extractors import migrate_stated_area, migrate_vocabulary

_PRICE_TREE_INPUTS = ["attributes", "coordinates", "embeddings", "ngrams", "neighbour_prices", "neighbour_distances"]


def migrate_default_learner(files: dict[str, Any]) -> Document:
    """A blend for each mix of pictures."""
    mixes = files["learner/mixes"]
    has_area = any("area" in column["tags"] for column in files["sales"]["sales"]["columns"].values())
    blends = [_blend(files[f"learner/{place}/blend"], has_area) for place in range(len(mixes))]
    return {"mixes": mixes, "blends": blends}


def _blend(blend: Document, has_area: bool) -> Document:
    price_trees = {"inputs": _PRICE_TREE_INPUTS, "process_share": 0, "fits": blend["price_trees"]}
    residual_trees = {"inputs": [*_PRICE_TREE_INPUTS, "process"], "process_share": 1, "fits": blend["residual_trees"]}
    return {
        "encoder": _encoder(blend["designer"], has_area),
        "log_prices": blend["log_prices"],
        "folds": blend["folds"],
        "properties": blend["properties"],
        "process": _process(blend["process"]),
        "neighbour_search": {"count": 40, "area_elasticity": 0.7},
        "features": [
            {KIND: "own_attributes"},
            {KIND: "rotated_coordinates", "degrees": [0, 45, 90, 135]},
            {KIND: "embedding_summaries"},
            {KIND: "ngram_presence", "ngrams": blend["own_features"]["ngrams"]},
            {KIND: "neighbour_prices", "counts": [4, 12, 32], "variance_count": 12, "softening_m": 50},
            {KIND: "neighbour_distances", "ranks": [1, 8, 28]},
            {KIND: "process_prediction"},
        ],
        "members": [
            {KIND: "robust_process"},
            {KIND: "boosted_trees", **price_trees},
            {KIND: "boosted_trees", **residual_trees},
        ],
        "weights": blend["weights"],
    }


def _encoder(designer: Document, has_area: bool) -> Document:
    texts = list(designer["vocabularies"])
    dates = ["@date"] if designer["dated"] else []
    numbers: list[Document] = [{KIND: "column_values", "columns": [*designer["attributes"]["numbers"], *dates]}]
    numbers += [{KIND: "text_summary", "column": name, "topics": designer["topics"][name]} for name in texts]
    if texts and not has_area:
        numbers.append({KIND: "area_in_text", "columns": texts, "rule": migrate_stated_area()})
    return {
        "numbers": numbers,
        "scalers": designer["scales"],
        "marked_missing": designer["sometimes_missing"],
        "categories": {"numbers": [], "levels": designer["attributes"]["levels"]},
        "max_dense_levels": 16,
        "placement": _placement(designer),
        "vocabularies": {name: migrate_vocabulary(each) for name, each in designer["vocabularies"].items()},
        "whitenings": designer["whitenings"],
        "picture_scalers": designer["picture_scales"],
    }


def _placement(designer: Document) -> Document | None:
    if designer["centre"] is not None:
        return {KIND: "map_plane", "centre": designer["centre"]}
    if designer["postcodes"] is None:
        return None
    gaps = {"last_character_m": 1500.0, "growth_a_character": 3.0, "max_differing_characters": 5}
    return {KIND: "postcode_line", **designer["postcodes"], **gaps}


def _process(process: Document) -> Document:
    solutions = [
        {
            "kernel": _kernel(solution["kernel"]),
            "folds": solution["views"],
            "leading": solution["leading"],
            "cuts": {**solution["cuts"], "half_widths": np.zeros(len(solution["cuts"]["axes"]))},
            "tiles": solution["tiles"],
        }
        for solution in process["solutions"]
    ]
    return {
        "mean": process["mean"],
        "deviation": process["spread"],
        "dense": process["dense"],
        "plane": process["plane"],
        "solutions": solutions,
    }


def _kernel(kernel: Document) -> Document:
    anywhere, district, close, mixed = kernel["amplitudes"].tolist()
    district_m, close_m, mixed_m = kernel["lengths_m"].tolist()
    terms = [
        {"name": "like homes anywhere", "amplitude": anywhere, "matern": True},
        {"name": "the district", "amplitude": district, "length_m": district_m},
        {"name": "like homes close by", "amplitude": close, "length_m": close_m, "matern": True, "scaled": True},
        {
            "name": "very like homes in the district",
            "amplitude": mixed,
            "length_m": mixed_m,
            "gaussian": True,
            "scaled": True,
        },
    ]
    unchanged = {name: values for name, values in kernel.items() if name not in ("amplitudes", "lengths_m")}
    constants = {"constant": 0.3, "noise_floor": 2e-3, "max_tilt": 3, "grid": 256, "max_exponent": 18}
    return {"terms": terms, **unchanged, **constants}
