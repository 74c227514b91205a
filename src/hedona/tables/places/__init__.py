"""Postcodes and addresses, and the ladder of places that they give."""
