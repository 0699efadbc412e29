"""The arrays that the nodes are fitted to."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from netid.preparation.clock import Clock
from netid.preparation.transform import Transform


@dataclass(frozen=True, eq=False)
class Prepared:
    """Stationary series of mean 0 and variance 1, as (channels, rows). A channel set aside is all 0."""

    names: tuple[Hashable, ...]
    values: np.ndarray
    """With gaps filled from the past."""
    doubts: dict[int, np.ndarray]
    """For the channels with gaps, the error variance of each value; 0 for a measured one."""
    levels: dict[int, np.ndarray]
    """For differenced channels, the series before differencing, on the scale of ``values``."""
    transforms: tuple[Transform, ...]
    level_centers: dict[int, float]
    fitted: np.ndarray
    """How many numbers each channel's baselines took from the data."""
    runs: tuple[slice, ...]
    positions: np.ndarray
    clock: Clock
    _autocovariances: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def usable(self) -> np.ndarray:
        return np.array([transform.set_aside is None for transform in self.transforms])

    def measured(self, channel: int) -> np.ndarray:
        """The rows where a channel has a value of its own."""
        doubt = self.doubts.get(channel)
        return np.ones(self.values.shape[1], bool) if doubt is None else doubt == 0

    @cached_property
    def single_precision(self) -> np.ndarray:
        """The values, for screening."""
        return self.values.astype(np.float32)

    @cached_property
    def unit_levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The channels that have a level, and those levels with norm 1, for screening."""
        channels = np.array(sorted(self.levels), np.int64)
        levels = np.array([self.levels[channel] for channel in channels], np.float32)
        return channels, levels / (np.linalg.norm(levels, axis=1, keepdims=True) + 1e-30)

    def autocovariance(self, lags: int) -> np.ndarray:
        """Sums of lagged products from lag 0, as (channels, lags)."""
        if lags not in self._autocovariances:
            values, rows = self.values, self.values.shape[1]
            products = [np.vecdot(values[:, lag:], values[:, : rows - lag]) for lag in range(lags)]
            self._autocovariances[lags] = np.stack(products, axis=1)
        return self._autocovariances[lags]
