"""A Gaussian process on log price, solved exactly in overlapping tiles."""
