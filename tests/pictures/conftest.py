import numpy as np
import pytest
from PIL import Image

from hedona.demo.pictures import draw_pictures
from hedona.encoders.worker.client import WORKER


@pytest.fixture(scope="session")
def drawn(town, tmp_path_factory):
    """Folders with the pictures of the town's first six homes."""
    pytest.importorskip("transformers")
    return draw_pictures(town, tmp_path_factory.mktemp("drawn"), 6)


@pytest.fixture
def noise(tmp_path):
    def write(name, seed=0, size=(64, 48)):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(seed).integers(256, size=(size[1], size[0], 3), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / name)
        return str(tmp_path / name)

    return write


@pytest.fixture
def encoded(monkeypatch):
    """The number of pictures or texts in each batch that reaches the worker."""
    sizes, call = [], WORKER.call

    def counting(task, settings, arrays):
        if task != "batch_size":
            sizes.append(len(settings.get("texts") or arrays["pixels"]))
        return call(task, settings, arrays)

    monkeypatch.setattr(WORKER, "call", counting)
    return sizes
