"""Whether isolated spikes are glitches or real bursts.

One channel cannot tell: a real burst is one that other channels answer, time after time, at the same delay
and in proportion.
"""

from collections.abc import Mapping

import numpy as np

from netid.preparation.persistence import memory, typical_step

_EVENTS = (5, 40)  # fewer cannot show a repeated answer, and more add nothing
_REACH = 10  # rows within which an answer comes
_TYPICAL = 1.28  # a typical step, in normal deviations
_CLEAR = (5.0, 6.5)  # deviations that the mean answer must show, and the median, which is noisier
_SLACK = 0.25  # of its size, by which one answer may differ from the usual, beyond two deviations
_ALIKE = 0.8  # the share of the answers that must be that usual


def glitches(series: np.ndarray, spikes: Mapping[int, np.ndarray]) -> dict[int, np.ndarray]:
    """Of each channel's spikes, those that are neither answered by another channel nor an answer.

    ``series`` is (channels, rows), with NaN for missing values.
    """
    events = {}
    for channel, rows in spikes.items():
        firsts = rows[(np.diff(rows, prepend=-_REACH) > 2) & (rows > 0) & (rows < series.shape[1] - _REACH)]
        if len(firsts) >= _EVENTS[0]:
            events[channel] = firsts[:: len(firsts) // _EVENTS[1] + 1]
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
    return mean, decay, typical_step(calm[1:] - mean - decay * (calm[:-1] - mean)) / _TYPICAL


def _answering(sizes: np.ndarray, shocks: np.ndarray) -> list[int]:
    """The channels whose ``shocks`` (channels, events, delays) follow these event sizes at some delay."""
    aligned, root = shocks * np.sign(sizes)[:, None], np.sqrt(len(sizes))
    channels, delays = np.nonzero(np.abs(aligned.mean(axis=1)) * root > _CLEAR[0])
    answers = aligned[channels, :, delays]
    expected = np.median(answers / np.maximum(np.abs(sizes), 1), axis=1, keepdims=True) * np.abs(sizes)
    alike = (np.abs(answers - expected) < 2 + _SLACK * np.abs(expected)).mean(axis=1)
    return channels[(np.abs(np.median(answers, axis=1)) * root > _CLEAR[1]) & (alike >= _ALIKE)].tolist()
