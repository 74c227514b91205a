from dataclasses import replace

import numpy as np
import pytest
from saving import saved_and_loaded

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from hedona.core.errors import HedonaError  # noqa: E402
from hedona.core.homes import Column, Kind  # noqa: E402
from hedona.encoders.weights import Weights  # noqa: E402
from hedona.learners.networks import green_layout, memory, training  # noqa: E402
from hedona.learners.networks.encoders import Bert, PretrainedEncoder, Vit, augmented  # noqa: E402
from hedona.learners.networks.image_inputs import PictureInput  # noqa: E402
from hedona.learners.networks.spatial_graph import SpatialGraph  # noqa: E402


def dense_adjacency(points, radius, self_loops):
    links = (np.linalg.norm(points[:, None] - points, axis=2) < radius) - np.eye(len(points)) * (not self_loops)
    scale = np.maximum(links.sum(axis=1), 1) ** -0.5
    return scale[:, None] * links * scale


@pytest.mark.parametrize("loops", ["none", "shared"])
def test_the_sparse_gcn_is_equations_13_to_15(loops, fit, market):
    spatial = fit("green-net", market.few, modalities="spatial", self_loops=loops).network.modalities["spatial"]
    adjacency, states = dense_adjacency(spatial.layout.points, 800, loops == "shared"), spatial.layout.nodes
    for layer in (spatial.first, spatial.second):
        states = np.maximum(adjacency @ states @ layer.neighbours.weight.detach().numpy().T, 0)
    np.testing.assert_allclose(spatial(spatial.nodes).detach(), states, atol=1e-5)
    assert states.any()


def test_a_new_home_links_to_sales_within_the_radius():
    graph = SpatialGraph(np.array([[0.0, 0], [500, 0], [np.nan, np.nan], [5000, 0]]), 800, 512, counts_self=False)
    links, _ = graph.normalised(graph.edges_from(np.array([[100.0, 0], [1250, 0], [3000, 0], [np.nan, np.nan]])))
    np.testing.assert_allclose(links.toarray(), [[0.5**0.5, 0.5**0.5, 0, 0], [0, 1, 0, 0], [0] * 4, [0] * 4])


@pytest.mark.parametrize(("loops", "matters"), [("none", False), ("separate", True)])
def test_as_printed_a_homes_own_attributes_do_not_reach_its_value(loops, matters, fit, market):
    network, built = (
        fit("green-net", market.few, modalities="spatial", self_loops=loops),
        market.test.columns["year_built"],
    )
    older = market.test.with_columns({"year_built": built.holding(built.values - 30)})
    assert np.array_equal(network.predict(older), network.predict(market.test)) != matters


def test_the_target_is_the_price_per_square_metre(fit, market):
    network, area = fit("green-net", market.few, modalities="text"), market.test.columns["area_m2"]
    doubled = market.test.with_columns({"area_m2": area.holding(2 * area.values)})
    np.testing.assert_allclose(network.predict(doubled) - network.predict(market.test), np.log(2))


def test_gates_share_out_one_and_are_even_without_gating(fit, market):
    gates = fit("green-net", market.few).gates(market.test)
    assert list(gates) == ["image", "text", "spatial"]
    np.testing.assert_allclose(sum(gates.values()), 1, atol=1e-6)
    assert gates["text"].std() > 0
    plain = fit("green-net", market.few, gating=False, attention=False, modalities="text,spatial")
    assert {name: set(gate) for name, gate in plain.gates(market.test).items()} == {"text": {0.5}, "spatial": {0.5}}
    assert not [name for name in plain.network.state_dict() if name.startswith(("attention", "gate"))]


def test_columns_go_to_the_papers_modalities(market):
    numbers = {name: Column(Kind.NUMBER, np.ones(40), "surroundings") for name in ("ndvi_100m", "lst_c_100m", "park_m")}
    own = {"GVI": Column(Kind.NUMBER, np.ones(40)), "certification": Column(Kind.CATEGORY, np.full(40, "A", object))}
    parts = green_layout.by_modality(market.few.with_columns(numbers | own))
    assert {"GVI", "ndvi_100m", "lst_c_100m", "@aerial"} <= parts["image"].columns.keys()
    assert {"description", "energy_rating", "certification"} <= parts["text"].columns.keys()
    assert {"park_m", "area_m2"} <= parts["spatial"].columns.keys()


def test_chinese_text_gets_the_papers_bert():
    assert green_layout.bert_for(np.array(["绿色建筑，LEED 认证，近地铁", None])) == green_layout.CHINESE_BERT
    assert green_layout.bert_for(np.array(["Helle Wohnung am See"])) == green_layout.MULTILINGUAL_BERT


def test_the_iqr_rule_is_an_option(create, market):
    sales = replace(market.few, prices=np.array([1e4, *np.linspace(100, 200, 39)]))
    assert create("mlp").included(sales).all()
    assert np.flatnonzero(~create("mlp", iqr_rule=True).included(sales)).tolist() == [0]


@pytest.mark.parametrize("tuned", [0, 4])
def test_the_two_halves_are_the_whole_encoder(tuned, encoders, market):
    texts, view = (
        ["wide lake view from the terrace", "home"],
        PictureInput.of(market.few.columns["@aerial"].values[0][0]),
    )
    tokens = transformers.AutoTokenizer.from_pretrained(encoders["bert"])(texts, padding=True, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(encoders["bert"])(**tokens).last_hidden_state
    states, mask = Bert(Weights.pin(encoders["bert"]), tuned, 24).eval()(texts)
    torch.testing.assert_close(states[mask], expected[tokens.attention_mask.bool()], atol=0.1, rtol=0)
    pixels = torch.tensor(view.pixels(16)).permute(2, 0, 1)[None] / 127.5 - 1
    expected = transformers.AutoModel.from_pretrained(encoders["vit"])(pixels).last_hidden_state[:, 0]
    vit = Vit(Weights.pin(encoders["vit"]), tuned, 16, augment=False).eval()
    torch.testing.assert_close(vit([view]), expected, atol=0.1, rtol=0)


def test_only_the_top_four_layers_are_tuned_and_saved(fit, market):
    settings = {"tuned_layers": 4, "augment": True, "accumulation": 2}
    network = fit("green-net", market.few, **settings)
    for encoder in (part for part in network.network.modules() if isinstance(part, PretrainedEncoder)):
        published = transformers.AutoModel.from_pretrained(encoder.weights.name).state_dict()
        for name, weight in encoder.halves.lower.state_dict().items():
            assert torch.equal(weight, published[name].to(weight.dtype))
        assert len(encoder.top) == 4
        for tuned, before in zip(encoder.top, encoder.halves.upper, strict=True):
            assert not all(map(torch.equal, tuned.parameters(), before.parameters()))
        assert all(name.startswith("top.") for name in encoder.state_dict())
    loaded = type(network).from_state(saved_and_loaded(network.state()))
    np.testing.assert_allclose(loaded.predict(market.test), network.predict(market.test), atol=1e-5)


def test_frozen_layers_see_each_picture_and_text_once(fit, market, monkeypatch):
    rows, lower = [], PretrainedEncoder.lower
    monkeypatch.setattr(
        PretrainedEncoder, "lower", lambda self, **given: rows.append(len(s := lower(self, **given))) or s
    )
    memory.SHARED.forget()
    network = fit("green-net", market.few, epochs=3, tuned_layers=4)
    network.predict(market.few.take(np.tile(np.arange(40), 5)))
    assert sum(rows) == 40 * 5 + len(set(market.few.columns["description"].values))


def test_augmentation_keeps_to_the_papers_limits():
    torch.manual_seed(0)
    left, right = augmented(torch.tensor([0.4, 0.6]).expand(500, 1, 3, 2).transpose(2, 3))[:, 0, :, 0].T
    assert 0.4 < (left > right).float().mean() < 0.6
    assert ((left + right).min(), (left + right).max()) == pytest.approx((0.85, 1.15), abs=0.01)
    contrast = (left - right).abs() / (left + right) / 0.2
    assert (contrast.min(), contrast.max()) == pytest.approx((0.9, 1.1), abs=0.01)


def test_it_describes_the_encoders_that_it_uses(fit, market, encoders):
    vit, bert = (str(Weights.pin(encoders[name])) for name in ("vit", "bert"))
    assert fit("green-net", market.few).describe() == {"network picture encoder": vit, "network text encoder": bert}
    assert fit("green-net", market.few, modalities="spatial").describe() == {}


def test_an_encoder_of_another_kind_is_refused(fit, market, encoders):
    with pytest.raises(HedonaError, match="Name a ViT model"):
        fit("green-net", market.few, vit=encoders["bert"])


def test_tuned_encoders_train_in_float16(fit, market, monkeypatch):
    """A GPU's precision, on the CPU."""
    monkeypatch.setattr(training, "precision", lambda: torch.float16)
    errors = fit("green-net", market.few, tuned_layers=4, augment=True, batch_size=18).validation_errors
    assert np.isfinite(errors).all()
    assert errors[0] != errors[1]
