"""Listing text: cleaning, n-grams, green claims and the scales of certificates."""
