"""How far noise is from Gaussian. A mixture of noises is nearer to it than each, which shows a direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Hyvarinen's (1998) approximation of negentropy by the means of |u| and of u exp(-u**2 / 2).
_EVEN, _ODD, _MEAN_SIZE = 1 / (2 - 6 / np.pi), 36 / (8 * np.sqrt(3) - 9), np.sqrt(2 / np.pi)
_CHANCE = 2.0  # deviations that are taken off what the channels show, so that Gaussian ones show nothing


@dataclass(frozen=True, eq=False)
class NoisePrior:
    """What the channels' shocks teach of their :func:`departures`, in deviations of chance."""

    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, shocks: Sequence[np.ndarray]) -> "NoisePrior":
        scores = np.array(
            [departures(each.astype(float)) * np.sqrt(np.count_nonzero(each)) for each in shocks]
        )
        count, mean = len(scores), scores.mean(axis=0)
        mean *= 1 - _CHANCE**2 / np.maximum(count * mean**2, _CHANCE**2)
        spread = np.mean((scores - mean) ** 2, axis=0)
        return cls(mean, np.maximum(spread - 1 - _CHANCE * np.sqrt(2 / count), 0))

    def log_factor(self, noise: np.ndarray) -> float:
        """The log Bayes factor against a Gaussian, up to a constant. Unknown rows count like the known."""
        scores = departures(noise) * np.sqrt(len(noise))
        return float(np.sum(scores**2 - (scores - self.mean) ** 2 / (1 + self.variance)) / 2)


def departures(noise: np.ndarray) -> np.ndarray:
    """The peakedness and the skew of the values that are not 0. Their squares sum to twice the negentropy."""
    known = noise[noise != 0]
    count = max(len(known), 1)
    known = (known - known.sum() / count).astype(np.float32)
    known /= np.sqrt(known @ known / count) + 1e-30
    even, odd = np.abs(known).sum() - _MEAN_SIZE * len(known), known @ np.exp(-0.5 * known**2)
    return np.array([np.sqrt(2 * _EVEN) * even, np.sqrt(2 * _ODD) * odd]) / count
