"""A home's text as one passage, for networks that read it in order."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes, Kind
from hedona.text.tfidf import MAX_TERMS, MAX_TEXTS_COUNTED, MIN_TEXTS_A_TERM, clean_text, words


def text_columns(homes: Homes) -> list[str]:
    """In the table's order."""
    return [name for name, column in homes.of_kind(Kind.TEXT).items() if not column.missing.all()]


def passages(homes: Homes, names: Sequence[str], absent: str | None = None) -> Array:
    """The columns joined, without markup or amounts of money. A home without text gets `absent`."""
    rows = list(zip(*(homes.columns[name].values for name in names), strict=True))
    distinct = list(set(rows))
    cleaned = clean_text(np.array([" \n ".join(filter(None, row)) for row in distinct], object))
    found = {row: " ".join(text.split()) or absent for row, text in zip(distinct, cleaned, strict=True)}
    return np.fromiter(map(found.get, rows), object, len(rows))


def common_words(texts: Array) -> list[str]:
    counts = Counter(chain.from_iterable(set(words(text)) for text in texts[:: len(texts) // MAX_TEXTS_COUNTED + 1]))
    ranked = sorted((-count, word) for word, count in counts.items() if count >= MIN_TEXTS_A_TERM)
    return [word for _, word in ranked[:MAX_TERMS]]
