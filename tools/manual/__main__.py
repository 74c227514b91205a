"""`python -m tools.manual` writes the reference again, and runs the examples to refresh their output."""

import tempfile
from pathlib import Path

from tools.manual.examples import run_examples
from tools.manual.reference import reference_pages

with tempfile.TemporaryDirectory() as scratch:
    pages = reference_pages() | run_examples(Path(scratch))
for page, text in pages.items():
    page.write_text(text, encoding="utf-8")
