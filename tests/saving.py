"""Saving a part of a model by itself, for the tests of that part."""

import tempfile
from pathlib import Path

from hedona.valuation.persistence.codec import decode, encode
from hedona.valuation.persistence.document import read_arrays, read_document, write_document


def saved_and_loaded(state):
    """`state` after it was written to files and read back."""
    with tempfile.TemporaryDirectory() as folder:
        structure_path, arrays_path = Path(folder, "state.json"), Path(folder, "state.npz")
        write_document(encode(state, type(state)), structure_path, arrays_path)
        with structure_path.open("rb") as structure, arrays_path.open("rb") as arrays:
            return decode(read_document(structure, read_arrays(arrays)), type(state))
