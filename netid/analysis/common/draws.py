"""Networks drawn from the posterior of the filters, which give responses their bands."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from netid.nodes.model import NodeModel

DRAWS = 400  # the ends of a 90 % band are then good to a tenth of a posterior deviation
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


def deviations(node: NodeModel) -> np.ndarray:
    """Draws of what the true filters differ by from ``node.coef``, as (DRAWS, sources, lags)."""
    if node.spread is None:
        return np.zeros((DRAWS, *node.coef.shape))
    return np.tensordot(normal_draws(str(node.name), len(node.spread)), node.spread, 1)


def band(draws: np.ndarray | Sequence[np.ndarray], level: float, axis: int = 0) -> np.ndarray:
    """The lower and the upper end of the central interval that holds this share of the draws."""
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=axis, method="inverted_cdf")
