"""What each phrase of a description and each photo adds: the value with it, less the value without it."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from hedona.core.homes import Homes, Kind, names_of
from hedona.core.options import Inputs
from hedona.core.parallel import slices
from hedona.core.progress import track
from hedona.extractors.pictures import PictureFeatures
from hedona.extractors.pipeline import InputPipeline
from hedona.tables.homes import PHOTOS
from hedona.text.cleaning import clean_text
from hedona.text.sentence_splitting import phrases_of
from hedona.valuation.point_model import PointModel
from hedona.valuation.results import money

HOMES_AT_ONCE = 50
MAX_PHRASES = 100
_READERS_OF_TEXT = ("text_embeddings", "green_text")


def _effects(model: PointModel, homes: Homes, rows: list[int], lacking: Homes, **labels: list[str]) -> pl.DataFrame:
    """`lacking` holds, for each of `rows`, that home without one thing."""
    folds = model.own_folds(homes)
    whole = model.predict(homes, folds)[rows]
    less = model.predict(lacking, folds[rows])
    figures = {"pct": (100 * np.expm1(whole - less)).round(2), "amount": money(np.exp(whole) - np.exp(less))}
    frame = pl.DataFrame({"row": homes.rows[rows], "home": names_of(homes)[rows].tolist(), **labels, **figures})
    return frame.cast({"home": pl.String})


def _gathered(frames: Iterator[pl.DataFrame]) -> pl.DataFrame | None:
    found = list(frames)
    return pl.concat(found).sort("row", -pl.col("amount").abs(), maintain_order=True).drop("row") if found else None


def _without_each_phrase(text: str) -> Iterator[tuple[str, str]]:
    pieces = phrases_of(text)
    plain = [" ".join(piece.split()) for piece in clean_text(np.array(pieces, object))]
    # A phrase goes wherever it is repeated, or its twin would hide its effect.
    for phrase in [phrase for phrase in dict.fromkeys(plain) if any(map(str.isalnum, phrase))][:MAX_PHRASES]:
        yield phrase, "".join(piece for piece, words in zip(pieces, plain, strict=True) if words != phrase)


def _phrase_frames(
    model: PointModel, homes: Homes, pipeline: InputPipeline | None, inputs: Inputs
) -> Iterator[pl.DataFrame]:
    readers = [each for name, each in (pipeline.extractors if pipeline else {}).items() if name in _READERS_OF_TEXT]
    for name, column in homes.of_kind(Kind.TEXT).items():
        cuts = [(row, *cut) for row, text in enumerate(column.values) for cut in _without_each_phrase(text or "")]
        if cuts:
            rows, phrases, rests = map(list, zip(*cuts, strict=True))
            lacking = homes.take(np.array(rows)).with_columns({name: column.holding(np.array(rests, object))})
            for reader in readers:
                lacking = reader.add(lacking, inputs)
            yield _effects(model, homes, rows, lacking, column=[name] * len(rows), phrase=phrases)


def _parts(homes: Homes, description: str) -> Iterator[Homes]:
    return (homes.take(part) for part in track(slices(len(homes), HOMES_AT_ONCE), description))


def phrase_effects(
    model: PointModel, homes: Homes, pipeline: InputPipeline | None, inputs: Inputs
) -> pl.DataFrame | None:
    """With the `pipeline`, green claims and embeddings are read again from each shortened text."""
    parts = _parts(homes, "Weighing phrases")
    return _gathered(frame for part in parts for frame in _phrase_frames(model, part, pipeline, inputs))


def _photo_frames(model: PointModel, homes: Homes, features: PictureFeatures) -> Iterator[pl.DataFrame]:
    albums: Sequence[tuple[str, ...] | None] = homes.columns[PHOTOS].values.tolist()
    cuts = [(row, path) for row, album in enumerate(albums) for path in album or ()]
    if cuts:
        rows, paths = map(list, zip(*cuts, strict=True))
        rests = [[other for other in albums[row] or () if other != path] for row, path in cuts]
        lacking = homes.take(np.array(rows)).with_columns(features.photo_columns(rests))
        yield _effects(model, homes, rows, lacking, photo=paths)


def photo_effects(model: PointModel, homes: Homes, pipeline: InputPipeline | None) -> pl.DataFrame | None:
    features = pipeline.extractors.get("pictures") if pipeline else None
    if not isinstance(features, PictureFeatures) or PHOTOS not in homes.columns:
        return None
    return _gathered(
        frame for part in _parts(homes, "Weighing photos") for frame in _photo_frames(model, part, features)
    )
