"""Descriptions as embeddings from a pretrained multilingual encoder, beside the n-grams."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.inputs import Inputs
from hedona.core.storage import load_state, save_state
from hedona.features.extractor import Extractor
from hedona.features.text import clean_text
from hedona.pictures.jobs import Job
from hedona.pictures.weights import Weights

# Apache-2.0, 50 languages.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
COLUMN = "@text_embedding"
_TOKENS = 128
_CHARACTERS_PER_TOKEN = 16
_HOMES_AT_ONCE = 20_000


def _texts(homes: Homes, names: tuple[str, ...]) -> list[str]:
    parts = [clean_text(homes.columns[name].values).to_list() for name in names]
    return [" ".join(filter(None, row)).strip() for row in zip(*parts, strict=True)]


def _embed(weights: Weights, tokens: int, texts: list[str]) -> Floats:
    job = Job("embed_texts", weights, "mean of the tokens", settings={"length": tokens})
    return job.embed_texts([text[: tokens * _CHARACTERS_PER_TOKEN] for text in texts])


@dataclass(frozen=True)
class TextEmbeddings(Extractor):
    """One embedding a home, of the start of its text columns joined, the shortest column first."""

    weights: Weights
    names: tuple[str, ...]
    tokens: int
    width: int

    @classmethod
    def learn(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if inputs.text_encoder is None:
            return None
        lengths = {name: sum(map(len, _texts(homes, (name,)))) for name in homes.of_kind(Kind.TEXT)}
        if not any(lengths.values()):
            raise HedonaError("--text-encoder needs a column of text, and the table has none. Leave it out.")
        weights = Weights.pin(_source(inputs))
        width = _embed(weights, _TOKENS, ["home"]).shape[1]
        embeddings = cls(weights, tuple(sorted(lengths, key=lengths.__getitem__)), _TOKENS, width)
        return embeddings, embeddings.add(homes, inputs)

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        weights = self.weights.found_at(_source(inputs)) if inputs.text_encoder else self.weights
        texts = _texts(homes, self.names)
        values = np.full((len(homes), self.width), np.nan, np.float32)
        written = [row for row, text in enumerate(texts) if text]
        for start in range(0, len(written), _HOMES_AT_ONCE):
            rows = written[start : start + _HOMES_AT_ONCE]
            values[rows] = _embed(weights, self.tokens, [texts[row] for row in rows])
        return homes.with_columns({COLUMN: Column(Kind.EMBEDDING, values, "text", homes.source_of(self.names[-1]))})

    def save(self, folder: Path) -> None:
        save_state(self, folder / "text")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return load_state(cls, folder / "text")

    def describe(self) -> dict[str, str]:
        return {"text encoder": str(self.weights), "text preprocessing": f"mean of the first {self.tokens} tokens"}


def _source(inputs: Inputs) -> str:
    return MULTILINGUAL if inputs.text_encoder == "multilingual" else str(inputs.text_encoder)
