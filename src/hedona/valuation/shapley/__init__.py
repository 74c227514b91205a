"""Shapley values of a valuation."""
