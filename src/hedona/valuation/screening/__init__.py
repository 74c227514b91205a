"""Finding the records that are not a market price of one home."""
