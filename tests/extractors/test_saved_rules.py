"""A saved model keeps its own rules when today's defaults change. The sentences are model-labelled."""

import sys

import numpy as np
import pytest
from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.green_text import GreenText
from hedona.extractors.surroundings import Surroundings
from hedona.text import cleaning, green_words, tokeniser
from hedona.text.tfidf import Vocabulary
from hedona.valuation.persistence.codec import decode

TEXTS = np.array(["Renovated with a heat pump, €300", "Renovation with a windmill", "Hardly a heat pump"] * 3, object)


def test_a_vocabulary_keeps_its_stem_length_and_its_pattern_of_money(monkeypatch):
    vocabulary = Vocabulary.fit(TEXTS)
    weights = vocabulary.weigh(TEXTS).toarray()
    monkeypatch.setattr(tokeniser, "STEM_LETTERS", 6)
    monkeypatch.setattr(cleaning, "MONEY", r"\$\d+")
    assert {"renova-", "300"} <= set(Vocabulary.fit(TEXTS).terms) - set(vocabulary.terms)
    np.testing.assert_array_equal(saved_and_loaded(vocabulary).weigh(TEXTS).toarray(), weights)


def test_green_text_keeps_its_phrases_and_denials(monkeypatch):
    homes = Homes(np.arange(3), {"advert": Column(Kind.TEXT, TEXTS[:3], "text")})
    extractor, _ = GreenText.fit(homes, Inputs())
    monkeypatch.setitem(green_words.THEMES, "energy", "heat pump|windmill")
    monkeypatch.setattr(green_words, "DENIAL", r"\bhardly\b")
    assert GreenText.fit(homes, Inputs())[1].columns["green_energy"].values.tolist() == [1, 1, 0]
    assert saved_and_loaded(extractor).add(homes, Inputs()).columns["green_energy"].values.tolist() == [1, 0, 1]


def test_surroundings_without_the_geo_extra_say_what_to_install(monkeypatch):
    for module in ("rasterio", "shapely"):
        monkeypatch.setitem(sys.modules, module, None)
    rasters = {"scenes": [], "files": {}, "min_clear_share": 0.5}
    with pytest.raises(HedonaError, match="needs the 'geo' extra"):
        decode({"radii": [100], "rasters": rasters, "layers": [], "places_given": []}, Surroundings)
