"""The arrays that the nodes are fitted to."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from netid.preparation.clock import Clock
from netid.preparation.persistence import own_innovations
from netid.preparation.standards import FEW, HABIT
from netid.preparation.transform import Transform

_Result = TypeVar("_Result")
_UNIT_ROOT = 14.0  # the 5 % point of Dickey and Fuller's rows x (1 - memory)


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
    removed: dict[int, np.ndarray]
    """For the channels with baselines, those, with variance 1; their changes for a differenced one."""
    fitted: np.ndarray
    """How many numbers each channel's baselines took from the data."""
    tied: np.ndarray
    """Which channels mostly repeat their last value, as switches, alarms and rare counts do."""
    runs: tuple[slice, ...]
    positions: np.ndarray
    clock: Clock
    _derived: dict[tuple, Any] = field(default_factory=dict, init=False)

    @cached_property
    def usable(self) -> np.ndarray:
        return np.array([transform.set_aside is None for transform in self.transforms])

    def part(self, rows: slice) -> "Prepared":
        """These rows, which hold whole runs, as the whole record prepared them."""
        inside = [run for run in self.runs if rows.start <= run.start < rows.stop]
        return replace(
            self,
            values=np.ascontiguousarray(self.values[:, rows]),
            doubts={channel: series[rows] for channel, series in self.doubts.items()},
            levels={channel: series[rows] for channel, series in self.levels.items()},
            removed={channel: series[rows] for channel, series in self.removed.items()},
            fitted=self.fitted * (rows.stop - rows.start) / len(self.positions),
            runs=tuple(slice(run.start - rows.start, run.stop - rows.start) for run in inside),
            positions=self.positions[rows],
        )

    def measured(self, channel: int) -> np.ndarray:
        """The rows where a channel has a value of its own."""
        doubt = self.doubts.get(channel)
        return np.ones(self.values.shape[1], bool) if doubt is None else doubt == 0

    def period(self, channel: int) -> float:
        """The day, or else the channel's first cycle, in rows; 0 if there is none that comes round often."""
        cycles = [
            cycle.period for baseline in self.transforms[channel].baselines[:1] for cycle in baseline.cycles
        ]
        periods = [period for period, name in self.clock.periods().items() if name == "daily"] or cycles
        return periods[0] if periods and HABIT * periods[0] <= self.values.shape[1] else 0.0

    @cached_property
    def wandering(self) -> np.ndarray:
        """The channels that are still close to a unit root."""
        pulls = np.array([1 - transform.memory for transform in self.transforms])
        return pulls * self.values.shape[1] < np.minimum(_UNIT_ROOT, FEW * self.values.shape[1])

    @cached_property
    def intervals(self) -> dict[int, int]:
        """For the channels that are seldom measured twice running, the usual rows between two readings."""
        gaps = {channel: np.diff(np.flatnonzero(doubt == 0)) for channel, doubt in self.doubts.items()}
        return {
            channel: usual
            for channel, each in gaps.items()
            if len(each) and (usual := int(np.median(each))) > 1
        }

    @cached_property
    def single_precision(self) -> np.ndarray:
        """The values, for screening."""
        return self.values.astype(np.float32)

    @cached_property
    def innovations(self) -> np.ndarray:
        """What each channel's own last few values do not explain, in single precision."""
        found = np.empty(self.values.shape, np.float32)
        for row, series in zip(found, self.values, strict=True):
            row[:] = own_innovations(series)
        return found

    @cached_property
    def unit_levels(self) -> tuple[np.ndarray, np.ndarray]:
        """The channels that have a level, and those levels with norm 1, for screening."""
        channels = np.array(sorted(self.levels), np.int64)
        levels = np.array([self.levels[channel] for channel in channels], np.float32)
        return channels, levels / (np.linalg.norm(levels, axis=1, keepdims=True) + 1e-30)

    def autocovariance(self, lags: int) -> np.ndarray:
        """Sums of lagged products from lag 0, as (channels, lags)."""
        values, rows = self.values, self.values.shape[1]
        return np.stack([np.vecdot(values[:, lag:], values[:, : rows - lag]) for lag in range(lags)], axis=1)

    def once(self, function: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """``function(self, *arguments)``, worked out the first time that it is asked for."""
        if (key := (function, *arguments)) not in self._derived:
            self._derived[key] = function(self, *arguments)
        return self._derived[key]
