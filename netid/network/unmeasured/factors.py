"""The common factors of the channels' innovations, and the channels that show each."""

from dataclasses import dataclass, replace

import numpy as np

from netid.network.unmeasured.components import shared_directions, unit_rows
from netid.preparation.prepared import Prepared
from netid.preparation.standards import DECISIVE, SLIGHT, STEPS

_SHOWN = 0.4  # a channel shows a factor if its loading is at least this share of the largest
TWINS = 3  # a factor that no more channels show is no driver: they are twins, or linked
_ROTATIONS = 2 * STEPS  # varimax settles slowly


@dataclass(frozen=True, eq=False)
class Factors:
    series: np.ndarray
    """As (factors, rows), with variance 1."""
    weights: np.ndarray
    """As (factors, channels): a factor is this sum of the channels."""
    loadings: np.ndarray
    """As (factors, channels): its correlation with each channel's innovations."""
    innovations: np.ndarray
    """As (channels, rows)."""
    followers: np.ndarray
    """The channels that share their innovations with others, and so can stand in for a driver."""

    @property
    def shown_by(self) -> np.ndarray:
        """As (factors, channels)."""
        sizes = np.abs(self.loadings)
        return sizes >= _SHOWN * sizes.max(axis=1, keepdims=True, initial=0)

    def wide(self) -> "Factors":
        """Without those that only a few channels show."""
        kept = self.shown_by.sum(axis=1) > TWINS
        return replace(
            self, series=self.series[kept], weights=self.weights[kept], loadings=self.loadings[kept]
        )


def common_factors(prepared: Prepared, channels: np.ndarray) -> Factors:
    """Principal components, turned so that each is shown by as few of the ``channels`` as can be."""
    innovations, count = np.zeros(prepared.values.shape, np.float32), len(prepared.values)
    for channel in channels.tolist():
        innovations[channel] = prepared.innovations[channel] * prepared.measured(channel)
    rows = unit_rows(list(innovations))
    values, vectors = shared_directions(rows[channels])
    rotation, (loadings, weights) = _varimax(vectors * np.sqrt(values)), np.zeros((2, len(values), count))
    loadings[:, channels] = (vectors * np.sqrt(values) @ rotation).T
    weights[:, channels] = (vectors / np.sqrt(values) @ rotation).T
    signs = np.where(loadings.sum(axis=1, keepdims=True) < 0, -1, 1)
    loadings, weights = loadings * signs, weights * signs
    series = (weights * np.sqrt(rows.shape[1])).astype(np.float32) @ rows
    # Without the channel's own part in them, the factors of noise explain nothing of it.
    shared = ((loadings - weights) ** 2).sum(axis=0)
    followers = shared > max(SLIGHT, 2 * DECISIVE / rows.shape[1])
    return Factors(series, weights, loadings, innovations, followers)


def _varimax(loadings: np.ndarray) -> np.ndarray:
    """Kaiser's rotation of loadings that are (channels, factors)."""
    rotation = np.eye(loadings.shape[1])
    for _ in range(_ROTATIONS if len(rotation) > 1 else 0):
        turned = loadings @ rotation
        left, _, right = np.linalg.svd(loadings.T @ (turned * (turned**2 - (turned**2).mean(axis=0))))
        rotation = left @ right
    return rotation
