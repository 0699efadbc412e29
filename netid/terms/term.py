"""What every kind of regressor has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar, NamedTuple

import numpy as np

from netid.preparation.prepared import Prepared
from netid.preparation.standards import MIN_VALUES, ORDER
from netid.regression.kernels import Kernel

STARTING_LAGS = 10  # enough for most responses, and the data can ask for more
FIRST_LAGS = 3  # of the series that are derived from a source; those only act soon
COMMON_SHARE, RARE_SHARE = 0.05, 0.01  # of the prior, for a shape of such a series; the plain lags have 1


class Role(Enum):
    OWN = "own past"
    LINK = "link"
    JOINT = "joint link"
    """Of several sources at once."""
    NUISANCE = "nuisance"


@dataclass(frozen=True)
class Horizon:
    """How far back terms reach, and which kernel families the user asked for."""

    lags: int
    families: tuple[str, ...] | None = None
    instant: tuple[tuple[int, int], ...] = ()
    """The source and target of each link that reaches to lag 0."""


def longest_lag(runs: Sequence[slice]) -> int:
    """A tenth of the length of the run that a typical row lies in."""
    lengths = np.sort([run.stop - run.start for run in runs])
    return max(int(lengths[np.searchsorted(np.cumsum(lengths), lengths.sum() / 2)]) // MIN_VALUES, 1)


def starting_lags(runs: Sequence[slice]) -> int:
    """The horizon of a method that does not extend it."""
    return min(STARTING_LAGS, longest_lag(runs))


def first_lags(runs: Sequence[slice]) -> int:
    """The horizon of the first round. A short record starts with few lags, since each costs it power."""
    return min(starting_lags(runs), max(longest_lag(runs) // 2, ORDER))


@dataclass(frozen=True, eq=False)
class Signals:
    """The series that terms take their columns from."""

    prepared: Prepared
    levels: Mapping[int, np.ndarray]
    """Of the differenced channels that may act through their level."""
    innovations: np.ndarray | None = None
    """As (channels, rows): what each channel's own past and parents do not explain."""
    factors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    """As (factors, rows): stand-ins for unmeasured drivers."""
    predictions: Mapping[int, np.ndarray] = field(default_factory=dict)
    """For channels with parents, what their models predicted."""
    proposed: Mapping[int, Sequence["Term"]] = field(default_factory=dict)
    """For each target, the terms that its residuals have suggested."""


class Shape(NamedTuple):
    """One prior covariance of a term's coefficients."""

    kernel: Kernel
    factor: np.ndarray
    """As (columns, rank), with trace 1."""
    prior: float
    """Its starting weight. Those of a source's plain lags sum to 1."""


@dataclass(frozen=True)
class Term:
    """Some lags of series that are made from a source."""

    source: int
    """A channel; for a nuisance, a number that its kind gives a meaning."""
    width: int
    """The number of columns."""
    first: int = 1
    """The shortest lag."""

    role: ClassVar[Role] = Role.LINK
    proposed: ClassVar[bool] = False
    """Whether there are too many to offer all, so that only those in `Signals.proposed` are."""

    forced: ClassVar[bool] = False
    """Whether it was decided before the search, and so is always in the model."""

    @classmethod
    def available(cls, signals: Signals, horizon: Horizon) -> bool:
        """Whether any target can be offered this kind."""
        return not cls.proposed or any(
            type(term) is cls for each in signals.proposed.values() for term in each
        )

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> "Term | None":
        """The term of this kind by which a channel may act on a target, which may be the channel itself."""
        return None

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon, sources: Sequence[int]) -> Sequence["Term"]:
        """The terms of this kind that compete with these channels, of which the first is the target."""
        return ()

    @staticmethod
    def shapes(horizon: Horizon) -> Sequence[Shape]:
        """The priors that the search tries. Kinds that inherit them also share what is learnt of them."""
        raise NotImplementedError

    @classmethod
    def screen(
        cls, signals: Signals, horizon: Horizon, targets: np.ndarray, residuals: np.ndarray
    ) -> np.ndarray | float:
        """Rough, generous log Bayes factors as (targets, channels), from weighted residuals of variance 1."""
        return -np.inf

    @property
    def sources(self) -> tuple[int, ...]:
        return (self.source,)

    @property
    def lags(self) -> range:
        return range(self.first, self.first + self.width)

    def columns(self, signals: Signals) -> list[tuple[np.ndarray, range]]:
        """Each series, with its lags."""
        return [(self.series(signals), self.lags)]

    def series(self, signals: Signals) -> np.ndarray:
        """The one series of a kind that has no more."""
        raise NotImplementedError

    def to_filter(self, length: int, undifferenced: bool) -> np.ndarray:
        """The map from the coefficients to a filter on the source, as (length, width).

        With ``undifferenced``, a differenced source is stated by its level.
        """
        return np.eye(length, self.width, 1 - self.first)
