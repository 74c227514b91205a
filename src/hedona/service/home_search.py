"""Finding homes by a few typed words of their addresses or ids."""

import re
from collections.abc import Sequence

import polars as pl

from hedona.tables.parsing.cells import map_texts
from hedona.tables.places.addresses import street_key
from hedona.text.words import fold

MAX_WORDS = 12
_LEADING_ZEROS = r"\b0+(\w)"
_NO_LETTERS = r"[\W_]+"


def _words(text: str) -> list[str]:
    return re.sub(_NO_LETTERS, " ", fold(text).replace("'", "").replace("’", "")).split()


def _address_spellings(text: str) -> str:
    """As written, with its abbreviations spelt out, and run together, as a postcode often is."""
    words = _words(text)
    return " ".join(dict.fromkeys([" ".join(words), street_key(text), "".join(words)]))


class HomeSearch:
    """Every typed word must begin a word of the home's. Case, accents, "St" for "Street" and leading zeros are free.

    `addresses` has a column for each part of an address. Ids are mostly distinct, so Polars spells them.
    """

    def __init__(self, addresses: Sequence[pl.Series], ids: pl.Series) -> None:
        parts = [pl.Series(map_texts(cells, _address_spellings).tolist(), dtype=pl.String) for cells in addresses]
        lowered = ids.str.to_lowercase()
        parts += [lowered.str.replace_all(_NO_LETTERS, " "), lowered.str.replace_all(_NO_LETTERS, "")]
        words = pl.concat_str(pl.lit(""), *map(pl.lit, parts), pl.lit(""), separator=" ", ignore_nulls=True)
        self._homes = pl.select(words=words.str.replace_all(_LEADING_ZEROS, "$1")).with_row_index("row")

    def find(self, query: str, count: int) -> list[int]:
        """The rows of the best matches: first those with the most whole words, and among them the shortest."""
        typed = [re.sub(_LEADING_ZEROS, r"\1", word) for word in _words(query)[:MAX_WORDS]]
        if not typed:
            return []
        words = pl.col("words")
        matching = self._homes
        whole_words = []
        for word in typed:
            # Chinese puts no spaces between words.
            start = " " if word.isascii() else ""
            whole = words.str.contains_any([f" {word} ", f" {street_key(word)} "])
            matching = matching.filter(whole | words.str.contains(start + word, literal=True))
            whole_words.append(whole)
        best = matching.sort(-pl.sum_horizontal(whole_words).cast(int), words.str.len_chars(), words, "row")
        return best["row"].head(count).to_list()
