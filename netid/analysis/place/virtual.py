"""Virtual sensors: channels reconstructed from the present and past of a few measured ones."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.names import labels, require_step, with_channels
from netid.preparation.fill import fill
from netid.preparation.mask import mask_unmeasured
from netid.preparation.persistence import memory
from netid.preparation.transform import Transform
from netid.records import as_record
from netid.regression.classic.subsets import regressors

_MOST_DOUBT = 0.5  # a filled value whose error has more of the sensor's variance is mostly a guess


def fit_scaling(series: np.ndarray, codes: tuple[float, ...] | None = None) -> Transform:
    """Centre and scale only: a virtual sensor is wanted for the cycles and trends too."""
    known = series[np.isfinite(series)]
    codes = mask_unmeasured(series.copy())[0] if codes is None else codes
    return Transform(codes=codes, center=known.mean(), scale=known.std(), memory=min(memory(known), 0.9999))


def standardised(series: np.ndarray, scaling: Transform, runs: Sequence[slice]) -> np.ndarray:
    """A series of mean 0 and variance 1, with gaps filled from the past."""
    scaled = scaling.apply(series, np.arange(len(series))) / scaling.scale
    return np.concatenate([fill(scaled[run], scaling.memory)[0] for run in runs])


@dataclass(frozen=True, eq=False, repr=False)
class VirtualSensors(Mapping[Hashable, "VirtualSensor"]):
    """The predictors of several channels, by name."""

    sensors: dict[Hashable, Transform]
    targets: dict[Hashable, Transform]
    coef: np.ndarray
    """Between standardised series, as (1 + sensors * (lags + 1), targets); the constant comes first."""
    step: Any

    @property
    def lags(self) -> int:
        return (len(self.coef) - 1) // len(self.sensors) - 1

    def predict(self, data: Any) -> pd.DataFrame:
        """The targets in their own units. A row uses no later one; before a run, its first row is held.

        They are NaN where all sensors have been missing for too long to tell anything.
        """
        record = as_record(data, all_fields=True)
        require_step(record, self.step)
        values = with_channels(record, list(self.sensors)).to_numpy().T
        series = np.array(
            [standardised(x, t, record.runs) for x, t in zip(values, self.sensors.values(), strict=True)]
        )
        held = [np.pad(series[:, run], ((0, 0), (self.lags, 0)), "edge") for run in record.runs]
        fitted = np.vstack([regressors(run, self.lags)[:, self.lags :].T @ self.coef for run in held])
        scalings = self.targets.values()
        fitted = fitted * [t.scale for t in scalings] + [t.center for t in scalings]
        for run in record.runs:
            fitted[run][self._blind(values[:, run])] = np.nan
        return pd.DataFrame(fitted, record.frame.index, labels(list(self.targets)))

    def _blind(self, values: np.ndarray) -> np.ndarray:
        """The rows of a run in whose lags every sensor's value is mostly a guess."""
        scalings, positions = self.sensors.values(), np.arange(values.shape[1])
        doubt = np.min(
            [fill(t.apply(x, positions), t.memory)[1] for x, t in zip(values, scalings, strict=True)], axis=0
        )
        return np.convolve(doubt < _MOST_DOUBT, np.ones(self.lags + 1))[: len(doubt)] == 0

    def __getitem__(self, name: Hashable) -> "VirtualSensor":
        scaling = self.targets[name]
        return VirtualSensor(
            name, replace(self, targets={name: scaling}, coef=self.coef[:, [list(self).index(name)]])
        )

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.targets)

    def __len__(self) -> int:
        return len(self.targets)

    def __repr__(self) -> str:
        return f"<VirtualSensors: {len(self)} channels from {len(self.sensors)} sensors>"


@dataclass(frozen=True, eq=False)
class VirtualSensor:
    """``channel(t) = intercept + sum over sensors and lags k of filters[k, sensor] * sensor(t - k)``."""

    name: Hashable
    _alone: VirtualSensors

    @property
    def filters(self) -> pd.DataFrame:
        """A row for each lag, from 0, and a column for each sensor, in the channels' own units."""
        sensors = self._alone.sensors
        units = self._alone.targets[self.name].scale / np.array([t.scale for t in sensors.values()])
        coef = self._alone.coef[1:, 0].reshape(len(sensors), -1).T * units
        return pd.DataFrame(coef, pd.RangeIndex(len(coef), name="lag"), labels(list(sensors), "sensor"))

    @property
    def intercept(self) -> float:
        """The constant of the equation."""
        own, centers = self._alone.targets[self.name], [t.center for t in self._alone.sensors.values()]
        return float(
            own.center + own.scale * self._alone.coef[0, 0] - self.filters.to_numpy().sum(axis=0) @ centers
        )

    def predict(self, data: Any) -> pd.Series:
        """Reconstruct the channel from data that holds the sensors.

        Returns
        -------
        pandas.Series
            The channel, in its own units.
        """
        return self._alone.predict(data).iloc[:, 0]
