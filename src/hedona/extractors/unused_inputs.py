"""Inputs that are given although none of a model's extractors takes them."""

from collections.abc import Iterable
from dataclasses import fields

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.pictures import PictureInputs
from hedona.core.options.places import PlaceInputs
from hedona.core.picture_kinds import PictureKind
from hedona.extractors.base import Extractor
from hedona.geo.specs import Spec

# The system of coordinates belongs to the table, and not to an extractor.
_EXTRACTOR_OPTIONS = [field.name for field in (*fields(PictureInputs), *fields(PlaceInputs)) if field.name != "crs"]


def unused_options(extractors: Iterable[Extractor], inputs: Inputs) -> list[str]:
    """The names of the options that would have no effect. One that names a path that does not exist is refused."""
    given = [name for name in _EXTRACTOR_OPTIONS if getattr(inputs, name) not in (None, ())]
    used = {name for extractor in extractors for name in extractor.options_used(inputs)}
    unused = [name for name in given if name not in used]
    for name in unused:
        _refuse_missing_paths(name, inputs)
    return unused


def _refuse_missing_paths(option: str, inputs: Inputs) -> None:
    given = getattr(inputs, option)
    if option in (*PictureKind, "osm") and not given.exists():
        raise HedonaError(f"There is no file or folder {given}.")
    if option in ("places", "raster", "series"):
        for source in given:
            Spec.parse(source)  # refuses a path that does not exist
