"""Constant-quality price indexes for a market and for its districts or types of home."""

from hedona.studies.local_index.study import PriceIndex, price_index

__all__ = ["PriceIndex", "price_index"]
