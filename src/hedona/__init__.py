"""Hedona values homes from a file of sales or rents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hedona.core.errors import HedonaError
from hedona.core.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from hedona.extractors.enrich import enrich
    from hedona.report.documents import write_home_report, write_model_report
    from hedona.service.app import create_app
    from hedona.studies.audit import audit
    from hedona.studies.evaluation.api import evaluate
    from hedona.studies.explanation import explain
    from hedona.studies.green import green_premiums
    from hedona.studies.local_index import price_index
    from hedona.studies.portfolio import value_portfolio
    from hedona.valuation.inspection import inspect
    from hedona.valuation.regressor import HedonaRegressor
    from hedona.valuation.valuer import Valuer, load

__all__ = [
    "HedonaError",
    "HedonaRegressor",
    "Valuer",
    "__version__",
    "audit",
    "create_app",
    "enrich",
    "evaluate",
    "explain",
    "green_premiums",
    "inspect",
    "load",
    "price_index",
    "value_portfolio",
    "write_home_report",
    "write_model_report",
]

# Imported on first use, so that `hedona --help` loads no numerical library.
_MODULES = {
    "HedonaRegressor": "valuation.regressor",
    "Valuer": "valuation.valuer",
    "audit": "studies.audit",
    "create_app": "service.app",
    "enrich": "extractors.enrich",
    "evaluate": "studies.evaluation.api",
    "explain": "studies.explanation",
    "green_premiums": "studies.green",
    "inspect": "valuation.inspection",
    "load": "valuation.valuer",
    "price_index": "studies.local_index",
    "value_portfolio": "studies.portfolio",
    "write_home_report": "report.documents",
    "write_model_report": "report.documents",
}


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hedona' has no attribute {name!r}")
    return getattr(import_module(f"hedona.{_MODULES[name]}"), name)
