"""Joining a Ray cluster, or starting a local one that asks no outside address."""

import atexit
import logging
import os
import secrets
import shutil
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hedona.core.errors import HedonaError, require_extra

LOCAL = "local"
# Where `~` points, on Windows and elsewhere.
_HOME_VARIABLE = "USERPROFILE" if os.name == "nt" else "HOME"


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in earlier.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _private_settings() -> dict[str, str]:
    """Ray reads some of these as it is imported, so they must be set before that."""
    return {
        "RAY_USAGE_STATS_ENABLED": "0",
        # With statistics off, some kinds of cluster still report that they are off. This is no address to send it to.
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",
        # Despite its name, this keeps Ray on loopback on any system. It otherwise looks for a route to the internet.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Whoever can reach a cluster can run code on it, and the machine may have other users.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


def _start_local_cluster() -> None:
    """Start Ray on this machine.

    Even with statistics off, a new cluster asks three clouds' metadata services where it runs, unless it finds
    ~/ray_bootstrap_config.yaml (`get_cluster_config_to_report` in Ray's `usage_lib`). Ray has no switch for that, so
    its own processes get a scratch home that holds the file.
    """
    import ray

    # After a failed start, Ray's processes live on until this one exits. Their home must outlast them.
    scratch_home = Path(tempfile.mkdtemp(prefix="hedona-"))
    atexit.register(shutil.rmtree, scratch_home, ignore_errors=True)
    (scratch_home / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n", encoding="utf-8")
    # Workers need the real home for caches and credentials, and all need the packages that are installed under it.
    for_workers = {_HOME_VARIABLE: str(Path.home())}
    with _environment({_HOME_VARIABLE: str(scratch_home), "PYTHONUSERBASE": site.getuserbase()}):
        ray.init(
            LOCAL,
            include_dashboard=False,
            resources={"TPU": 0},  # Ray asks Google's metadata service about any TPU that it finds
            runtime_env={"env_vars": for_workers},
            log_to_driver=False,
            logging_level=logging.ERROR,
        )


def _is_local(address: str) -> bool:
    """Ray lets RAY_ADDRESS stand in for "auto"."""
    return address == LOCAL or (address == "auto" and os.environ.get("RAY_ADDRESS") == LOCAL)


def _is_connected() -> bool:
    """Without importing Ray, which would be too early for a local cluster's settings."""
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Ray's errors become Hedona's. A connection that the caller made is used and left open."""
    require_extra("ray", "--ray", "ray")
    is_ours = not _is_connected()
    starts_cluster = is_ours and _is_local(address)
    with _environment(_private_settings() if starts_cluster else {}):
        import ray

        try:
            if starts_cluster:
                _start_local_cluster()
            elif is_ours:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            yield
        except ConnectionError as error:
            raise HedonaError(f"No Ray cluster answers at {address}: {error}") from error
        except ray.exceptions.RayError as error:
            raise HedonaError(f"The Ray job failed: {str(error).strip().splitlines()[-1]}") from error
        finally:
            if is_ours:
                ray.shutdown()
