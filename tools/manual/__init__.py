"""The parts of the manual that come from the code: the reference, and the output of the examples."""

from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
