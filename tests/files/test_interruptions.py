"""A full disk and SIGTERM, met by a real process that writes each format through the command line's own `main`."""

import os
import signal
import subprocess
import sys

import pytest

pytest.importorskip("resource")

PROGRAM = """
import resource, sys, time
from pathlib import Path
import numpy as np, polars as pl
from hedona.cli import app
from hedona.geo.frames import write_geo_table
from hedona.report.page import Chapter, Section, Text, write_page
from hedona.tables.io.writing import write_batches

fault, *paths = sys.argv[1:]
numbers = np.random.default_rng(0).random((3000, 8))

def batches():
    yield pl.DataFrame(numbers)
    if fault == "signal":
        print("writing", flush=True)
        time.sleep(60)

def write(path):
    if path.suffix == ".html":
        write_page([Chapter("", "", [Section("", [Text(str(numbers.tolist()))])])], path)
    elif path.suffix in (".geojson", ".gpkg"):
        write_geo_table(pl.DataFrame(numbers), numbers[:, :2], path)
    else:
        write_batches(batches(), path)

if fault.startswith("full"):
    room = int(fault.partition(":")[2] or 20_000)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
for path in paths:
    app.build_app = lambda *_: lambda *_, **__: write(Path(path))
    try:
        app.main([])
    except SystemExit as stop:
        print(stop.code, flush=True)
"""
TABLES = [".csv", ".csv.gz", ".parquet", ".xlsx", ".jsonl"]


def start(folder, fault, suffixes):
    outputs = [folder / f"out{suffix}" for suffix in suffixes]
    for output in outputs:
        output.write_text("earlier")
    environment = os.environ | {"TMPDIR": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", PROGRAM, fault, *outputs]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment)
    return process, outputs


def assert_untouched(folder, outputs):
    # Polars makes an empty folder of its own for each user in TMPDIR.
    left = [path for path in folder.iterdir() if not path.name.startswith("polars-")]
    assert sorted(left) == sorted(outputs)
    assert {output.read_text() for output in outputs} == {"earlier"}


def test_a_full_disk_gives_one_line_and_leaves_nothing(tmp_path):
    process, outputs = start(tmp_path, "full", [*TABLES, ".html"])
    codes, errors = process.communicate(timeout=120)
    assert errors.splitlines() == [f"Error: There is no room to write {path}: File too large." for path in outputs]
    assert codes.split() == ["2"] * len(outputs)
    assert_untouched(tmp_path, outputs)


def test_a_full_disk_does_the_same_for_map_layers(tmp_path):
    pytest.importorskip("pyogrio")
    process, outputs = start(tmp_path, "full", [".geojson", ".gpkg"])
    codes, errors = process.communicate(timeout=120)
    for line, path in zip(errors.splitlines(), outputs, strict=True):
        assert line.startswith("Error: ")
        assert str(path) in line
    assert codes.split() == ["2", "2"]
    assert_untouched(tmp_path, outputs)


def test_sigterm_gives_one_line_and_leaves_nothing(tmp_path):
    process, outputs = start(tmp_path, "signal", TABLES)
    for _ in outputs:
        assert process.stdout.readline() == "writing\n"
        assert list(tmp_path.glob(".hedona-*"))
        process.send_signal(signal.SIGTERM)
        assert process.stdout.readline() == "143\n"
    _, errors = process.communicate(timeout=120)
    assert errors.splitlines() == ["Stopped by SIGTERM."] * len(outputs)
    assert_untouched(tmp_path, outputs)


def test_a_map_layer_that_lacks_room_for_its_last_bytes_is_not_left_cut_short(tmp_path):
    pytest.importorskip("pyogrio")
    whole, (output,) = start(tmp_path, "none", [".geojson"])
    whole.communicate(timeout=120)
    process, outputs = start(tmp_path, f"full:{output.stat().st_size - 1}", [".geojson"])
    codes, _ = process.communicate(timeout=120)
    assert codes.split() == ["2"]
    assert_untouched(tmp_path, outputs)
