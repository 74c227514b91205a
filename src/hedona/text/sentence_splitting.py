"""Cutting a listing's text into pieces that join up to the text again."""

import re

import numpy as np

from hedona.core.arrays import Array
from hedona.text.green_claims import without_claims

_END = r"[.!?]+(?=\s|<|$)|[。！？；\n|•]|<(?:br|/p|/li|/div|/h\d)\b[^<>]*>"
_SENTENCES = re.compile(rf".*?(?:{_END}|$)", re.DOTALL | re.IGNORECASE)
_PHRASES = re.compile(rf".*?(?:{_END}|[,;](?=\s)|[，、]|$)", re.DOTALL | re.IGNORECASE)


def phrases_of(text: str) -> list[str]:
    """Sentences, and their parts between commas."""
    return list(filter(None, _PHRASES.findall(text)))


def without_green_sentences(texts: Array) -> Array:
    """A claim's whole sentence goes, since the words around it ("… keep bills low") would give it away."""
    sentences = {text: _SENTENCES.findall(text) for text in set(texts) - {None}}
    distinct = list({sentence for each in sentences.values() for sentence in each})
    plain = {sentence for sentence, cut in zip(distinct, without_claims(distinct), strict=True) if sentence == cut}
    kept = {text: "".join(sentence for sentence in each if sentence in plain) for text, each in sentences.items()}
    return np.fromiter(map(kept.get, texts), object, len(texts))
