import numpy as np
import polars as pl
import pytest

pytest.importorskip("rasterio")

import hedona
from hedona.demo.surroundings import write_surroundings
from hedona.extractors.enrich import enrich
from hedona.geo.frames import read_geo_table
from hedona.geo.projection import WGS84, transformer


@pytest.fixture(scope="module")
def files(town, tmp_path_factory):
    return write_surroundings(town, tmp_path_factory.mktemp("surroundings"))


@pytest.fixture(scope="module")
def enriched(town, files):
    return enrich(town.sales[:200], **files)


def flags_of(files):
    return [part for name, values in files.items() for value in values for part in (f"--{name}", value)]


def test_the_table_keeps_its_columns_and_gains_measures_with_their_phrases(town, enriched):
    assert enriched.select(town.sales.columns).equals(town.sales[:200])
    assert enriched.drop(town.sales.columns).columns == [
        *("ndvi_100m", "ndvi_500m", "lst_c_100m", "lst_c_500m", "park_m", "school_m", "stop_m", "road_km_per_km2"),
        *("green_energy", "green_energy_phrase", "enrich_flags"),
    ]
    assert (enriched["green_energy"] == enriched["description"].str.contains("Solar")).all()
    assert set(enriched["green_energy_phrase"]) == {None, "Solar panels; heat pump"}


def test_a_home_is_measured_alike_alone_and_among_distant_ones(town, files, enriched):
    sydney = town.sales[:30].with_columns(latitude=-33.9, longitude=151.2 + pl.col("rooms") / 100)
    for table in (town.sales[:1], pl.concat([town.sales[:1], sydney])):
        result = enrich(table, **files)
        assert result.select("ndvi_500m", "park_m").row(0) == enriched.select("ndvi_500m", "park_m").row(0)
    assert result.select("park_m", "enrich_flags").row(1) == (None, "outside the mapped places; outside the raster")


def test_a_pandas_frame_keeps_its_index(town, files, enriched):
    pytest.importorskip("pandas")
    frame = town.sales[:20].to_pandas().set_axis([7] * 20)
    result = enrich(frame, **files)
    assert result[frame.columns].equals(frame)
    assert result["park_m"].tolist() == enriched["park_m"][:20].to_list()


def test_enriching_again_repeats_nothing_and_replaces_nothing(files, enriched):
    assert enrich(enriched, **files).equals(enriched)
    again = enrich(enriched.with_columns(park_m=-1), **files)
    assert (again["park_m"] == -1).all()
    assert again["park_m_new"].equals(enriched["park_m"])


def test_a_certificate_in_text_is_written_as_its_level():
    result = enrich([{"about": "A flat with BER B2"}, {"about": "BER exempt"}], text="about")
    assert result.select("irish_ber_in_text", "irish_ber_in_text_phrase").rows() == [("B2", "BER B2"), (None, None)]


def test_projected_homes_go_in_and_a_map_layer_comes_out(cli, town, files, enriched, tmp_path):
    sales = town.sales[:20]
    x, y = transformer(WGS84, "EPSG:2056").transform(sales["longitude"].to_numpy(), sales["latitude"].to_numpy())
    sales.drop("latitude", "longitude").with_columns(x=x, y=y).write_csv(table := tmp_path / "homes.csv")
    run = cli("enrich", table, "-o", tmp_path / "homes.gpkg", "--crs", "EPSG:2056", *flags_of(files))
    assert run.code == 0, run.err
    layer = read_geo_table(tmp_path / "homes.gpkg")
    np.testing.assert_allclose(layer["park_m"], enriched["park_m"][:20], atol=0.11)
    np.testing.assert_allclose(layer["latitude"], sales["latitude"], atol=1e-6)
    assert cli("enrich", tmp_path / "homes.gpkg", "-o", tmp_path / "again.csv", *flags_of(files)).code == 0


def test_the_command_refuses_to_replace_an_input_or_to_add_nothing(cli, town, files, tmp_path):
    town.sales[:20].drop("description").write_csv(table := tmp_path / "homes.csv")
    assert "also an input" in cli("enrich", table, "-o", files["places"][0].partition("=")[2], *flags_of(files)).err
    assert "nothing to add" in cli("enrich", table, "-o", tmp_path / "out.csv").err


def test_a_saved_model_measures_a_new_home_from_its_coordinates(town, files, tmp_path):
    valuer = hedona.Valuer().fit(town.sales[:150], **files)
    valuer.save(tmp_path / "model")
    homes = town.sales[150:153].with_columns(latitude=pl.Series([47.0, 47.001, 47.5]))
    values = hedona.load(tmp_path / "model").value(homes)
    assert values.equals(valuer.value(homes))
    assert values["flags"].str.contains("outside the raster").to_list() == [False, False, True]


def test_a_csv_keeps_its_spelling_and_typed_formats_get_numbers(cli, files, tmp_path):
    (table := tmp_path / "homes.csv").write_text("id,lat,lon,rooms\n007,47.00100,8.0,3\n")
    for name in ("out.csv", "out.parquet"):
        assert cli("enrich", table, "-o", tmp_path / name, *flags_of(files)).code == 0
    assert "007,47.00100,8.0,3," in (tmp_path / "out.csv").read_text()
    assert pl.read_parquet(tmp_path / "out.parquet").row(0)[:4] == ("007", 47.001, 8.0, 3)
