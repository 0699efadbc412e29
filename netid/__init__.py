"""Granger-causality graphs from multi-channel time series.

Public names are imported on first use, so that ``import netid`` loads no numerical library.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "Record": "records",
    "read": "records",
    "PARD": "regression.classic.estimators",
    "MKL": "regression.classic.estimators",
    "NodeModel": "nodes.model",
    "Network": "network.result",
    "infer": "network.api",
    "identify": "network.api",
    "compare": "analysis.compare",
    "forecast": "analysis.forecast",
    "place": "analysis.place",
    "responses": "analysis.responses",
    "spectra": "analysis.spectra",
    "spillovers": "analysis.spillovers",
    "OnlineNetwork": "analysis.online",
    "placebo": "network.placebo",
    "rolling": "analysis.rolling",
    "video": "analysis.video",
    "joint": "analysis.joint",
    "write": "output",
    "load": "output",
}
_SUBPACKAGES = ("plot", "simulate", "theory")

__all__ = [*_HOMES, *_SUBPACKAGES]


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"netid.{name}")
    if name in _HOMES:
        return getattr(import_module(f"netid.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'netid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
