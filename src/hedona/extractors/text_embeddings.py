"""Descriptions as embeddings from a pretrained multilingual encoder, beside the n-grams."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.encoders.jobs import Job
from hedona.encoders.weights import Weights
from hedona.extractors.base import Extractor
from hedona.text.tfidf import clean_text

# Apache-2.0, 50 languages.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_TOKENS = 128
_MAX_CHARACTERS_A_TOKEN = 16
_HOMES_AT_ONCE = 20_000


def _source(given: str) -> str:
    return MULTILINGUAL if given == "multilingual" else given


def _embed(weights: Weights, tokens: int, texts: list[str]) -> Floats:
    job = Job("embed_texts", weights, "mean of the tokens", settings={"length": tokens})
    return job.embed_texts([text[: tokens * _MAX_CHARACTERS_A_TOKEN] for text in texts])


@dataclass(frozen=True)
class TextEmbeddings(Extractor):
    """An embedding of the first `tokens` of each text column."""

    weights: Weights
    names: tuple[str, ...]
    tokens: int
    width: int

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if inputs.text_encoder is None:
            return None
        if not (names := tuple(homes.of_kind(Kind.TEXT))):
            raise HedonaError(
                "--text-encoder needs a column of free text. Name one with --text, or leave the flag out."
            )
        weights = Weights.pin(_source(inputs.text_encoder))
        embeddings = cls(weights, names, _TOKENS, _embed(weights, _TOKENS, ["home"]).shape[1])
        return embeddings, embeddings.add(homes, inputs)

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        weights = self.weights.found_at(inputs.text_encoder and _source(inputs.text_encoder))
        columns = {}
        for name in self.names:
            texts = clean_text(homes.columns[name].values).str.strip_chars().to_list()
            written = [row for row, text in enumerate(texts) if text]
            values = np.full((len(homes), self.width), np.nan, np.float32)
            for start in range(0, len(written), _HOMES_AT_ONCE):
                rows = written[start : start + _HOMES_AT_ONCE]
                values[rows] = _embed(weights, self.tokens, [texts[row] for row in rows])
            columns[f"@text_embedding:{name}"] = Column(Kind.EMBEDDING, values, "text", homes.source_of(name))
        return homes.with_columns(columns)

    def options_used(self, inputs: Inputs) -> set[str]:
        return {"text_encoder"}

    def describe(self) -> dict[str, str]:
        return {"text encoder": str(self.weights), "text preprocessing": f"mean of the first {self.tokens} tokens"}
