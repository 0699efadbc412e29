"""What goes into a round of the search, and what comes out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from netid.preparation.prepared import Prepared
from netid.terms.curve import Curve
from netid.terms.dictionary import Dictionary
from netid.terms.lags import Lags
from netid.terms.product import Product
from netid.terms.term import Role, Signals, Term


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
    followers: np.ndarray | None = None
    """The channels that show them, and so could pass for them."""
    diffuse: np.ndarray | None = None
    """Regressors that stand for a little of every channel's past; they share one small lambda."""
    innovations: np.ndarray | None = None
    ceiling: float = np.inf
    """On its lambda, so that a few strong parents are not mistaken for a loud background."""

    def signals(self, prepared: Prepared) -> Signals:
        return Signals(prepared, prepared.levels, self.innovations, self.factors)


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """What all nodes share in one round."""

    dictionary: Dictionary
    prior: np.ndarray
    """The probabilities of a link's shapes and scales."""
    share: float
    """The prior probability of a link."""
    background: Background = field(default_factory=Background)
    exhaustive: bool = False
    """Whether to list many sources, as is cheap for a lone target or a short record."""
    reach: np.ndarray | None = None
    """Where shared shocks are taken out: for each channel, the share of targets that had it for a parent."""
    proposed: Mapping[int, Sequence[Term]] = field(default_factory=dict)
    predictions: Mapping[int, np.ndarray] = field(default_factory=dict)
    joint_odds: float = 0.0
    """The prior log-odds of a term of several sources."""

    def signals(self, prepared: Prepared) -> Signals:
        return replace(
            self.background.signals(prepared), proposed=self.proposed, predictions=self.predictions
        )

    @property
    def odds(self) -> float:
        """The prior log-odds of a link."""
        return float(np.log(self.share / (1 - self.share)))


@dataclass(frozen=True, eq=False)
class Selection:
    """The model that one round chose for one target, and the evidence for each source."""

    target: int
    terms: tuple[Term, ...]
    """Those in the model."""
    coef: tuple[np.ndarray, ...]
    """For each term."""
    listed: np.ndarray
    """The channels whose evidence is exact."""
    log_ratios: np.ndarray
    """Their log likelihood ratios given the other terms, as (listed, shapes, scales)."""
    competition: np.ndarray
    """For each listed channel; see `netid.regression.greedy.evidence.competition`."""
    screened: np.ndarray
    """For every channel, a rough log Bayes factor; NaN if the pair is no candidate or cannot be judged."""
    residuals: np.ndarray = field(default_factory=lambda: np.zeros(0))
    """0 in the rows that were not used."""
    used: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """The rows that were."""
    unevenness: float = np.inf
    """Of their precisions."""
    alternatives: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For a parent, the channels that could each take its place, the likeliest first."""
    discounted: dict[int, str] = field(default_factory=dict)
    """For a parent whose strong evidence was worth far less, the reason."""
    joint: dict[int, float] = field(default_factory=dict)
    """For a source of terms that several share, the log of 1 + the odds that any of them is real."""
    cost: float = 0.0
    """Minus the log marginal likelihood of the model, for each row, against that of no model."""
    complexity: float = 0.0
    """The nats that its parents, shapes and coefficients cost."""
    innovations: np.ndarray | None = None
    """The residuals together with what the background explains, if it is diffuse."""
    diffuse_lambda: float = 0.0
    diffuse_log_ratio: float = 0.0

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.used))

    @property
    def noise(self) -> float:
        """The standard deviation of the residuals."""
        return float(np.sqrt(self.residuals @ self.residuals / max(self.rows, 1)))

    @property
    def in_model(self) -> np.ndarray:
        """For each listed channel, whether it is."""
        members = {term.source for term in self.terms if term.role is Role.LINK}
        return np.array([source in members for source in self.listed.tolist()], bool)

    @property
    def parents(self) -> np.ndarray:
        """The channels in the model, the best supported first."""
        members = self.in_model
        return self.listed[members][np.argsort(-self.log_ratios[members].max(axis=(1, 2), initial=-np.inf))]

    @property
    def nonlinear(self) -> int:
        """How many curves and products have a part in the model."""
        pairs = zip(self.terms, self.coef, strict=True)
        return sum(isinstance(term, Curve | Product) and bool(coef.any()) for term, coef in pairs)

    @property
    def filters(self) -> list[tuple[Term, np.ndarray]]:
        """The terms that are lags of a prepared channel, with their coefficients."""
        return [
            (term, coef) for term, coef in zip(self.terms, self.coef, strict=True) if isinstance(term, Lags)
        ]
