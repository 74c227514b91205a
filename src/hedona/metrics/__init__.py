"""Accuracy, the ratio study, significance tests and splits: pure functions on arrays."""
