"""Forecasts of every channel, with intervals."""

from netid.analysis.forecast.api import Forecast, forecast

__all__ = ["Forecast", "forecast"]
