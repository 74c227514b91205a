"""Rasters, places and map tiles."""
