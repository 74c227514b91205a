import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from hedona.cli.app import main
from hedona.demo.town import generate_town

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `hedona` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def town():
    return generate_town(1200, seed=1)


@pytest.fixture(scope="session")
def valuer(town):
    """The default model on the town's first 800 sales."""
    from hedona import Valuer

    return Valuer().fit(town.sales[:800])


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache of embeddings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEDONA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Tiny random models, and what Transformers makes of some pixels. PyTorch stays out of this process."""
    pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny")
    subprocess.run([sys.executable, Path(__file__).parent / "pictures" / "tiny_models.py", folder], check=True)
    return folder
