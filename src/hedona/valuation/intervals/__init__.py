"""Prediction intervals: an error model, calibrated on held-out sales."""
