"""A small version of `benchmarks/networks.py planted`."""

import pytest

from hedona.studies.evaluation.ablation import shuffled, without


@pytest.mark.parametrize(("name", "epochs"), [("cnn-lstm-mlp", 20), ("rental-net", 30), ("green-net", 25)])
def test_a_planted_signal_is_learned_and_lost_with_its_modality(name, epochs, fit, market, found):
    def shares(change):
        network = fit(name, change(market.train), epochs=epochs, batch_size=32)
        return found(network, change(market.test))

    def spoil(homes):
        return without("aerial")(shuffled("text", 0)(shuffled("photos", 1)(homes)))

    whole, spoilt = shares(lambda homes: homes), shares(spoil)
    assert min(whole.values()) > 0.45, whole
    assert max(abs(spoilt[modality]) for modality in ("text", "photos", "aerial")) < 0.25, spoilt
    assert spoilt["attributes"] > 0.45, spoilt
