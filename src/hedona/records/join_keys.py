"""The columns on which two tables are joined, and how their cells are compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from hedona.core.errors import HedonaError
from hedona.records.vocabulary import header_says
from hedona.tables.parsing.cells import filled, map_cells
from hedona.tables.roles.headers import header_key, hints, meaning_of, names_a_property
from hedona.tables.roles.matching import find_column

SAMPLE_SIZE = 20_000
# Columns with different names are a key only if their cells leave little doubt.
MIN_SHARE_MATCHED = 0.3
MIN_VARIETY = 0.2
MAX_ROW_NUMBER_PER_ROW = 2  # a column that counts the rows, of which a few may have been deleted

Pair = tuple[str, str]

# What is removed from a cell before it is compared, from the most to the least. The first that keeps the keys apart
# is used: "01-234" is "1234", unless the file has both.
_NOISE = (r"^[\W_0]+|[\W_]", r"^[\s0]+|\s", r"[\W_]", r"\s")


@dataclass(frozen=True)
class JoinKey:
    """Pairs of the table's and the file's headers, and the pattern of what plays no part in their cells."""

    pairs: tuple[Pair, ...]
    noise: str

    @classmethod
    def of(cls, pairs: Sequence[Pair], file: pl.DataFrame) -> Self:
        keys = [cls(tuple(pairs), noise) for noise in _NOISE]
        distinct = keys[-1].in_file(file).n_unique()
        return next(key for key in keys if key.in_file(file).n_unique() >= distinct)

    @property
    def label(self) -> str:
        return " and ".join(f"'{own}'" if own == other else f"'{own}' = '{other}'" for own, other in self.pairs)

    def in_table(self, table: pl.DataFrame) -> pl.Series:
        return self._texts([table[own] for own, _ in self.pairs])

    def in_file(self, file: pl.DataFrame) -> pl.Series:
        return self._texts([file[other] for _, other in self.pairs])

    def _texts(self, columns: list[pl.Series]) -> pl.Series:
        """One text for each row, null if all its cells are blank. A house has no flat number in either table."""
        parts = pl.DataFrame({f"part_{place}": _plain(cells) for place, cells in enumerate(columns)})
        cleaned = pl.all().str.to_uppercase().str.replace_all(self.noise, "").fill_null("")
        key = pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.concat_str(cleaned, separator="\x1f"))
        return parts.select(key.alias("key")).to_series()


def _plain(cells: pl.Series) -> pl.Series:
    """Cells as text, without the ".0" that a spreadsheet adds to a number."""
    return pl.Series(map_cells(cells, filled).tolist(), dtype=pl.String).str.replace(r"^(\d+)\.0$", "$1")


def named_key(table: pl.DataFrame, file: pl.DataFrame, names: Sequence[str], file_name: str) -> JoinKey:
    """The key that a user named. Each name is that of a column in both tables, or "TABLE'S=FILE'S"."""
    pairs = []
    for name in names:
        own, _, other = name.partition("=")
        try:
            pairs.append((find_column(own, table.columns), find_column(other or own, file.columns)))
        except HedonaError as error:
            raise HedonaError(
                f"The table and {file_name} cannot be joined on '{name}'. {error}"
                " Where the names differ, write on=TABLE_COLUMN=FILE_COLUMN."
            ) from error
    return JoinKey.of(pairs, file)


def find_key(table: pl.DataFrame, file: pl.DataFrame) -> JoinKey | None:
    """The id, address or postcode under which the most different rows find a match, if there is one."""
    sample = table.gather_every(1 + len(table) // SAMPLE_SIZE)
    scores = {}
    for pairs in _candidates(sample, file):
        key = JoinKey.of(pairs, file)
        own_keys = key.in_table(sample).drop_nulls().unique()
        file_keys = key.in_file(file).drop_nulls().unique()
        matched = int(own_keys.is_in(file_keys.implode()).sum())
        has_like_names = all(_are_named_alike(*pair) for pair in pairs)
        many_match = matched >= MIN_SHARE_MATCHED * len(own_keys)
        is_plain = many_match and len(file_keys) >= MIN_VARIETY * len(file)
        # Two files that each number their rows match perfectly, and mean nothing by it.
        is_accident = len(pairs) == 1 and _counts_rows(file[pairs[0][1]]) and not _names_a_property(pairs[0][1])
        if matched and (has_like_names or (is_plain and not is_accident)):
            is_shared_id = has_like_names and many_match and len(pairs) == 1 and _is_id(pairs[0][0])
            scores[key] = (not is_accident, is_shared_id, matched, -len(pairs))
    return max(scores, key=scores.__getitem__, default=None)


def _candidates(table: pl.DataFrame, file: pl.DataFrame) -> Iterator[list[Pair]]:
    """Each id, postcode or address against each of the file's, then all the parts of an address that both have."""
    for own in filter(_may_be_key, table.columns):
        for other in filter(_may_be_key, file.columns):
            yield [(own, other)]
    address = [
        (own, other)
        for own in table.columns
        for other in file.columns
        if (_is_postcode(own) or header_says(own, "address") or header_says(own, "unit"))
        and _are_named_alike(own, other)
    ]
    if len(address) > 1:
        yield address


def _is_postcode(header: str) -> bool:
    return meaning_of(header).concept == "postcode" or hints(header, "postcode") or header_says(header, "postcode")


def _is_id(header: str) -> bool:
    return meaning_of(header).concept == "id" or hints(header, "id") or _names_a_property(header)


def _names_a_property(header: str) -> bool:
    is_parcel = header_says(header, "parcel") and not header_says(header, "land area")
    return is_parcel or names_a_property(header) or header_says(header, "property id")


def _may_be_key(header: str) -> bool:
    return _is_id(header) or _is_postcode(header) or header_says(header, "whole address")


def _are_named_alike(own: str, other: str) -> bool:
    return header_key(own) == header_key(other) or (_is_postcode(own) and _is_postcode(other))


def _counts_rows(cells: pl.Series) -> bool:
    numbers = cells.cast(pl.String).cast(pl.Int64, strict=False)
    if numbers.null_count() or numbers.n_unique() < len(numbers):
        return False
    return bool(numbers.is_between(0, MAX_ROW_NUMBER_PER_ROW * len(numbers)).all())
