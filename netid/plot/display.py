"""How figures and the report read a node model: bands, whiteness, delays, curves and series."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from netid.preparation.transform import Transform
from netid.records import Record, describe_step

if TYPE_CHECKING:
    from netid.nodes.model import NodeModel

BAND = 1.96
"""Standard deviations on each side of a 95 % band."""
WHITE = 0.01
"""Residuals count as white when the test's p-value is at least this."""
LEVELS = {"low": -1.0, "usual": 0.0, "high": 1.0}
"""Where a product's other channel is held, in standard deviations."""
_POINTS = 81  # of a drawn curve
_PRODUCT_REACH = 2.0  # in standard deviations; a product does not keep the range that was seen
_AGAINST = 0.2  # the share of a curve's movement that may oppose its sign, as ripples around a threshold do


class Effect(NamedTuple):
    """What a source adds to a prediction ``lag`` rows later, beyond what it adds at its usual value, 0."""

    lag: int
    other: Hashable | None
    """The other channel of a product; None for a curve of the source alone."""
    x: np.ndarray
    """Values of the prepared source."""
    y: np.ndarray
    """As (lines, values): one line, or for a product one for each of `LEVELS`."""
    density: np.ndarray
    """How common each value is, were the source normal."""


def effects(node: "NodeModel", source: Hashable) -> list[Effect]:
    """A source's curves, the strongest first. Each has all that the source adds at its lag, filter included.

    The channels of its other products are held at their usual values.
    """
    parts = sorted((part for part in node.curves if source in part.sources), key=lambda part: -part.strength)
    seen = next((part.bounds for part in parts if len(part.sources) == 1), (-_PRODUCT_REACH, _PRODUCT_REACH))
    grid, found = np.linspace(*seen, _POINTS), dict[tuple, Effect]()
    for main in parts:
        scales = dict(zip(main.sources, main.scales, strict=True))
        x = np.append(0, grid) * scales.pop(source)
        held = {name: scale * np.array([*LEVELS.values()])[:, None] for name, scale in scales.items()}
        values = held | {source: x}
        y = main.slope(source, node.coef[node.sources.index(source)]) * x[None]
        for part in parts:
            if part.lag == main.lag:
                y = y + part(*np.broadcast_arrays(*(values.get(name, 0.0) for name in part.sources)))
        effect = Effect(main.lag, next(iter(held), None), x[1:], y[:, 1:] - y[:, :1], np.exp(-(grid**2) / 2))
        found.setdefault(effect[:2], effect)
    return list(found.values())


def turns(node: "NodeModel", source: Hashable, lag: int, sign: int) -> bool:
    """Whether a rise of the source often has, at this lag, the opposite effect to ``sign``."""
    moves = [sign * np.diff(each.y) * each.density[1:] for each in effects(node, source) if each.lag == lag]
    return any(-move[move < 0].sum() > _AGAINST * np.abs(move).sum() for move in moves)


def prepared_name(node: "NodeModel", source: Hashable, name: str) -> str:
    """What the equation holds of a source that is shown as ``name``."""
    if node.volatility:
        return f"the turbulence of {name}"
    transform = node.transforms[node.sources.index(source)]
    return f"{'the change in ' * transform.differenced}{'log ' * transform.log}{name}"


def lag_axis(step: Any) -> tuple[float, str]:
    """The length of one lag and its unit, such as (15, "min")."""
    number, unit = describe_step(step).split(" ", 1)
    unit = unit if unit in ("h", "min") else unit.rstrip("s") + "s"
    return float(number.replace(",", "")), unit


def lags_to_draw(filters: np.ndarray) -> int:
    """How many lags show these filters whole: one past their last that is not zero, and at least 10."""
    last = int(np.flatnonzero(np.atleast_2d(filters).any(0)).max(initial=0))
    return min(max(last + 2, 10), filters.shape[-1])


def time_axis(record: Record) -> pd.Index:
    """Where to draw each row: at its local time, or at its number if runs overlap in time."""
    index = record.frame.index
    if not index.is_monotonic_increasing or index.dtype.kind not in "iufM":
        return pd.RangeIndex(len(index))
    return index.tz_localize(None) if isinstance(index, pd.DatetimeIndex) else index


def measured(record: Record, name: Hashable, transform: Transform) -> np.ndarray:
    """A channel's values, with NaN for the codes that mark an outage."""
    values = record.frame[name].to_numpy()
    return np.where(np.isin(values, transform.codes), np.nan, values)
