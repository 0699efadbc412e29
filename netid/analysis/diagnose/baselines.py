"""Trends, level shifts and cycles were fitted to the normal record's dates; new data has its own.

The data is moved onto the fitted baselines, so that the network's predictors can be used as they are.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from netid.preparation.transform import Cycle, Transform

_PHASES = 64  # that are tried for a cycle which the calendar does not fix


def with_straight_line(transform: Transform, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Normal values in which the bends and shifts of the baseline count as errors: they may come again."""
    if not transform.baselines:
        return values
    line = _line(transform)(positions)
    sloped = any(baseline.slope for baseline in transform.baselines)
    straight = np.polynomial.Polynomial.fit(positions, line, int(sloped))(positions)
    return transform.restore(transform.level(values, positions) + line - straight, positions)


def with_likeliest_baseline(
    transform: Transform, values: np.ndarray, positions: np.ndarray, end: int, dated: bool
) -> np.ndarray:
    """New values, with the baseline that suits them best in place of the one at their positions.

    ``end`` is the position after the normal record, and ``dated`` says whether both keep the calendar.
    """
    if not transform.baselines:
        return values
    rest = replace(transform, baselines=()).level(values, positions)
    if np.isfinite(rest).sum() < 2:
        return values
    options = [
        _without_cycles(transform, rest - line, positions, dated)
        for line in _lines(transform, positions, end)
    ]
    best = min([transform.level(values, positions), *options], key=lambda level: _misfit(transform, level))
    return transform.restore(best, positions)


def _line(transform: Transform) -> Callable[[np.ndarray], np.ndarray]:
    return replace(transform, baselines=tuple(replace(b, cycles=()) for b in transform.baselines)).baseline


def _lines(transform: Transform, positions: np.ndarray, end: int) -> Iterator[np.ndarray]:
    """The line as fitted; as it goes on after the normal record; as it began; and at its mean."""
    line = _line(transform)
    yield line(positions)
    yield line(end + positions - positions[0])
    yield line(np.zeros(1)) + transform.baselines[-1].slope * positions
    yield np.full(len(positions), line(np.arange(end)).mean())


def _without_cycles(transform: Transform, rest: np.ndarray, positions: np.ndarray, dated: bool) -> np.ndarray:
    for cycle in transform.baselines[-1].cycles:
        waves = _waves(cycle, positions, fixed=dated and bool(cycle.name))
        options = (rest - wave for wave in waves)
        rest = min(options, key=lambda level: _misfit(transform, level, about_mean=True))
    return rest


def _waves(cycle: Cycle, positions: np.ndarray, fixed: bool) -> Iterator[np.ndarray]:
    """The cycle as fitted and, unless the calendar fixes it, its last profile at other phases."""
    yield cycle(positions)
    if not fixed:
        held = replace(cycle, knots=cycle.knots[-1:], profiles=cycle.profiles[-1:])
        shifts = np.linspace(0, cycle.period, _PHASES, endpoint=False)
        for shift in np.arange(cycle.period) if cycle.period % 1 == 0 else shifts:
            yield held(positions + shift)


def _misfit(transform: Transform, level: np.ndarray, about_mean: bool = False) -> float:
    known = level[np.isfinite(level)]
    prepared = np.diff(known) if transform.differenced else known
    return float(np.abs(prepared - (prepared.mean() if about_mean else transform.center)).mean())
