"""Schedules that may drive a channel's cycle.

A link from a timer repeats every day, so it goes with the target's daily cycle, and no test can tell it from
anything else that repeats. But a cycle that has the schedule's own shape is worth a mention.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from netid.preparation.prepared import Prepared
from netid.preparation.standards import FEW, MANY
from netid.records import Record

CLOCK = "it only follows the clock"

_TURNS = 3  # fewer periods do not show that a channel repeats
_IRREGULAR = 0.01  # the most of a schedule's variance that does not repeat; with more, a link can be tested
_OVERTONES = FEW  # the least share of its shape that is no sine wave, since any sine matches any other
_MISFIT = 0.15  # the most of a cycle's shape that is left unexplained; and at most half of the overtones
_POLES = 1 - np.linspace(1, 0, 10) ** 2  # of the first-order lags that are tried


def scheduled(record: Record, prepared: Prepared, allowed: np.ndarray) -> dict[tuple[int, int], str]:
    """Each target whose calendar cycle is a delayed, smoothed schedule, with the schedule that fits best."""
    targets, found = defaultdict[int, list[int]](list), {}
    for target, transform in enumerate(prepared.transforms):
        periods = [cycle.period for line in transform.baselines[:1] for cycle in line.cycles if cycle.name]
        for period in periods:
            if period % 1 == 0 and _TURNS * period <= len(prepared.positions):
                targets[int(period)].append(target)
    for period, cyclic in sorted(targets.items()):
        folded = [_folded(record, prepared, channel, period) for channel in range(len(prepared.names))]
        irregular = np.array([share for _, share in folded])
        for target in cyclic:
            # A schedule keeps far better time than what it drives, or both are merely cyclic.
            strict = (irregular < min(_IRREGULAR, MANY * irregular[target])) & allowed[:, target]
            cycles = [
                each for each in prepared.transforms[target].baselines[0].cycles if period % each.period == 0
            ]
            shape = np.sum([each(np.arange(period)) for each in cycles], axis=0)
            misfits = {
                source: _misfit(folded[source][0], shape) for source in np.flatnonzero(strict).tolist()
            }
            if misfits and misfits[best := min(misfits, key=misfits.__getitem__)] < np.inf:
                found[best, target] = CLOCK
    return found


def _folded(record: Record, prepared: Prepared, channel: int, period: int) -> tuple[np.ndarray, float]:
    """A channel's mean at each phase, and the share of its variance that this leaves."""
    plain = replace(prepared.transforms[channel], baselines=(), log=False)
    values = plain.level(record.frame.iloc[:, channel].to_numpy(), prepared.positions)
    known = np.isfinite(values)
    values, phases = values[known], prepared.positions[known] % period
    counts = np.bincount(phases, minlength=period)
    if counts.min() < 2 or not np.ptp(values):
        return np.zeros(period), 1.0
    values = values / np.abs(values).max()
    profile = np.bincount(phases, values) / counts
    return profile, float(np.sum((values - profile[phases]) ** 2) / (len(values) - period) / values.var())


def _misfit(schedule: np.ndarray, cycle: np.ndarray) -> float:
    """The share of a cycle that a schedule leaves, at the best delay and pole; infinite if it is no match."""
    power = np.abs(np.fft.rfft(schedule - schedule.mean())) ** 2
    overtones = 1 - power.max() / power.sum()
    inputs = cycle - _POLES[:, None] * np.roll(cycle, 1)  # what each lag must be given to make the cycle
    shapes = np.vstack([schedule, inputs])
    shapes -= shapes.mean(axis=1, keepdims=True)
    waves = np.fft.rfft(shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-300))
    misfit = 1 - np.max(np.fft.irfft(waves[1:] * waves[0].conj(), len(cycle)) ** 2)
    return float(misfit) if overtones > _OVERTONES and misfit < min(_MISFIT, overtones / 2) else np.inf
