"""Evidence is worth no more than its timing shows.

A Gaussian likelihood gives hundreds of nats to one large event that happens to follow another. Here a
source's effect is paired at random with the target's errors, as they really are distributed. Chernoff's bound
on the chance that such pairs fit as well as the true ones is the Gaussian evidence for Gaussian errors, the
Poisson deviance for counts, and about log(rows) for each rare event.
"""

import numpy as np

from netid.compiled import compiled, inner
from netid.preparation.standards import FEW, STEPS

_BINS, _FINENESS = 64, 4.0  # a value of z deviations falls in bin 4 sqrt(z) of its sign
_STEP = 0.5**0.5  # the tilt is sought downward from its Gaussian value
_NEAR = 1 - 2 * FEW  # a bound within this share of the Gaussian evidence changes nothing


@compiled
def coincidence(effect: np.ndarray, errors: np.ndarray, precision: np.ndarray, tied: bool) -> float:
    """By what factor the Gaussian likelihood overstates the evidence for a source; at least 1.

    ``effect`` is what the source alone adds to the prediction, and ``errors`` are those with it. A target
    with ``tied`` values can be fitted exactly by chance, so the bound is all the evidence that it gives.
    """
    ours, theirs = _standardised(effect, precision), _standardised(effect + errors, precision)
    rows, fit = len(ours), 0.0
    for t in range(len(ours)):
        fit += ours[t] * theirs[t]
    gaussian = 0.5 * fit**2 / rows
    if not fit > 0:
        return 1.0
    # Where a few rows hold all the variance, the likelihood ratio also outgrows the squared score.
    surplus = -0.5 * rows * np.log(max(1 - (fit / rows) ** 2, 1e-12)) / gaussian
    (a, counts), (b, shares) = _histogram(ours), _histogram(theirs)
    bound, tilt = 0.0, fit / rows
    for _ in range(2 * STEPS):
        rate = tilt * fit
        for i in range(len(a)):
            top, total = tilt * max(a[i] * b[0], a[i] * b[-1]), 0.0
            for j in range(len(b)):
                total += shares[j] * np.exp(tilt * a[i] * b[j] - top)
            rate -= counts[i] * (top + np.log(total / rows))
        if rate > _NEAR * gaussian:
            return surplus if tied else 1.0
        if 0 < bound > rate:
            break
        bound, tilt = max(bound, rate), tilt * _STEP
    share = max(bound / (_NEAR * gaussian), 1e-9)
    return surplus ** (1.0 if tied else 1 - share) / share


@inner
def _standardised(series: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The used rows about their weighted mean, times the roots of their precisions, with variance 1."""
    mean = total = power = 0.0
    for t in range(len(series)):
        mean += precision[t] * series[t]
        total += precision[t]
    result, count = np.empty(len(series)), 0
    for t in range(len(series)):
        if precision[t] > 0:
            result[count] = np.sqrt(precision[t]) * (series[t] - mean / total)
            power += result[count] ** 2
            count += 1
    scale = np.sqrt(count / (power + 1e-300))
    for t in range(count):
        result[t] *= scale
    return result[:count]


@inner
def _histogram(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean value and the count of each bin that is not empty, in rising order."""
    sums, counts, kept = np.zeros(2 * _BINS), np.zeros(2 * _BINS), 0
    for value in values:
        size = min(int(_FINENESS * np.sqrt(abs(value))), _BINS - 1)
        place = _BINS + size if value > 0 else _BINS - 1 - size
        sums[place] += value
        counts[place] += 1
    for place in range(2 * _BINS):
        if counts[place]:
            sums[kept], counts[kept] = sums[place] / counts[place], counts[place]
            kept += 1
    return sums[:kept], counts[:kept]


@compiled
def largest_event(effect: np.ndarray, errors: np.ndarray, precision: np.ndarray, reach: int) -> float:
    """The largest share of a source's gain that falls within ``reach`` consecutive rows."""
    mean = total = 0.0
    for t in range(len(effect)):
        mean += precision[t] * effect[t]
        total += precision[t]
    gains, best = np.zeros(len(effect) + 1), 0.0
    for t in range(len(effect)):
        added = effect[t] - mean / total
        gains[t + 1] = gains[t] + precision[t] * added * (added + 2 * errors[t])
        best = max(best, gains[t + 1] - gains[max(t + 1 - reach, 0)])
    return best / gains[-1] if gains[-1] > 0 else 0.0
