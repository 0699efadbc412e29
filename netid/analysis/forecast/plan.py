"""The values that the user will give some channels in the rows that are forecast."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netid.analysis.common.names import listed, places
from netid.errors import InputError
from netid.network.result import Network
from netid.records import Record, read_cells
from netid.wording import counted

_ROW_LABELS = ("", "time", "step", "row", "year")  # titles of a first column of numbers that is no channel


@dataclass(frozen=True, eq=False)
class Plan:
    channels: list[int]
    values: np.ndarray
    """As (channels, steps), in their own units."""
    times: pd.DatetimeIndex | None = None

    @classmethod
    def of(cls, network: Network, given: Any, steps: int | None, usual_steps: int) -> "Plan":
        """Check a frame, a file, or a mapping to sequences or to values that are held. It may be None."""
        columns = _columns(given, network.channels)
        found = {
            place: _numbers(name, values)
            for name, values in columns
            for place in places(network.channels, [name], "plan")
        }
        lengths = [len(values) for values in found.values() if values.ndim]
        steps = steps or max(lengths, default=0) or usual_steps
        for place, values in found.items():
            _check(network, network.channels[place], values, steps)
        indexes = [values.index for _, values in columns if isinstance(values, pd.Series)]
        times = next((index for index in indexes if isinstance(index, pd.DatetimeIndex)), None)
        rows = [np.broadcast_to(values, steps) for values in found.values()]
        return cls(list(found), np.reshape(rows, (len(found), steps)), times)

    def require_times(self, future: pd.Index) -> None:
        """Refuse a dated plan for other rows than those that follow dated data."""
        if self.times is None or not isinstance(future, pd.DatetimeIndex):
            return
        zoned = self.times.tz is not None and future.tz is not None
        given, due = (each if zoned else each.tz_localize(None) for each in (self.times, future))
        if len(wrong := np.flatnonzero(given != due)):
            raise InputError(
                f"Row {wrong[0] + 1} of the plan is for {given[wrong[0]]}, but that step of the forecast is "
                f"{due[wrong[0]]}. Start the plan right after the data, or leave its times out."
            )


def _columns(given: Any, channels: list[Hashable]) -> list[tuple[Any, Any]]:
    if given is None:
        return []
    if isinstance(given, str | os.PathLike):
        given = _read(given, channels)
    if isinstance(given, Record):
        given = given.frame
    if isinstance(given, pd.Series) and given.name is not None:
        given = given.to_frame()
    if not isinstance(given, pd.DataFrame | Mapping) or not len(given.keys()):
        raise InputError(
            "plan must have a column for each channel that you will set, and a row for each step."
        )
    return list(given.items())


def _read(path: str | os.PathLike[str], channels: list[Hashable]) -> pd.DataFrame:
    """Not read as a record, in which a planned ramp would pass for a time column."""
    (header, *rows), decimal = read_cells(path)
    cells = pd.DataFrame(rows, columns=[name.strip() for name in header], dtype=str)
    table = cells.apply(lambda column: pd.to_numeric(column.str.replace(decimal, "."), errors="coerce"))
    first = cells.columns[0]
    if first in map(str, channels) or not (first.lower() in _ROW_LABELS or table.iloc[:, 0].isna().all()):
        return table
    dated = len(rows) and cells.iloc[:, 0].str.match(r"\d{4}-\d\d-\d\d").all()
    zoned = bool(dated and cells.iloc[:, 0].str.contains(r":\d\d(?:Z|[+-]\d\d:?\d\d)$").all())
    times = (
        pd.to_datetime(cells.iloc[:, 0], errors="coerce", format="ISO8601", utc=zoned)
        if dated
        else table.index
    )
    return table.iloc[:, 1:].set_axis(pd.Index(times))


def _numbers(name: Any, values: Any) -> np.ndarray:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        numbers = np.full(1, np.nan)
    if numbers.ndim > 1 or not np.isfinite(numbers).all():
        raise InputError(
            f"The plan for {name!r} has a gap, or something that is no number. Give a number a step."
        )
    return numbers


def _check(network: Network, name: Hashable, values: np.ndarray, steps: int) -> None:
    node, transform = network[name], network[name].transforms[0]
    if values.ndim and len(values) != steps:
        raise InputError(
            f"The plan for {name!r} has {counted(len(values), 'row')}, but the forecast has "
            f"{counted(steps, 'step')}. Give one row a step."
        )
    if node.parents:
        raise InputError(
            f"{name!r} is driven by {listed(node.parents)}, so it cannot be planned. Plan what drives it; "
            "or, if you do set it, fit with it among the inputs (inputs=, --inputs)."
        )
    if transform.set_aside:
        raise InputError(f"{name!r} has no part in the network ({transform}), so it cannot be planned.")
    if transform.log and (values <= 0).any():
        raise InputError(
            f"The model takes the logarithm of {name!r}, so its plan must stay above 0. Or fit with "
            "transform set to 'level' for it."
        )
