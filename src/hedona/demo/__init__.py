"""A generated town whose true effects are known."""
