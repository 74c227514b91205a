"""A cluster that Hedona starts asks no outside address. Ray's own code shows it, with no cluster and no network."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="needs the ray extra")


def would_ask(address, home, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment |= {"HOME": str(home), **variables}
    command = [sys.executable, Path(__file__).with_name("stand_in.py"), address]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return set(json.loads(run.stdout))


def test_the_stand_in_records_what_ray_alone_would_ask(tmp_path):
    asked = would_ask("unguarded", tmp_path, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="1")
    metadata_services = {"169.254.169.254", "metadata.google.internal"}
    assert asked == metadata_services | {"usage statistics", "usage-stats.ray.io", "a route to the internet"}


@pytest.mark.parametrize("address", ["local", "auto"])
def test_a_local_cluster_asks_nothing(address, tmp_path):
    assert would_ask(address, tmp_path, RAY_ADDRESS="local", RAY_USAGE_STATS_ENABLED="1") == set()
    assert not any(tmp_path.iterdir())
