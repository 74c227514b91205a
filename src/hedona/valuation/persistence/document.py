"""A model's document on disk: JSON for the structure, and NumPy's format for the arrays. Never a pickle.

A document is a tree of dicts and lists whose leaves are plain values and arrays.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

from hedona.core.arrays import Array

Document: TypeAlias = dict[str, Any]

_ARRAY = "@array"
_OBJECTS = "@objects"


def write_document(document: Document, structure_path: Path, arrays_path: Path) -> None:
    """Write a document as two files."""
    arrays: dict[str, Any] = {}
    structure = _without_arrays(document, arrays)
    structure_path.write_text(json.dumps(structure), encoding="utf-8")
    np.savez(arrays_path, allow_pickle=False, **arrays)


def read_arrays(file: IO[bytes]) -> dict[str, Array]:
    """The arrays of a .npz file, by name."""
    with np.load(file, allow_pickle=False) as stored:
        return dict(stored)


def read_document(structure: IO[bytes], arrays: Mapping[str, Array]) -> Any:
    """The tree in a JSON file, with `arrays` back in their places."""

    def with_arrays(node: dict[str, Any]) -> Any:
        if _ARRAY in node:
            return arrays[node[_ARRAY]]
        if _OBJECTS in node:
            cells = (tuple(cell) if isinstance(cell, list) else cell for cell in node[_OBJECTS])
            return np.fromiter(cells, object, len(node[_OBJECTS]))
        return node

    return json.load(structure, object_hook=with_arrays)


def _without_arrays(node: Any, arrays: dict[str, Array]) -> Any:
    """The tree with a reference in the place of each array of numbers, which is added to `arrays`."""
    if isinstance(node, np.ndarray):
        if node.dtype == object:
            return {_OBJECTS: node.tolist()}
        name = str(len(arrays))
        arrays[name] = node
        return {_ARRAY: name}
    if isinstance(node, dict):
        return {key: _without_arrays(child, arrays) for key, child in node.items()}
    if isinstance(node, list):
        return [_without_arrays(child, arrays) for child in node]
    return node
