"""Figures of networks and node models. Each function takes matplotlib axes, or makes them, and returns them.

Names are imported on first use, so that layouts and communities do not load matplotlib.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "network": "graph",
    "matrix": "weights",
    "filters": "node",
    "predictions": "node",
    "residuals": "node",
    "forecast": "forecasts",
    "placement": "sensors",
    "responses": "dynamics",
    "spillovers": "dynamics",
    "spectra": "dynamics",
    "rolling": "timeline",
    "flow": "video",
    "hankel": "joint",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"netid.plot.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'netid.plot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
