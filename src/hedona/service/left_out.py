"""Which of a home's uploaded pictures were left out, and why."""

import re
from collections.abc import Iterator

import numpy as np

from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.service.uploads import UploadedPictures

_COPY = "Left out as a copy of another."
_NO_PICTURE_CODES = (FlagCode.NO_PHOTOS, FlagCode.NO_PICTURE)


def _reason(flag: Flag) -> str:
    """The flag's sentence without its subject, since the file's name goes before it."""
    return re.sub(r"^.* was left out", "Left out", flag.sentence())


def left_out_pictures(
    pipeline: InputPipeline, inputs: Inputs, uploads: UploadedPictures, home: Homes
) -> Iterator[dict[str, str | int]]:
    """For each, its `place` among the uploads, its `name` and the `reason`. `home` has the pictures that were kept.

    Flags tell of a home and not of a file, so each picture is sorted again as a home's only one. Its embedding is
    in the cache by now.
    """
    for name, column in uploads.columns.items():
        kept = home.columns[name].values[0] or ()
        for path in column.values[0] or ():
            if path in kept:
                continue
            alone = Homes(np.zeros(1, int), {name: column.holding(np.fromiter([(path,)], object, 1))})
            flags = pipeline.extractors["pictures"].add(alone, inputs).flags
            reasons = [_reason(flag) for flag in flags if flag.code not in _NO_PICTURE_CODES]
            place = list(uploads.names).index(path)
            yield {"place": place, "name": uploads.names[path], "reason": next(iter(reasons), _COPY)}
