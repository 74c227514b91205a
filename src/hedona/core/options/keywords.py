"""The types of what the Python API takes: tables, paths, and the keywords that become `Inputs`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

PathLike: TypeAlias = str | os.PathLike[str]
OneOrMore: TypeAlias = str | Sequence[str]
Ids: TypeAlias = str | int | Iterable[str | int]

# What gives a Polars frame back. A pandas frame gives a pandas frame.
PlainTable: TypeAlias = "PathLike | pl.DataFrame | pl.LazyFrame | Sequence[Mapping[str, Any]] | Mapping[str, Any]"
Table: TypeAlias = "PlainTable | pd.DataFrame"


def id_texts(ids: Ids) -> list[str]:
    """One id or several, as the texts by which homes are known."""
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        return [str(ids)]
    return [str(name) for name in ids]


class ValueOptions(TypedDict, total=False):
    """What may come with homes to be valued: how to read their table, their pictures, and newer scenes or series."""

    id: OneOrMore | None
    date: str | None
    latitude: str | None
    longitude: str | None
    area: str | None
    ignore: OneOrMore | None
    roles: PathLike | None
    header: str | None
    sheet: str | None
    encoding: str | None
    decimal: str | None
    date_order: str | None
    crs: str | None

    join: PathLike | Sequence[PathLike] | None
    where: str | None

    photos: PathLike | None
    aerial: PathLike | None
    street: PathLike | None
    encoder: str | None
    segmenter: str | None
    green_masks: PathLike | None
    text_encoder: str | None

    raster: PathLike | Sequence[PathLike] | None
    series: PathLike | Sequence[PathLike] | None


class ServiceOptions(TypedDict, total=False):
    """Where a model's own files are now. Any other input would let a request's ids or cells choose files."""

    raster: PathLike | Sequence[PathLike] | None
    series: PathLike | Sequence[PathLike] | None
    encoder: str | None
    segmenter: str | None
    text_encoder: str | None


class FitOptions(ValueOptions, total=False):
    """What may come with sales: all of `ValueOptions`, and what a model settles once."""

    price: str | None
    currency: str | None
    price_per: str | None
    number: OneOrMore | None
    category: OneOrMore | None
    text: OneOrMore | None
    picture: OneOrMore | None
    certificate: OneOrMore | None
    scale: OneOrMore | None

    picture_size: int | None

    osm: PathLike | None
    places: OneOrMore | None
    radius: Sequence[int] | None
    reach: float | None
