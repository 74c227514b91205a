from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.demo.pictures import draw_pictures
from hedona.demo.town import Effects, generate_town
from hedona.extractors.pipeline import InputPipeline
from hedona.learners import learner_class

SIZE, TRAINING = 330, 260


@pytest.fixture(autouse=True)
def one_thread():
    """These networks are too small for threads to help."""
    torch = pytest.importorskip("torch")
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """A tiny random ViT and BERT of five layers, as settings."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("encoders")
    transformers.set_seed(0)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 5, "num_attention_heads": 2}
    vit = transformers.ViTConfig(image_size=16, patch_size=8, initializer_range=0.1, **small)
    transformers.ViTModel(vit).save_pretrained(folder / "vit")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "lake", "view", "wide", "terrace", "home", "solar"]
    transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder / "bert")
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **small)).save_pretrained(folder / "bert")
    return {"vit": str(folder / "vit"), "bert": str(folder / "bert")}


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """The town with strong planted effects, and its pictures as columns without the cost of sorting them."""
    effects = Effects(yearly_growth=0, lake_view=0.5, condition=0.25, plot=0.25, street_trees=0, noise=0.02)
    town = generate_town(SIZE, seed=3, effects=effects)
    folders = draw_pictures(town, tmp_path_factory.mktemp("market"), kinds=("photos", "aerial"))
    _, homes = InputPipeline.fit(town.sales, Inputs())

    def column(kind, count):
        files = (tuple(str(folders[kind] / f"{home}_{n + 1}.jpg") for n in range(count)) for home in homes.ids)
        return Column(Kind.PICTURES, np.fromiter(files, object, SIZE), kind)

    photos = column("photos", 4)
    homes = homes.with_columns({"@photos": photos, "@rooms": photos, "@aerial": column("aerial", 1)})
    parts = {"train": homes.take(slice(0, TRAINING)), "test": homes.take(slice(TRAINING, SIZE))}
    return SimpleNamespace(town=town, folders=folders, few=homes.take(slice(0, 40)), **parts)


@pytest.fixture
def create(request):
    def new(name, seed=0, **settings):
        small = {"epochs": 2, "side": 16, "tokens": 24}
        if name == "green-net":
            small |= request.getfixturevalue("encoders")
        plain = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
        return learner_class(name)(seed, small | plain)

    return new


@pytest.fixture
def fit(create):
    def fitted(name, sales, **settings):
        network = create(name, **settings)
        network.fit(sales, sales.log_prices)
        return network

    return fitted


@pytest.fixture
def found(market):
    def shares(network, homes):
        """The share of each planted effect that the predictions hold."""
        truth, effects = market.town.truth[homes.rows], market.town.effects
        planted = {
            "attributes": effects.area_elasticity * np.log(market.town.sales["area_m2"][homes.rows].to_numpy()),
            "location": effects.location * truth["desirability"].to_numpy(),
            "text": effects.lake_view * truth["lake_view"].to_numpy(),
            "photos": effects.condition * truth["condition"].to_numpy(),
            "aerial": effects.plot * truth["plot"].to_numpy(),
        }
        matrix = np.column_stack([*planted.values(), np.ones(len(homes))])
        return dict(zip(planted, np.linalg.lstsq(matrix, network.predict(homes))[0], strict=False))

    return shares
