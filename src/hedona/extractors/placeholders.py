"""Finding the "photo coming soon" pictures: one file that many homes show, too far apart to share a building."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hedona.core.coordinates import centre_of, distance_m
from hedona.core.homes import Homes, Tag

_MIN_HOMES = 5
_MIN_POSTCODES = 3
_MIN_UNPLACED_HOMES = 10
# Beyond this from their middle, homes share neither a facade nor a street.
_APART_M = 500


def _are_scattered(homes: Homes) -> bool:
    count = len(homes) if homes.ids is None else len(set(homes.ids))
    if count < _MIN_HOMES:
        return False
    if homes.position is not None:
        placed = homes.position[~np.isnan(homes.position[:, 0])]
        if len(placed) >= _MIN_HOMES:
            return bool(np.median(distance_m(placed, centre_of(placed))) > _APART_M)
    for column in homes.tagged(Tag.POSTCODE).values():
        postcodes = set(column.values[~column.missing])
        if postcodes:
            return len(postcodes) >= _MIN_POSTCODES
    return count >= _MIN_UNPLACED_HOMES


def find_placeholders(homes: Homes, groups: Sequence[Sequence[str]], digests: Mapping[str, str]) -> frozenset[str]:
    """The digests of the placeholders among each home's files."""
    users = defaultdict(list)
    for row, group in enumerate(groups):
        for digest in {digests[path] for path in group if path in digests}:
            users[digest].append(row)
    shared = {digest: np.array(rows) for digest, rows in users.items() if len(rows) >= _MIN_HOMES}
    return frozenset(digest for digest, rows in shared.items() if _are_scattered(homes.take(rows)))
