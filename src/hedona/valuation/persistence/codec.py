"""Between fitted objects and the plain records of a model's document.

What a record holds is laid down in `records`, and not by the classes. A class that a file names is looked up there,
and nowhere else.
"""

from collections.abc import Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from hedona.core.errors import HedonaError
from hedona.valuation.persistence.records import RECORDS
from hedona.valuation.persistence.records.record import Record

State = TypeVar("State")

# Where a place can hold records of several kinds, such as a list of kernel terms, each says which it is.
KIND = "@kind"

_BY_KIND = {record.kind: record for record in RECORDS}
_BY_CLASS = {record.class_path: record for record in RECORDS}


def encode(value: Any, expected: Any) -> Any:
    """`value` as plain records. `expected` is the annotation of the place where it stands."""
    expected = _without_none(expected)
    if is_dataclass(value) and not isinstance(value, type):
        return _encode_record(value, expected)
    if isinstance(value, Mapping):
        return {key: encode(item, _item_type(expected)) for key, item in value.items()}
    if isinstance(value, frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple):
        return [encode(item, _item_type(expected)) for item in value]
    if isinstance(value, Enum):
        return value.value
    return value.item() if isinstance(value, np.generic) else value


def decode(stored: Any, expected: type[State]) -> State:
    """The object that `encode` turned into `stored`."""
    decoded: State = _decode(stored, expected)
    return decoded


def _encode_record(value: Any, expected: Any) -> dict[str, Any]:
    state_class: type = type(value)
    record = _record_of(state_class)
    annotations = _annotations(state_class)
    encoded = {} if state_class is expected else {KIND: record.kind}
    for stored_name, attribute in record.attributes.items():
        encoded[stored_name] = encode(getattr(value, attribute), annotations[attribute])
    return encoded


def _decode(stored: Any, expected: Any) -> Any:
    expected = _without_none(expected)
    container = get_origin(expected)
    if stored is None or isinstance(stored, np.ndarray):
        return stored
    if container in (dict, Mapping):
        return {key: _decode(item, _item_type(expected)) for key, item in stored.items()}
    if container in (list, tuple, frozenset):
        return container(_decode(item, _item_type(expected)) for item in stored)
    if isinstance(stored, dict) and KIND in stored:
        return _decode_record(stored, _record_named(stored[KIND]))
    if isinstance(expected, type) and is_dataclass(expected):
        return _decode_record(stored, _record_of(expected))
    if isinstance(expected, type) and issubclass(expected, Enum):
        return expected(stored)
    return stored


def _decode_record(stored: dict[str, Any], record: Record) -> Any:
    """A field that an older model does not list takes its default, which must mean that the feature is absent."""
    state_class = record.load_class()
    annotations = _annotations(state_class)
    unknown = stored.keys() - record.attributes.keys() - {KIND}
    if unknown:
        raise _too_new(f"{record.kind}.{min(unknown)}")
    arguments = {
        attribute: _decode(stored[stored_name], annotations[attribute])
        for stored_name, attribute in record.attributes.items()
        if stored_name in stored
    }
    return state_class(**arguments)


def _record_of(state_class: type) -> Record:
    return _BY_CLASS[f"{state_class.__module__.removeprefix('hedona.')}:{state_class.__name__}"]


def _record_named(kind: str) -> Record:
    if kind not in _BY_KIND:
        raise _too_new(kind)
    return _BY_KIND[kind]


def _too_new(part: str) -> HedonaError:
    return HedonaError(f"The model uses '{part}', which this Hedona does not know. It is from a newer one: upgrade.")


@cache
def _annotations(state_class: type) -> dict[str, Any]:
    return get_type_hints(state_class)


def _without_none(annotation: Any) -> Any:
    """`X` for `X | None`. A choice among several classes is left as it is."""
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    choices = [choice for choice in get_args(annotation) if choice is not type(None)]
    return choices[0] if len(choices) == 1 else annotation


def _item_type(annotation: Any) -> Any:
    """The type of a mapping's values, or of a sequence's items."""
    arguments = get_args(annotation)
    if not arguments:
        return Any
    return arguments[1] if get_origin(annotation) in (dict, Mapping) else arguments[0]
