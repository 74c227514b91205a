"""What a format-1 model measures from pictures, text, positions and dates."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hedona.valuation.persistence.codec import KIND
from hedona.valuation.persistence.document import Document


def migrate_extractors(names: list[str], files: dict[str, Any]) -> Document:
    """The extractors that the model lists, each of which had a folder of its name."""
    migrations: dict[str, Callable[[], Document]] = {
        "pictures": lambda: _pictures(files["pictures/pictures"]),
        "text_embeddings": lambda: _text_embeddings(files["text_embeddings/text"]),
        "surroundings": lambda: _surroundings(files),
        "green_text": lambda: {**files["green_text/topics"], "lexicon": _released("green_lexicon")},
        "series": lambda: {**files["series/series"], "delays": {"periodic": 31, "weekly": 7, "daily": 1}},
    }
    return {name: {KIND: name, **migrations[name]()} for name in names}


def _pictures(stored: Document) -> Document:
    preprocessing = {
        "name": stored["encoder"]["preprocessing"],
        "background": "white",
        "resampling": "bilinear",
        "reducing_gap": 3,
        "min_contrast": 4,
    }
    return {
        **stored,
        "encoder": {**stored["encoder"], "preprocessing": preprocessing},
        "sorter": stored["sorter"] and _sorter(stored["sorter"]),
        "green_view": stored["green_view"] and _green_view(stored["green_view"]),
    }


def _sorter(stored: Document) -> Document:
    rules = {
        "rooms": ["bathroom", "bedroom", "kitchen", "living room", "dining room", "other interior", "exterior"],
        "no_building": ["landscape", "garden", "view"],
        "not_the_property": ["logo", "plan", "map", "document", "pet", "person"],
        "scores": ["condition", "renovation", "luxury", "light"],
        "montage_rooms": ["bathroom", "living room", "kitchen", "exterior"],
        "exterior": "exterior",
        "max_chance_not_property": 0.5,
        "class_scale": 110.0,
        "score_scale": 40.0,
        "tie": 0.01,
    }
    return {**stored, "rules": rules}


def _green_view(stored: Document) -> Document:
    cropper = {
        "name": "views 1",
        "min_side": 224,
        "min_sharpness": 0.01,
        "grey_noise": 25,
        "sphere_tolerance": 0.01,
        "panorama_aspect": 2.5,
        "max_crops": 8,
    }
    return {
        **stored,
        "segmenter_side": 512,
        "green_classes": r"\b(vegetation|trees?|grass|plants?|palm|flowers?|bush(es)?|hedges?|shrubs?)\b",
        "cropper": cropper,
        "cover_rule": {"smoothing": 0.05, "threshold": 0.006, "steepness": 250.0},
    }


def _surroundings(files: dict[str, Any]) -> Document:
    recipe = files["surroundings/recipe"]
    rasters = {**files["surroundings/rasters"], "min_clear_share": 0.5} if recipe["has_rasters"] else None
    layers = [_layer(files[f"surroundings/layer-{number}"]) for number in range(len(recipe["kinds"]))]
    return {"radii": recipe["radii"], "rasters": rasters, "layers": layers, "places_given": recipe["places_given"]}


def _layer(stored: Document) -> Document:
    kind = stored["kind"]
    densities = {"poi": ("point_density", "poi_per_km2"), "road": ("line_density", "road_km_per_km2")}
    measure, column = densities.get(kind, ("distance", f"{kind}_m"))
    return {**stored, "measure": measure, "column": column, "beads_per_radius": 40}


def _text_embeddings(stored: Document) -> Document:
    return {**stored, "cleaner": migrate_tokeniser()["cleaner"], "max_characters": 16 * stored["tokens"]}


def migrate_vocabulary(vocabulary: Document) -> Document:
    """A text column's n-grams."""
    return {**vocabulary, "tokeniser": migrate_tokeniser()}


def migrate_tokeniser() -> Document:
    """How every format-1 model cleans text and cuts it into words."""
    return _released("tokeniser")


def migrate_stated_area() -> Document:
    """How every format-1 model finds an area in a text."""
    return _released("stated_area")


def _released(record: str) -> Document:
    """One of the records, too long to write out here, that were constants of that release."""
    records: dict[str, Document] = json.loads(Path(__file__).with_name("text_rules.json").read_bytes())
    return records[record]
