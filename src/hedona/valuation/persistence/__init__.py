"""The saved model. No other package knows its files or their contents."""
