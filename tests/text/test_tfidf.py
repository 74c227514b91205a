"""The sentences are model-labelled."""

import numpy as np
import pytest

from hedona.preprocessing.placement import PostcodeLine
from hedona.text.measures import StatedArea
from hedona.text.tfidf import Vocabulary
from hedona.text.tokeniser import Tokeniser

words = Tokeniser.default().words


@pytest.mark.parametrize(
    "amount",
    [
        "$450,000",
        "450k",
        "CHF 1'850.–",
        "1 850 €",
        "€85",
        "85 Euro",
        "230万",
        "1.2 million",
        "£1.2m",
        "price: 95",
        "450000",
    ],
)
def test_amounts_of_money_are_masked(amount):
    assert not any(character.isdigit() for character in "".join(words(f"Offered at {amount} today")))


def test_years_areas_and_counts_are_kept():
    assert {"1998", "120", "3"} <= set(words("Built in 1998, 120 m², 3 rooms"))


def test_markup_is_stripped():
    assert words("<p class='x'>Caf&eacute;<br/>near</p><script>alert(1)</script>") == ["café", "near"]


def test_chinese_gives_pairs_of_characters():
    vocabulary = Vocabulary.fit(np.array(["近地铁站", "地铁旁", "有地铁", None], object))
    assert "地 铁" in vocabulary.terms
    lengths = np.linalg.norm(vocabulary.weigh(np.array(["地铁口", "花园", None], object)).toarray(), axis=1)
    assert lengths == pytest.approx([1, 0, 0])


def test_a_stated_area_is_in_square_metres():
    texts = np.array(["ca. 55,5 qm", "1000 sq ft loft", "no size", None], object)
    assert StatedArea.default().transform([texts]) == pytest.approx([55, 92.903, np.nan, np.nan], nan_ok=True)


def test_postcodes_that_share_a_longer_start_are_nearer():
    line = PostcodeLine.fit("zip", np.array(["10001", "10002", "10100", "90001", None], object))
    home, *others = line.plane(np.array(["10001", "10003", "10100", "90001"], object))
    assert (np.diff(np.linalg.norm(others - home, axis=1)) > 0).all()
