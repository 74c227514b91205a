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
        "pictures": lambda: files["pictures/pictures"],
        "text_embeddings": lambda: _text_embeddings(files["text_embeddings/text"]),
        "surroundings": lambda: _surroundings(files),
        "green_text": lambda: {**files["green_text/topics"], "lexicon": _released("green_lexicon")},
        "series": lambda: files["series/series"],
    }
    return {name: {KIND: name, **migrations[name]()} for name in names}


def _surroundings(files: dict[str, Any]) -> Document:
    recipe = files["surroundings/recipe"]
    rasters = {KIND: "rasters", **files["surroundings/rasters"]} if recipe["has_rasters"] else None
    layers = [{KIND: "place_layer", **files[f"surroundings/layer-{number}"]} for number in range(len(recipe["kinds"]))]
    return {"radii": recipe["radii"], "rasters": rasters, "layers": layers, "places_given": recipe["places_given"]}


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
