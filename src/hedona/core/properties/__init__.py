"""Which rows are the same home. Three questions need three rules.

Which rows stay in one fold is answered generously (`property_keys`), so that no price is tested against its own copy.
Which rows are one home is answered strictly (`strict_properties`, `SoldHomes`), so that a flat is not its twins.
Whether a home's own sales count is for the valuation to say.
"""

from hedona.core.properties.agreement import Agreement
from hedona.core.properties.folds import deal_folds, deal_stable_folds, stable_hashes
from hedona.core.properties.grouping import connected, first_with_print, point_numbers, property_keys, strict_properties
from hedona.core.properties.recognition import UNKNOWN, SoldHomes

__all__ = [
    "UNKNOWN",
    "Agreement",
    "SoldHomes",
    "connected",
    "deal_folds",
    "deal_stable_folds",
    "first_with_print",
    "point_numbers",
    "property_keys",
    "stable_hashes",
    "strict_properties",
]
