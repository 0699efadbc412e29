"""Networks drawn from the posterior of the filters, which give responses their bands."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from netid.network.result import Network
from netid.nodes.model import NodeModel

DRAWS = 400  # the ends of a 90 % band are then good to a tenth of a posterior deviation
# The energy of what the search overlooks in a filter, in noise variances, and its decay with the lag.
_FAINT, _FADING = 1.0, 0.6  # one more coefficient fits about so much by chance
NO_POSTERIOR = (
    "There are no bands: they need the joint posterior of the filters, which only the default method gives, "
    "and which a model file of version 1 lacks. Fit the record again."
)

NO_INSTANT_BAND = "There are no bands, since the posterior of links within a sample is not drawn from."


def have_posterior(nodes: Iterable[NodeModel]) -> bool:
    """Whether all of these that have a predictor have a posterior too."""
    return all(node.spread is not None for node in nodes if node.diagnostics.rows)


def normal_draws(key: object, count: int) -> np.ndarray:
    """Standard normal numbers (DRAWS, count) that depend on ``key`` alone, so not on the channels' order."""
    return np.random.default_rng(crc32(ascii(key).encode())).standard_normal((DRAWS, count))


def deviations(network: Network, node: NodeModel) -> np.ndarray:
    """Draws of what the true filters differ by from ``node.coef``, as (DRAWS, sources, lags)."""
    if node.spread is None:
        return np.zeros((DRAWS, *node.coef.shape))
    fitted = np.tensordot(normal_draws(str(node.name), len(node.spread)), node.spread, 1)
    return fitted + np.stack([_unseen(node, network[name]) for name in node.sources], axis=1)


def _unseen(node: NodeModel, source: NodeModel) -> np.ndarray:
    """Draws (DRAWS, lags) of a part of one filter that is too faint for the search to have found it.

    The posterior is that of the shapes which the search chose, so it is sure that all other taps are 0. The
    faint part acts on the source's news: on a slow series, independent taps would add up to a clear effect.
    """
    memory = source.transforms[0].memory
    news = max(source.transforms[0].scale * np.sqrt(1 - memory**2), np.sqrt(source.noise_variance))
    if not (node.diagnostics.rows and news):
        return np.zeros((DRAWS, node.lags))
    shares = (1 - _FADING) * _FADING ** np.arange(node.lags - 1)
    size = np.sqrt(_FAINT * shares * node.noise_variance / node.diagnostics.rows) / news
    whitening = np.eye(len(size), node.lags) - memory * np.eye(len(size), node.lags, 1)
    return size * normal_draws((str(node.name), str(source.name)), len(size)) @ whitening


def band(draws: np.ndarray | Sequence[np.ndarray], level: float, axis: int = 0) -> np.ndarray:
    """The lower and the upper end of the central interval that holds this share of the draws."""
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=axis, method="inverted_cdf")
