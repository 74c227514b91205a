"""A home's text as one passage, for networks that read it in order."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hedona.core.arrays import Array
from hedona.core.homes import Homes, Kind
from hedona.text.tfidf import MAX_TERMS, MAX_TEXTS_COUNTED, MIN_TEXTS_A_TERM
from hedona.text.tokeniser import Tokeniser


def text_columns(homes: Homes) -> list[str]:
    """The columns that have any text, in the table's order."""
    return [name for name, column in homes.of_kind(Kind.TEXT).items() if not column.missing.all()]


def passages(homes: Homes, names: Sequence[str], tokeniser: Tokeniser, absent: str | None = None) -> Array:
    """The columns joined, without markup or amounts of money. A home without text gets `absent`."""
    rows = list(zip(*(homes.columns[name].values for name in names), strict=True))
    passage_of = {}
    for row in set(rows):
        joined = " \n ".join(filter(None, row))
        cleaned = tokeniser.cleaner.clean(joined)
        passage_of[row] = " ".join(cleaned.split()) or absent
    return np.fromiter(map(passage_of.get, rows), object, len(rows))


def common_words(texts: Array, tokeniser: Tokeniser) -> list[str]:
    """The words that the most texts have, commonest first."""
    step = len(texts) // MAX_TEXTS_COUNTED + 1
    counts: Counter[str] = Counter()
    for text in texts[::step]:
        counts.update(set(tokeniser.words(text)))
    common = [word for word, count in counts.items() if count >= MIN_TEXTS_A_TERM]
    common.sort(key=lambda word: (-counts[word], word))
    return common[:MAX_TERMS]
