"""The default learner of format 1."""

from typing import Any

from hedona.valuation.persistence.document import Document
from hedona.valuation.persistence.format_1.extractors import migrate_vocabulary


def migrate_default_learner(files: dict[str, Any]) -> Document:
    """A blend for each mix of pictures."""
    mixes = files["learner/mixes"]
    return {"mixes": mixes, "blends": [_blend(files[f"learner/{place}/blend"]) for place in range(len(mixes))]}


def _blend(blend: Document) -> Document:
    vocabularies = {name: migrate_vocabulary(each) for name, each in blend["designer"]["vocabularies"].items()}
    return {**blend, "designer": {**blend["designer"], "vocabularies": vocabularies}}
