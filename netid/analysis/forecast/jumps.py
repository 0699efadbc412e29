"""Spikes in the rows before a forecast's origin: glitches, or the start of a real change.

An earlier spike is known to have gone again. One in the last rows has no sequel yet, so it is judged by what
the other channels did at that time and by the channel's own past, and the interval covers both outcomes.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import pdtrc

from netid.analysis.common.glitches import glitches
from netid.preparation.persistence import typical_step
from netid.preparation.spikes import find_spikes

_UNSETTLED = 2  # in the last two rows, a glitch looks like the start of a real change
_COINCIDENCE = 1e-3  # jumps are shared if independent glitches would coincide less often than this
_GONE = 1 / 4  # a spike has gone again once no more than this share of it is left
_COMPARABLE = 1 / 3  # an earlier step is of a jump's order if it has this share of its size
_FAMILIAR = 1.25  # a value that widens the channel's range by less than this factor is nothing new
_ABRUPT = 4.0  # typical steps, beyond which an earlier step was a jump


@dataclass(frozen=True)
class Jumps:
    """For each channel, the jump that its last value made; NaN and False if there is none."""

    before: np.ndarray
    after: np.ndarray
    shared: np.ndarray
    """Whether several channels made it together, as in a crash."""
    unprecedented: np.ndarray
    """Whether it is shared, and larger than any earlier step, so that past errors say nothing of it."""
    ignored: np.ndarray
    """Whether a value in the last rows was taken for a glitch, also one that has gone again."""

    def cover(self, middle: np.ndarray, half_width: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bounds (steps, channels) that hold if a jump stays, goes again or, if it is shared, goes on."""
        wider = np.hypot(half_width, np.where(self.shared, self.after - self.before, 0))
        return (
            np.fmin(middle - wider, np.minimum(self.before, self.after) - half_width),
            np.fmax(middle + wider, np.maximum(self.before, self.after) + half_width),
        )


def mask_glitches(levels: np.ndarray, values: np.ndarray, modelled: np.ndarray) -> Jumps:
    """Set the glitches in ``levels`` (channels, rows) to NaN, in place. ``values`` are as measured.

    Only the ``modelled`` channels vouch for each other: a copy repeats its original's glitches.
    """
    spikes = {channel: rows for channel, series in enumerate(levels) if len(rows := find_spikes(series))}
    given, late, (before, after) = levels.copy(), {}, np.full((2, len(levels)), np.nan)
    shared, ignored = np.zeros((2, len(levels)), bool)
    for channel, rows in glitches(levels, spikes).items():
        series = levels[channel]
        last = np.flatnonzero(np.isfinite(series))[-_UNSETTLED:]
        series[rows] = np.nan
        if not len(recent := rows[rows >= last[0]]):
            continue
        calm = series[: recent[0]][np.isfinite(series[: recent[0]])]
        late[channel], ignored[channel] = recent, True
        if len(calm) > 1:
            spike, latest = given[channel, recent], given[channel, last[-1]]
            if abs(latest - calm[-1]) >= _GONE * np.abs(spike - calm[-1]).max():
                before[channel], after[channel] = calm[-1], latest
                ignored[channel] = not _is_usual(calm, spike, len(rows) - len(recent))

    lasting = np.flatnonzero(np.isfinite(after) & np.isfinite(values[:, -1]))
    together = lasting[~_is_outage(values[lasting, -1], modelled[lasting])]
    witnesses = together[modelled[together]]
    rate = _UNSETTLED * sum(len(rows) - len(late.get(i, ())) for i, rows in spikes.items()) / levels.shape[1]
    if (
        len(witnesses) > 1
        and pdtrc(len(witnesses) - 1, rate) < _COINCIDENCE
        and not _is_restart(given, levels, {i: after[i] - before[i] for i in witnesses.tolist()})
    ):
        shared[together], ignored[together] = True, False
        for channel in [channel for channel in late if np.isnan(after[channel])]:  # it has rebounded already
            before[channel], after[channel] = given[channel, late[channel][0]], given[channel, -1]
            shared[channel], ignored[channel] = np.isfinite(after[channel]), False
    for channel, rows in late.items():
        if not ignored[channel]:
            levels[channel, rows] = given[channel, rows]
    largest = np.fmax.reduce(np.abs(np.diff(given[:, :-_UNSETTLED])), axis=1, initial=0)
    return Jumps(before, after, shared, shared & (np.abs(after - before) > largest), ignored)


def _is_usual(calm: np.ndarray, spike: np.ndarray, earlier_glitches: int) -> bool:
    """Whether a channel's own past speaks for a jump.

    Within the channel's range, one earlier step of its order will do. Beyond it, such jumps must have lasted
    more often than not.
    """
    steps, least = np.abs(np.diff(calm)), _COMPARABLE * np.abs(spike - calm[-1]).max()
    if np.ptp(np.append(calm, spike)) < _FAMILIAR * np.ptp(calm) and steps.max() > least:
        return True
    return bool(
        np.count_nonzero(steps > max(least, _ABRUPT * typical_step(steps))) >= max(earlier_glitches, 2)
    )


def _is_outage(latest: np.ndarray, modelled: np.ndarray) -> np.ndarray:
    """Which of the values that channels jumped to are no measurements: 0, or one that several report."""
    return (latest == 0) | ((latest[:, None] == latest[modelled]).sum(axis=1) > 1)


def _is_restart(given: np.ndarray, masked: np.ndarray, sizes: Mapping[int, float]) -> bool:
    """Whether most of these channels have made such jumps together before, and come back."""
    votes, earlier = np.zeros(given.shape[1] - _UNSETTLED), slice(-_UNSETTLED)
    for channel, size in sizes.items():
        rows = np.flatnonzero(np.isfinite(masked[channel]))
        departures = given[channel] - np.interp(np.arange(given.shape[1]), rows, masked[channel, rows])
        votes += np.abs(departures[earlier]) > _COMPARABLE * abs(size)
    votes[np.isfinite(masked[list(sizes)]).all(axis=0).nonzero()[0].max(initial=0) :] = 0  # the present event
    return bool(votes.max() > max(len(sizes) / 2, 1))
