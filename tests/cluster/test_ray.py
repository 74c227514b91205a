"""On a real cluster, which Hedona starts on this machine. test_connection.py shows that it stays there."""

import os
import signal
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from hedona import Valuer, enrich
from hedona.cluster import parquet
from hedona.cluster.connection import connected
from hedona.cluster.jobs import Valuing
from hedona.core.options import Inputs
from hedona.demo.pictures import draw_pictures
from hedona.valuation.terms import Terms
from hedona.valuation.valuer import engine_of

pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="needs the ray extra")


@pytest.fixture(scope="module")
def address():
    """The commands find this connection open, so that one cluster serves them all."""
    with pytest.MonkeyPatch.context() as patch:
        # Ray's workers otherwise give way to every other process, and crawl beside the other tests.
        patch.setenv("RAY_worker_niceness", "0")
        with connected("local"):
            yield "local"


@pytest.fixture
def files(town, valuer, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "ROWS_A_BATCH", 100)
    valuer.save(tmp_path / "model")
    (tmp_path / "homes").mkdir()
    for number, part in enumerate(town.sales.iter_slices(450)):
        part.write_parquet(tmp_path / "homes" / f"part-{number}.parquet")
    return tmp_path


def test_values_equal_those_without_ray(cli, address, files, valuer, town):
    homes, output = (files / "homes").as_uri(), (files / "values.parquet").as_uri()
    run = cli("value", files / "model", homes, "-o", output, "--ray", address, "--comparables", 1)
    assert run.code == 0, run.err
    assert_frame_equal(pl.read_parquet(files / "values.parquet"), valuer.value(town.sales, comparables=1), rel_tol=1e-5)


def test_the_cluster_is_on_loopback_and_its_workers_have_the_users_home(address):
    import ray

    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    assert ray.get(ray.remote(lambda: Path.home()).remote()) == Path.home()


def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(address, files, valuer, town):
    killed = files / "killed"

    class Doomed(Valuing):
        def run(self, table, first_row):
            if "G00650" in table["id"] and not killed.exists():
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().run(table, first_row)

    with connected(address):
        job = Doomed(None, Inputs(), engine_of(valuer), Terms())
        values = pl.concat(parquet.ParquetData(str(files / "homes")).mapped(job))
    assert killed.exists()
    assert_frame_equal(values, valuer.value(town.sales), rel_tol=1e-5)


def test_enriched_columns_equal_those_without_ray(cli, address, files, town):
    pytest.importorskip("rasterio")
    from hedona.demo.surroundings import write_surroundings

    inputs = Inputs.of(**write_surroundings(town, files / "around"))
    flags = [word for name in ("raster", "places") for given in getattr(inputs, name) for word in (f"--{name}", given)]
    run = cli("enrich", files / "homes", "-o", files / "enriched.parquet", "--ray", address, *flags)
    assert run.code == 0, run.err
    expected = enrich(town.sales, raster=inputs.raster, places=inputs.places)
    assert {"ndvi_100m", "park_m", "green_energy_phrase"} <= set(expected.columns)
    assert_frame_equal(pl.read_parquet(files / "enriched.parquet"), expected)


def test_workers_encode_pictures(cli, address, town, tiny, tmp_path):
    homes = town.sales[:70]
    aerial = draw_pictures(town, tmp_path, 70, kinds=("aerial",))["aerial"]
    valuer = Valuer(settings={"kernel_steps": 5, "trees": 10}).fit(
        homes[:50], aerial=aerial, encoder=str(tiny / "siglip")
    )
    valuer.save(tmp_path / "model")
    homes[50:].write_parquet(tmp_path / "homes.parquet")
    arguments = [tmp_path / "model", tmp_path / "homes.parquet", "--aerial", aerial, "-o", tmp_path / "values.parquet"]
    run = cli("value", *arguments, "--ray", address)
    assert run.code == 0, run.err
    values = pl.read_parquet(tmp_path / "values.parquet")
    assert_frame_equal(values, valuer.value(homes[50:], aerial=aerial), rel_tol=1e-3)
    assert not values["value"].equals(valuer.value(homes[50:])["value"])


def test_a_misspelt_column_is_named_and_nothing_is_written(cli, address, files, town):
    town.sales.rename({"rooms": "roms"}).write_parquet(files / "short.parquet")
    run = cli("value", files / "model", files / "short.parquet", "-o", files / "values.csv", "--ray", address)
    assert run.code == 2
    assert "roms" in run.err
    assert not (files / "values.csv").exists()
