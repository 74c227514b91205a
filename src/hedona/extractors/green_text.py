"""Columns for the green themes and certificates that descriptions claim."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor
from hedona.text.green_claims import Claim, find_claims
from hedona.text.green_lexicon import GreenLexicon

# Silence about a label is no grade, so having one at all is a theme, which every text can answer.
_LABEL = "label"

# For each text column, each home's claims.
ClaimsByColumn: TypeAlias = dict[str, list[list[Claim]]]


def column_name(topic: str, lexicon: GreenLexicon) -> str:
    """The column of a certificate, such as `leed_in_text`, or of a theme, such as `green_water`."""
    if topic in lexicon.scales:
        return re.sub(r"\W+", "_", topic.lower()) + "_in_text"
    return f"green_{topic}"


def claims_of(homes: Homes, texts: list[str], lexicon: GreenLexicon) -> ClaimsByColumn:
    """The claims in the columns `texts`. A claim of a voluntary label also counts for the theme of labels."""
    voluntary = {name for name, scale in lexicon.scales.items() if scale.voluntary}
    found = {name: find_claims(homes.columns[name].values, lexicon) for name in texts}
    for rows in found.values():
        for claims in filter(None, rows):
            claims += [Claim(_LABEL, claim.phrase) for claim in claims if claim.topic in voluntary]
    return found


@dataclass(frozen=True)
class GreenText(Extractor):
    """A column for each green theme (0 or 1) and each certificate (its rank) that the `texts` claim.

    `topics` holds those that some sale claims, each with the text column that claims it most.
    """

    texts: list[str]
    topics: dict[str, str]
    lexicon: GreenLexicon

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        texts = list(homes.of_kind(Kind.TEXT))
        if not texts:
            return None
        lexicon = GreenLexicon.default()
        found = claims_of(homes, texts, lexicon)
        counts = {name: Counter(claim.topic for claims in rows for claim in claims) for name, rows in found.items()}
        topics = {}
        for topic in (*lexicon.themes, _LABEL, *lexicon.scales):
            count_in_column = {name: counts[name][topic] for name in texts}
            if any(count_in_column.values()):
                topics[topic] = max(texts, key=count_in_column.__getitem__)
        if not topics:
            return None
        extractor = cls(texts, topics, lexicon)
        return extractor, extractor._with_columns(homes, found)

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        return self._with_columns(homes, claims_of(homes, self.texts, self.lexicon))

    def _with_columns(self, homes: Homes, found: ClaimsByColumn) -> Homes:
        # A text that does not claim a theme answers no. One that states no grade leaves the grade unknown.
        no_text = homes.lacking(self.texts)
        values = {topic: np.where(no_text | (topic in self.lexicon.scales), np.nan, 0.0) for topic in self.topics}
        # Backwards, so that the first grade stated is written last: it is the present one.
        for rows in reversed(found.values()):
            for row, claims in enumerate(rows):
                for claim in reversed(claims):
                    if claim.topic in values:
                        values[claim.topic][row] = 1 if claim.rank is None else claim.rank
        columns = {column_name(topic, self.lexicon): self._column(topic, values[topic]) for topic in values}
        return homes.with_columns(columns)

    def _column(self, topic: str, values: Floats) -> Column:
        source = self.topics[topic]
        if topic in self.lexicon.scales:
            levels = self.lexicon.scales[topic].levels
            return Column(Kind.NUMBER, values, "text", source, frozenset({Tag.CERTIFICATE}), levels=levels)
        return Column(Kind.NUMBER, values, "text", source, frozenset({Tag.GREEN}))
