"""Descriptions as embeddings from a pretrained multilingual encoder, beside the n-grams."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.core.parallel import slices
from hedona.core.spelling import spell
from hedona.encoders.jobs import EncoderJob
from hedona.encoders.weights import Weights
from hedona.extractors.base import Extractor
from hedona.text.cleaning import TextCleaner

# Apache-2.0, 50 languages.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_TOKENS = 128
_MAX_CHARACTERS_A_TOKEN = 16
_HOMES_AT_ONCE = 20_000


def _source(given: str) -> str:
    return MULTILINGUAL if given == "multilingual" else given


def _embed(weights: Weights, tokens: int, texts: list[str]) -> Floats:
    job = EncoderJob("embed_texts", weights, "mean of the tokens", settings={"length": tokens})
    return job.embed_texts(texts)


@dataclass(frozen=True)
class TextEmbeddings(Extractor):
    """An embedding, `width` wide, of the first `tokens` of each of the text columns `names`.

    A text is cleaned, then cut to `max_characters`, so that a very long one costs no more than its start.
    """

    weights: Weights
    names: tuple[str, ...]
    tokens: int
    width: int
    cleaner: TextCleaner
    max_characters: int

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if inputs.text_encoder is None:
            return None
        names = tuple(homes.of_kind(Kind.TEXT))
        if not names:
            raise HedonaError(
                f"{spell('text_encoder')} needs a column of free text. Name one with {spell('text')}, or leave it out."
            )
        weights = Weights.pin(_source(inputs.text_encoder))
        width = _embed(weights, _TOKENS, ["home"]).shape[1]
        embeddings = cls(weights, names, _TOKENS, width, TextCleaner.default(), _TOKENS * _MAX_CHARACTERS_A_TOKEN)
        return embeddings, embeddings.add(homes, inputs)

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        weights = self.weights.found_at(inputs.text_encoder and _source(inputs.text_encoder))
        columns = {}
        for name in self.names:
            values = self._embeddings(weights, homes.columns[name].values)
            columns[f"@text_embedding:{name}"] = Column(Kind.EMBEDDING, values, "text", homes.source_of(name))
        return homes.with_columns(columns)

    def _embeddings(self, weights: Weights, texts: Array) -> Floats:
        """A row for each text, of NaN where nothing is written."""
        cleaned = self.cleaner.transform(texts).str.strip_chars().to_list()
        written = [row for row, text in enumerate(cleaned) if text]
        values = np.full((len(texts), self.width), np.nan, np.float32)
        for batch in slices(len(written), _HOMES_AT_ONCE):
            rows = written[batch]
            values[rows] = _embed(weights, self.tokens, [cleaned[row][: self.max_characters] for row in rows])
        return values

    def options_used(self, inputs: Inputs) -> set[str]:
        return {"text_encoder"}

    def describe(self) -> dict[str, str]:
        return {"text encoder": str(self.weights), "text preprocessing": f"mean of the first {self.tokens} tokens"}
