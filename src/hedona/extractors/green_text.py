"""Columns for the green themes and certificates that descriptions claim."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.extractors.base import Extractor
from hedona.text.certificates import SCHEMES, UNCERTIFIED
from hedona.text.green_claims import Claim, find_claims
from hedona.text.green_words import THEMES

# Silence about a label is no grade, so having one at all is a theme, which every text can answer.
_LABEL = "label"
_VOLUNTARY = {name for name, scheme in SCHEMES.items() if scheme.levels[0] == UNCERTIFIED}


def column_name(topic: str) -> str:
    return re.sub(r"\W+", "_", topic.lower()) + "_in_text" if topic in SCHEMES else f"green_{topic}"


def claims_of(homes: Homes, texts: list[str]) -> dict[str, list[list[Claim]]]:
    """For each text column, each home's claims. A claim of a voluntary label also counts for the theme."""
    found = {name: find_claims(homes.columns[name].values) for name in texts}
    for rows in found.values():
        for claims in filter(None, rows):
            claims += [Claim(_LABEL, claim.phrase) for claim in claims if claim.topic in _VOLUNTARY]
    return found


@dataclass(frozen=True)
class GreenText(Extractor):
    """`topics` holds those that some sale claims, each with the text column that claims it most."""

    texts: list[str]
    topics: dict[str, str]

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        found = claims_of(homes, list(homes.of_kind(Kind.TEXT)))
        claimed = {name: [claim.topic for claims in rows for claim in claims] for name, rows in found.items()}
        topics = {}
        for topic in (*THEMES, _LABEL, *SCHEMES):
            counts = {name: claims.count(topic) for name, claims in claimed.items()}
            if any(counts.values()):
                topics[topic] = max(counts, key=counts.__getitem__)
        recipe = cls(list(found), topics)
        return (recipe, recipe._with_columns(homes, found)) if topics else None

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        return self._with_columns(homes, claims_of(homes, self.texts))

    def _with_columns(self, homes: Homes, found: dict[str, list[list[Claim]]]) -> Homes:
        silent = homes.lacking(self.texts)
        values = {topic: np.where(silent | (topic in SCHEMES), np.nan, 0.0) for topic in self.topics}
        for rows in reversed(found.values()):
            for row, claims in enumerate(rows):
                for topic, _, rank in reversed(claims):  # the first grade stated is the present one
                    if topic in values:
                        values[topic][row] = 1 if rank is None else rank
        return homes.with_columns({column_name(topic): self._column(topic, values[topic]) for topic in values})

    def _column(self, topic: str, values: Floats) -> Column:
        tag, levels = (Tag.CERTIFICATE, SCHEMES[topic].levels) if topic in SCHEMES else (Tag.GREEN, ())
        return Column(Kind.NUMBER, values, "text", self.topics[topic], frozenset({tag}), levels=levels)
