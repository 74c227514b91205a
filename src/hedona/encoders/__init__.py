"""Pretrained picture and text encoders, which run in a worker process behind a cache."""
