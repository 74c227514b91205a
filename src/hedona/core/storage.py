"""Saving fitted state in plain formats: JSON for the structure and NumPy's format for the arrays. Never a pickle."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from hedona.core.arrays import Array

State = TypeVar("State")


def save_state(state: Any, stem: Path) -> None:
    """Write a dataclass of arrays, plain values, containers and other dataclasses as `stem`.json and `stem`.npz."""
    arrays: dict[str, Any] = {}
    stem.with_suffix(".json").write_text(json.dumps(_flatten(state, arrays)), encoding="utf-8")
    if arrays:
        np.savez(stem.with_suffix(".npz"), allow_pickle=False, **arrays)


def load_state(kind: type[State], stem: Path) -> State:
    """Read what `save_state` wrote. The types come from `kind`'s annotations, never from the file."""
    arrays = {}
    if stem.with_suffix(".npz").exists():
        with np.load(stem.with_suffix(".npz"), allow_pickle=False) as stored:
            arrays = dict(stored)
    state: State = _rebuild(kind, json.loads(stem.with_suffix(".json").read_text(encoding="utf-8")), arrays)
    return state


def _flatten(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return {"@objects": value.tolist()}
        arrays[name := str(len(arrays))] = value
        return {"@array": name}
    if is_dataclass(value):
        return {field.name: _flatten(getattr(value, field.name), arrays) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _flatten(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return [_flatten(item, arrays) for item in (sorted(value) if isinstance(value, frozenset) else value)]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(kind: Any, stored: Any, arrays: dict[str, Array]) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if stored is None or kind is Any:
        return stored
    if origin in (Union, UnionType):
        return _rebuild(parts[0], stored, arrays)
    if is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        return kind(**{name: _rebuild(hints[name], item, arrays) for name, item in stored.items()})
    if origin in (dict, Mapping):
        return {key: _rebuild(parts[1], item, arrays) for key, item in stored.items()}
    if origin in (list, tuple, frozenset):
        return origin(_rebuild(parts[0], item, arrays) for item in stored)
    if not isinstance(stored, dict):
        return kind(stored)
    if "@array" in stored:
        return arrays[stored["@array"]]
    objects = stored["@objects"]
    return np.fromiter((tuple(item) if isinstance(item, list) else item for item in objects), object, len(objects))
