"""How strongly the last rows of a standardised series speak against mean 0 and variance 1."""

import numpy as np

WINDOWS = 2 ** np.arange(10)
"""The lengths of the trailing windows, in rows."""
KINDS = 4
"""Of change: in the variance, the mean, the channel's own dynamics and the gain of its parents."""

_MEAN = 1  # its place among the kinds
_FEWEST = 4  # values that show a variance
_STILL = 0.01  # the least variance that counts, since a rounded reading may repeat by chance
_CHANCE_MARGIN = 2.0  # nats by which the largest of n exponential variables may well pass log n


def window_ratios(
    series: np.ndarray,
    learnt_from: float,
    regressors: np.ndarray,
    leverage: np.ndarray | float = 1.0,
    calmest: float = 1.0,
) -> np.ndarray:
    """The log likelihood ratios of another variance, another mean, and a slope on each of the ``regressors``.

    The result is (2 + regressors, windows, rows). Missing values are left out. What is usual was itself
    ``learnt_from`` so many values, so the regressors, of variance 1 there, may stray far and prove nothing.
    The usual mean, whose error would also pass for a slope, is less certain by the factor ``leverage``.
    A variance between ``calmest`` and 1 is usual too.
    """
    known = np.isfinite(series)
    values = np.where(known, series, 0)
    count, total, squares = (_trailing_sums(each) for each in (known, values, values**2))
    variance = np.maximum((squares - total**2 / np.maximum(count, 1)) / np.maximum(count - 1, 1), _STILL)
    variance /= variance.clip(calmest, 1)
    twice, seen = [(count >= _FEWEST) * (count - 1) * (variance - 1 - np.log(variance))], [count]
    for regressor in [known, *np.nan_to_num(regressors) * known]:
        seen.append(_trailing_sums(regressor * regressor))
        twice.append(_trailing_sums(regressor * values) ** 2 / np.maximum(seen[-1], 1))
    seen[_MEAN:] = [leverage * each for each in seen[_MEAN:]]
    return np.array(twice) / (2 + 2 * np.array(seen) / learnt_from)


def dispersions(ratios: np.ndarray) -> np.ndarray:
    """By how much the ratios of normal data exceed those of white Gaussian noise, as (kinds, windows).

    Their mean shows errors that last, which a longer window can only feel more; their peak shows heavy tails.
    Thresholds lie at about twice the expected peak, where a power-law tail has squared its excess.
    """
    lasting = np.maximum.accumulate(2 * ratios.mean(axis=2), axis=1)
    expected_peak = np.log(np.maximum(ratios.shape[2] / WINDOWS, 1)) + _CHANCE_MARGIN
    found = np.maximum(np.maximum(lasting, (ratios.max(axis=2) / expected_peak) ** 2), 1)
    # One outlier counts in full towards a variance or a slope in any window, but fades in a mean.
    others = np.arange(len(found)) != _MEAN
    found[others] = np.maximum(found[others], found[_MEAN, 0])
    return found


def evidence(ratios: np.ndarray, dispersion: np.ndarray) -> np.ndarray:
    """Nats for each window and row: of variance and mean, which are independent, or else of a slope.

    With each of these, the chance of more than x on normal data is at most about exp(-x).
    """
    spread, mean, *slopes = ratios / dispersion[:, :, None]
    return np.max([spread + mean, *slopes], axis=0)


def threshold(tests: int, rate: float) -> float:
    """The evidence that any window of so many rows and series passes with chance ``rate`` (Bonferroni)."""
    return float(np.log(tests * len(WINDOWS) * (KINDS - 1) / rate))


def change_point(series: np.ndarray) -> int:
    """The likeliest first row of a stretch with another mean and variance, which lasts to the end."""
    known = np.isfinite(series[::-1])
    values = np.where(known, series[::-1], 0)
    count, total, squares = np.maximum(known.cumsum(), 1), values.cumsum(), (values**2).cumsum()
    # One value's worth of the usual variance keeps the shortest stretches from fitting perfectly.
    variance = (np.maximum(squares - total**2 / count, 0) + 1) / count
    gain = np.where(known, squares - count * (1 + np.log(variance)) + 1 / variance, -np.inf)
    return len(series) - 1 - int(gain.argmax())


def _trailing_sums(values: np.ndarray) -> np.ndarray:
    """Each window is the sum of two of half its length, so a huge value leaves no rounding error behind."""
    sums = np.tile(values.astype(float), (len(WINDOWS), 1))
    for place, half in enumerate(WINDOWS[:-1]):
        sums[place + 1] = sums[place]
        sums[place + 1, half:] += sums[place, :-half]
    return sums
