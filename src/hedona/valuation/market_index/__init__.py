"""The constant-quality price index."""
