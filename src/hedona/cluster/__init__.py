"""Valuing and enriching Parquet data on a Ray cluster, through the same functions as on one machine."""
