"""The sales, the market index and the ranges of format 1."""

from hedona.valuation.persistence.document import Document


def migrate_fitted(fitted: Document) -> Document:
    """All of a price model but its learner."""
    return {**fitted, "sales": _homes(fitted["sales"]), "excluded": _homes(fitted["excluded"])}


def _homes(homes: Document) -> Document:
    """The flags that reading the sales raised were saved too, and never used."""
    return {name: part for name, part in homes.items() if name != "flags"}
