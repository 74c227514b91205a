"""The two papers' classical models."""
