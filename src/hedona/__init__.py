"""Hedona values homes from a file of sales or rents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hedona.core.errors import HedonaError
from hedona.core.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from hedona.valuer.valuer import Valuer, load

__all__ = ["HedonaError", "Valuer", "__version__", "load"]

# Imported on first use, so that `hedona --help` loads no numerical library.
_MODULES = {"Valuer": "valuer.valuer", "load": "valuer.valuer"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hedona' has no attribute {name!r}")
    return getattr(import_module(f"hedona.{_MODULES[name]}"), name)
