"""A small version of `benchmarks/networks.py planted`."""

import numpy as np
import pytest

from hedona.studies.evaluation.ablation import shuffled, without


def found(network, homes, town):
    """The share of each planted effect that the predictions hold."""
    truth, effects = town.truth[homes.rows], town.effects
    planted = {
        "attributes": effects.area_elasticity * np.log(town.sales["area_m2"][homes.rows].to_numpy()),
        "location": effects.location * truth["desirability"].to_numpy(),
        "text": effects.lake_view * truth["lake_view"].to_numpy(),
        "photos": effects.condition * truth["condition"].to_numpy(),
        "aerial": effects.plot * truth["plot"].to_numpy(),
    }
    matrix = np.column_stack([*planted.values(), np.ones(len(homes))])
    return dict(zip(planted, np.linalg.lstsq(matrix, network.predict(homes))[0], strict=False))


@pytest.mark.parametrize(("name", "epochs"), [("cnn-lstm-mlp", 20), ("rental-net", 30), ("green-net", 25)])
def test_a_planted_signal_is_learned_and_lost_with_its_modality(name, epochs, fit, market):
    def shares(change):
        network = fit(name, change(market.train), epochs=epochs, batch_size=32)
        return found(network, change(market.test), market.town)

    def spoil(homes):
        return without("aerial")(shuffled("text", 0)(shuffled("photos", 1)(homes)))

    whole, spoilt = shares(lambda homes: homes), shares(spoil)
    assert min(whole.values()) > 0.45, whole
    assert max(abs(spoilt[modality]) for modality in ("text", "photos", "aerial")) < 0.25, spoilt
    assert spoilt["attributes"] > 0.45, spoilt
