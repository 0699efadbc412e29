"""A sustained oscillation: a line in the spectrum of the errors, which the model would leave white."""

import numpy as np

_TURNS = 4  # fewer are a drift
_PADDING = 8  # frequencies to each that the rows resolve
_NEIGHBOURS = 24  # resolved frequencies on either side, whose median is the spectrum without the line
_FEWEST = 32  # rows
_CHANCE = 0.001  # of a line where there is none
_FAINTEST = 0.01  # of a channel's normal variance: a swing below this is not worth the name
_STEADY = 0.25  # of the line's mean power, which each third of the rows must show


def find_oscillation(errors: np.ndarray, levels: np.ndarray) -> tuple[int, float] | None:
    """The channel whose errors have the strongest line, and its period in rows; arrays are (channels, rows).

    An oscillation is predictable in the channels that it spreads to, so it stays in the errors of its source.
    That channel must itself oscillate: a parent that is read every second row makes errors alternate too.
    """
    rows, best, found = errors.shape[1], 0.0, None
    least = 2 * np.log(max(errors.size, 1) / _CHANCE)  # twice, since the median is itself uncertain
    for place, (error, level) in enumerate(zip(errors, levels, strict=True)):
        if len(known := np.flatnonzero(np.isfinite(error))) < _FEWEST:
            continue
        power = _periodogram(error, rows)
        peak = int(power[: int(len(power) / np.median(np.diff(known)))].argmax())  # beyond lie aliases
        if (
            peak >= _PADDING * _TURNS
            and power[peak] > max(best, least * max(_floor(power, peak), 1))
            and _swings(level, peak)
            and _is_sustained(error, peak)
        ):
            best, found = power[peak], (place, _PADDING * rows / peak)
    return found


def _periodogram(series: np.ndarray, rows: int) -> np.ndarray:
    """On the frequencies of so many rows; 1 on average for white noise of variance 1."""
    known = np.isfinite(series)
    count = max(known.sum(), 1)
    centred = np.where(known, series - series[known].sum() / count, 0)
    return np.abs(np.fft.rfft(centred, _PADDING * rows)) ** 2 / count


def _around(power: np.ndarray, peak: int, reach: int) -> np.ndarray:
    return power[max(peak - _PADDING * reach, 0) : peak + _PADDING * reach + 1]


def _floor(power: np.ndarray, peak: int) -> float:
    return float(np.median(_around(power, peak, _NEIGHBOURS)) / np.log(2))


def _swings(level: np.ndarray, peak: int) -> bool:
    power = _periodogram(level, len(level))
    return bool(power[peak] > -np.log(_CHANCE) * max(_floor(power, peak), _FAINTEST))


def _is_sustained(series: np.ndarray, peak: int) -> bool:
    """Whether each third of the rows has the line, at any phase and at about that frequency."""
    thirds = [_around(_periodogram(part, len(series)), peak, 3).max() for part in np.array_split(series, 3)]
    return bool(min(thirds) > _STEADY * np.mean(thirds))
