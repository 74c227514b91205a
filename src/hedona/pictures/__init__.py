"""Decoding, encoding and sorting pictures."""
