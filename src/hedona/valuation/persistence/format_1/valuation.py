"""The sales, the market index and the ranges of format 1."""

from hedona.valuation.persistence.document import Document


def migrate_fitted(fitted: Document) -> Document:
    """All of a price model but its learner."""
    return {**fitted, "sales": _homes(fitted["sales"]), "excluded": _homes(fitted["excluded"])}


def _homes(homes: Document) -> Document:
    """Any id was taken for the property's. The flags that reading the sales raised were saved too, and never used."""
    kept = {name: part for name, part in homes.items() if name != "flags"}
    return {**kept, "property_ids": homes["ids"]}
