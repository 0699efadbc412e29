"""Isolated spikes, and whether they are glitches or real bursts.

One channel cannot tell: a real burst is one that other channels answer, time after time,
at the same delay and in proportion.
"""

from collections.abc import Mapping

import numpy as np

from netid.preparation.persistence import memory, typical_step

_SIZE = 5.0  # in typical steps, from the running median of five
_COMMON = 0.03  # spikes in a larger share of the rows are the channel's nature
_EVENTS = 5  # fewer cannot show a repeated answer
_REACH = 10
_LONGEST = 30  # rows of an excursion


def find_spikes(series: np.ndarray) -> np.ndarray:
    """The rows whose value stands far from its neighbours."""
    present = ~np.isnan(series)
    known = series[present]
    sizes = np.abs(known[1:] - known[:-1])
    if len(known) < 12 or sizes.max() * len(sizes) <= 6 * sizes.sum():
        return np.zeros(0, np.int64)
    rows, usual = np.flatnonzero(present), typical_step(sizes)
    large = np.flatnonzero(sizes > 0.8 * _SIZE * usual)
    if not len(large):
        return rows[:0]
    suspects = np.unique(np.concatenate([large, large + 1]))
    distance = np.abs(known[suspects] - np.sort(_around(known, suspects, 2), axis=1)[:, 2])
    suspects, distance = suspects[distance > _SIZE * usual], distance[distance > _SIZE * usual]
    local = np.sort(_around(sizes, suspects, 25), axis=1)[:, 40]
    found = np.union1d(suspects[distance > _SIZE * local], _excursions(known, large, usual))
    return rows[found] if max(len(found), len(suspects)) <= _COMMON * len(known) + 2 else rows[:0]


def _excursions(known: np.ndarray, large: np.ndarray, usual: float) -> np.ndarray:
    """Short stretches that the series jumps to, stays at, and jumps back from."""
    jumps = known[large + 1] - known[large]
    out, back, lengths = np.abs(jumps[:-1]), np.abs(jumps[:-1] + jumps[1:]), np.diff(large)
    paired = (out > 1.5 * _SIZE * usual) & (back < 0.3 * out) & (lengths <= _LONGEST)
    parts, free = [large[:0]], 0
    for place in np.flatnonzero(paired).tolist():
        if place >= free:
            parts.append(np.arange(large[place], large[place + 1]) + 1)
            free = place + 2
    return np.concatenate(parts)


def _around(values: np.ndarray, rows: np.ndarray, reach: int) -> np.ndarray:
    """A window about each row, moved inward at the ends."""
    centres = np.maximum(np.minimum(rows, len(values) - 1 - reach), reach)
    return values[np.minimum(centres[:, None] + np.arange(-reach, reach + 1), len(values) - 1)]


def glitches(series: np.ndarray, spikes: Mapping[int, np.ndarray]) -> dict[int, np.ndarray]:
    """Of each channel's spikes, those that are neither answered by another channel nor an answer.

    ``series`` is (channels, rows), with NaN for missing values.
    """
    events = {}
    for channel, rows in spikes.items():
        firsts = rows[(np.diff(rows, prepend=-_REACH) > 2) & (rows > 0) & (rows < series.shape[1] - _REACH)]
        if len(firsts) >= _EVENTS:
            events[channel] = firsts[:: len(firsts) // 40 + 1]
    found = dict(spikes)
    if not events:
        return found
    models = np.array([_innovation(row, spikes.get(channel)) for channel, row in enumerate(series)])
    mean, decay, noise = models.T[:, :, None, None]
    for channel, firsts in events.items():
        window = series[:, firsts[:, None] + np.arange(-1, _REACH + 1)] - mean
        shocks = np.nan_to_num(window[:, :, 1:] - decay * window[:, :, :-1]) / noise
        answering = set(_answering(shocks[channel, :, 0], shocks[:, :, 1:])) - {channel}
        if answering:
            found[channel] = spikes[channel][:0]
            aftermath = spikes[channel][:, None] + np.arange(2 * _REACH)
            for other in answering & found.keys():
                found[other] = np.setdiff1d(found[other], aftermath)
    return found


def _innovation(series: np.ndarray, spikes: np.ndarray | None) -> tuple[float, float, float]:
    """The mean of a series, its memory, and the robust deviation of its innovations."""
    calm = series if spikes is None else np.delete(series, spikes)
    calm = calm[~np.isnan(calm)]
    mean, decay = calm.mean() if len(calm) else 0.0, memory(calm)
    return mean, decay, typical_step(calm[1:] - mean - decay * (calm[:-1] - mean)) / 1.28


def _answering(sizes: np.ndarray, shocks: np.ndarray) -> list[int]:
    """The channels whose ``shocks`` (channels, events, delays) follow these event sizes at some delay."""
    aligned, root = shocks * np.sign(sizes)[:, None], np.sqrt(len(sizes))
    channels, delays = np.nonzero(np.abs(aligned.mean(axis=1)) * root > 5)
    answers = aligned[channels, :, delays]
    expected = np.median(answers / np.maximum(np.abs(sizes), 1), axis=1, keepdims=True) * np.abs(sizes)
    alike = (np.abs(answers - expected) < 2 + 0.25 * np.abs(expected)).mean(axis=1)
    return channels[(np.abs(np.median(answers, axis=1)) * root > 6.5) & (alike >= 0.8)].tolist()
