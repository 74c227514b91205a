"""Reading SRED from the folder that `hedona fetch sred` leaves."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.learners.networks.image_inputs import READY_MONTAGE, READY_SHUFFLED
from hedona.pictures.matching import match_files
from hedona.studies.reproduction.sample import Sample

_PARTS = ("train", "test")
_PICTURES = {
    "montage_organized": (READY_MONTAGE, "photos"),
    "montage_random": (READY_SHUFFLED, "photos"),
    "satellite": ("@aerial", "aerial"),
}


def cats(folder: Path) -> Path:
    return folder / "processed_images" / "train" / "cat"


def read_sred(folder: Path) -> Sample:
    """With the listings' text, if both of its tables are there."""
    plain, with_text = (
        [folder / "metadata" / f"{part}_data{end}.csv" for part in _PARTS] for end in ("", "_with_text")
    )
    has_text = all(path.is_file() for path in with_text)
    for path in with_text if has_text else plain:
        if not path.is_file():
            raise HedonaError(f"{path} is not there. Name a table of sales, or the folder from `hedona fetch sred`.")
    roles = {"id": "listing_id", "price": "price", "area": "living_space", "latitude": "lat", "longitude": "lon"}
    inputs = Inputs.of(**roles, encoding="latin-1", text=("header", "ad_description") if has_text else ())
    train, test = with_text if has_text else plain
    sample = Sample.read(train, test, inputs)
    assert sample.homes.ids is not None
    columns = {}
    for kind, (name, modality) in _PICTURES.items():
        files = [
            match_files(folder / "processed_images" / part / kind, sample.homes.ids[sample.is_test == is_test])
            for is_test, part in enumerate(_PARTS)
        ]
        pairs = zip(sample.homes.ids, sample.is_test.tolist(), strict=True)
        paths = (tuple(files[is_test].get(listing, ())) or None for listing, is_test in pairs)
        columns[name] = Column(Kind.PICTURES, np.fromiter(paths, object), modality, modality)
    return replace(sample, homes=sample.homes.with_columns(columns))
