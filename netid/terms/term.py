"""What every kind of regressor has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar, NamedTuple

import numpy as np

from netid.preparation.prepared import Prepared
from netid.regression.kernels import Kernel


class Role(Enum):
    OWN = "own past"
    LINK = "link"
    NUISANCE = "nuisance"


@dataclass(frozen=True)
class Horizon:
    """How far back terms reach, and which kernel families the user asked for."""

    lags: int
    families: tuple[str, ...] | None = None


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


class Shape(NamedTuple):
    """One prior covariance of a term's coefficients."""

    kernel: Kernel
    factor: np.ndarray
    """As (columns, rank), with trace 1."""
    prior: float
    """Its starting weight. Those of a source's plain lags sum to 1."""


@dataclass(frozen=True)
class Term:
    """Some lags of a series that is made from one source."""

    source: int
    """A channel; for a nuisance, a number that its kind gives a meaning."""
    width: int
    """The number of lags."""
    first: int = 1
    """The shortest of them."""

    role: ClassVar[Role] = Role.LINK

    @classmethod
    def available(cls, signals: Signals) -> bool:
        """Whether any target can be offered this kind."""
        return True

    @classmethod
    def offer(cls, signals: Signals, horizon: Horizon, source: int, target: int) -> "Term | None":
        """The term of this kind by which a channel may act on a target, which may be the channel itself."""
        return None

    @classmethod
    def nuisances(cls, signals: Signals, horizon: Horizon) -> Sequence["Term"]:
        """The terms of this kind that belong to no channel."""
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
    def lags(self) -> range:
        return range(self.first, self.first + self.width)

    def series(self, signals: Signals) -> np.ndarray:
        """The series whose :attr:`lags` are the columns."""
        raise NotImplementedError

    def to_filter(self, length: int, undifferenced: bool) -> np.ndarray:
        """The map from the coefficients to a filter on the source, as (length, width).

        With ``undifferenced``, a differenced source is stated by its level. Only a kind that is part of the
        final fit needs this.
        """
        raise NotImplementedError

    def describe(self, name: str) -> str:
        """What the coefficients multiply, given the source's name."""
        raise NotImplementedError
