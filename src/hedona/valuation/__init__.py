"""Fitting, valuing, saving and loading."""
