"""All kinds of term, the shapes that they bring to one search, and the groups in which they enter it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from netid.regression.greedy.dictionary import SCALE_PRIOR, Shapes, pack
from netid.regression.greedy.likelihood import ABSENT
from netid.regression.kernels import Kernel
from netid.terms.curve import Curve
from netid.terms.delayed import Delayed
from netid.terms.factor import Factor
from netid.terms.innovations import Innovations
from netid.terms.lags import Lags
from netid.terms.level import Level
from netid.terms.memory import Memory
from netid.terms.own import OwnPast
from netid.terms.prediction import Prediction
from netid.terms.present import Present
from netid.terms.product import Product
from netid.terms.removed import Removed
from netid.terms.season import Season
from netid.terms.term import Horizon, Role, Shape, Signals, Term

KINDS: tuple[type[Term], ...] = (
    OwnPast,
    Lags,
    Innovations,
    Level,
    Prediction,
    Delayed,
    Curve,
    Product,
    Factor,
    Removed,
    Memory,
    Season,
    Present,
)


@dataclass(frozen=True, eq=False)
class Group:
    """The terms of one source. They enter a model and leave it together."""

    terms: tuple[Term, ...]
    source: int
    role: Role
    width: int
    offsets: np.ndarray
    """For each shape of the dictionary, where its columns start in the group; -1 if it has none here."""


@dataclass(frozen=True, eq=False)
class Dictionary:
    """The kinds of term in one search."""

    horizon: Horizon
    kinds: tuple[type[Term], ...] = (OwnPast, Lags)
    _layouts: dict[tuple, tuple[int, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, signals: Signals, horizon: Horizon, nuisances: bool = True) -> "Dictionary":
        """With every kind that these signals allow."""
        kinds = [kind for kind in KINDS if nuisances or kind.role is not Role.NUISANCE or kind.forced]
        available: tuple = tuple(kind for kind in kinds if kind.available(signals, horizon))
        return _shared(horizon, available)

    @cached_property
    def _shapes(self) -> list[tuple[object, Shape]]:
        makers = dict.fromkeys(kind.shapes for kind in self.kinds)
        return [(maker, shape) for maker in makers for shape in maker(self.horizon)]

    @cached_property
    def _owned(self) -> dict[object, np.ndarray]:
        makers = [maker for maker, _ in self._shapes]
        return {maker: np.array([each is maker for each in makers]) for maker in makers}

    @cached_property
    def _always_offered(self) -> list[type[Term]]:
        return [kind for kind in self.kinds if not kind.proposed and kind.role is not Role.NUISANCE]

    def restated(self, log_ratios: np.ndarray, other: "Dictionary") -> np.ndarray:
        """Tables over the shapes of a dictionary with other kinds, as tables over these shapes."""
        tables = np.full((len(log_ratios), *self.starting_prior.shape), ABSENT, log_ratios.dtype)
        for maker in self._owned.keys() & other._owned.keys():
            tables[:, self._owned[maker]] = log_ratios[:, other._owned[maker]]
        return tables

    @cached_property
    def packed(self) -> Shapes:
        return pack([shape.factor for _, shape in self._shapes])

    @cached_property
    def kernels(self) -> list[tuple[Kernel, int]]:
        """The kernel of each shape, and the number of columns that it covers."""
        return [(shape.kernel, len(shape.factor)) for _, shape in self._shapes]

    @cached_property
    def starting_prior(self) -> np.ndarray:
        """Prior probabilities, as (shapes, scales)."""
        weights = np.array([shape.prior for _, shape in self._shapes])
        return np.outer(weights / weights.sum(), SCALE_PRIOR)

    @cached_property
    def unpooled_prior(self) -> np.ndarray:
        """The starting prior, but with a total of 1 for each kind that is alone in its groups."""
        prior = self.starting_prior.copy()
        for kind in self.kinds:
            if kind.role is Role.JOINT:
                prior[self._owned[kind.shapes]] /= prior[self._owned[kind.shapes]].sum()
        return prior

    @cached_property
    def width(self) -> int:
        """Of the widest group of a link, without proposed terms."""
        linking = {kind.shapes for kind in self.kinds if kind.role is Role.LINK and not kind.proposed}
        return sum({maker: len(shape.factor) for maker, shape in self._shapes if maker in linking}.values())

    def of_kind(self, kind: type[Term]) -> np.ndarray:
        """Which shapes belong to a kind of term, as a column."""
        return self._owned.get(kind.shapes, np.zeros(len(self.kernels), bool))[:, None]

    def offer(self, signals: Signals, source: int, target: int) -> Group:
        """All terms by which a channel may act on a target."""
        offers = (kind.offer(signals, self.horizon, source, target) for kind in self._always_offered)
        proposed = [term for term in signals.proposed.get(target, ()) if term.sources == (source,)]
        return self.group([term for term in offers if term] + proposed)

    def joint(self, signals: Signals, target: int) -> list[Group]:
        """The terms of several sources that were proposed for a target."""
        return [self.group([term]) for term in signals.proposed.get(target, ()) if term.role is Role.JOINT]

    def nuisances(self, signals: Signals, sources: Sequence[int]) -> list[Group]:
        return [
            self.group([term])
            for kind in self.kinds
            for term in kind.nuisances(signals, self.horizon, sources)
        ]

    def group(self, terms: Sequence[Term]) -> Group:
        """The first term gives the group its role."""
        key = tuple([(term.shapes, term.width) for term in terms])
        if (layout := self._layouts.get(key)) is None:
            offsets, width = np.full(len(self.kernels), -1), 0
            for maker, columns in key:
                offsets[self._owned[maker]], width = width, width + columns
            layout = self._layouts[key] = width, offsets
        return Group(tuple(terms), terms[0].source, terms[0].role, *layout)

    def screen(self, signals: Signals, targets: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """The best screening score of any kind, as (targets, channels)."""
        scores = np.full((len(targets), len(signals.prepared.values)), -np.inf)
        for kind in self.kinds:
            np.maximum(scores, kind.screen(signals, self.horizon, targets, residuals), out=scores)
        return scores


@lru_cache
def _shared(horizon: Horizon, kinds: tuple) -> Dictionary:
    """One dictionary for all searches that are alike, so that its shapes are worked out once."""
    return Dictionary(horizon, kinds)
