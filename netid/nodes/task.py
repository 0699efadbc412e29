"""What goes into a round of the search, and what comes out of it."""

from dataclasses import dataclass, field

import numpy as np

from netid.preparation.prepare import Prepared
from netid.regression.greedy.dictionary import Dictionary


@dataclass(frozen=True, eq=False)
class Task:
    """What all nodes share."""

    prepared: Prepared
    raw: bool
    allowed: np.ndarray
    """The candidate pairs, as [source, target]."""
    required: np.ndarray


@dataclass(frozen=True, eq=False)
class Background:
    """What stands in for unmeasured drivers while edges are chosen. Each array is (series, rows)."""

    factors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """Sources that compete with the channels, and are numbered after them."""
    diffuse: np.ndarray | None = None
    """Regressors that stand for a little of every channel's past; they share one small lambda."""
    news: np.ndarray | None = None
    """For each channel, what its own past and its parents do not explain. A link may carry just that."""
    ceiling: float = np.inf
    """On that lambda, so that a few strong parents are not mistaken for a loud background."""


@dataclass(frozen=True, eq=False)
class Round:
    """What all nodes share in one round."""

    dictionary: Dictionary
    prior: np.ndarray
    """The weights of a link's shapes and scales."""
    share: float
    """The prior probability of a link."""
    background: Background = field(default_factory=Background)
    thorough: bool = False
    """Whether to list many sources: screening is least to be trusted where they are much alike."""


@dataclass(frozen=True, eq=False)
class Finding:
    """What one round found for one target."""

    target: int
    members: np.ndarray
    """The target, then the sources in its model."""
    coef: np.ndarray
    residuals: np.ndarray
    """0 in the rows that were not used."""
    listed: np.ndarray
    """The channels whose evidence is exact."""
    tables: np.ndarray
    """Their drops, as (listed, shapes, scales)."""
    rivalry: np.ndarray
    rough: np.ndarray
    """For every channel, a rough log Bayes factor; NaN if the pair is no candidate or cannot be judged."""
    cost: float = 0.0
    """Minus the log marginal likelihood of the model, for each row, against that of no model."""
    news: np.ndarray | None = None
    """The residuals together with what the background explains, if it is diffuse."""
    diffuse_lambda: float = 0.0
    diffuse_drop: float = 0.0

    @property
    def noise(self) -> float:
        """The standard deviation of the residuals."""
        return float(np.sqrt(self.residuals @ self.residuals / max(int(np.count_nonzero(self.residuals)), 1)))

    @property
    def parents(self) -> np.ndarray:
        """The channels in the model, the best supported first."""
        order = np.argsort(-self.tables.max(axis=(1, 2), initial=-np.inf))
        return self.listed[order][np.isin(self.listed[order], self.members)]
