"""Everything that can come with a table of homes. Each field is a keyword of the API and a flag of the commands."""

from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self, get_args, get_origin

from hedona.core.errors import HedonaError
from hedona.core.options.pictures import PictureInputs
from hedona.core.options.places import PlaceInputs
from hedona.core.options.records import RecordInputs
from hedona.core.options.table import TableInputs


@dataclass(frozen=True, kw_only=True)
class Inputs(PlaceInputs, PictureInputs, RecordInputs, TableInputs):
    """Role overrides, joins, pictures and geographic files."""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Build from loose keywords: a path may be a string, and a list may be one item."""
        types = {field.name: field.type for field in fields(cls)}
        unknown = given.keys() - types.keys()
        if unknown:
            name = min(unknown)
            hint = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, types, 1))
            raise HedonaError(f"There is no option '{name}'.{hint}")
        return cls(**{name: _coerce(value, types[name]) for name, value in given.items() if value is not None})


def _coerce(value: Any, annotation: Any) -> Any:
    convert = Path if Path in get_args(annotation) else lambda item: item
    if get_origin(annotation) is tuple:
        return tuple(map(convert, [value] if isinstance(value, str | Path) else value))
    return convert(value)
