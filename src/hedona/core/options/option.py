"""Declaring an input once, for the API and the command line."""

from dataclasses import field
from typing import Any


def option(description: str, metavar: str | None = None, default: Any = None) -> Any:
    """A field that is also a flag. One typed `tuple[X, ...]`, with the default `()`, can be repeated."""
    return field(default=default, metadata={"help": description, "metavar": metavar})
