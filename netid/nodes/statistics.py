"""All that a search needs of the data: Gram matrices of terms and a response."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from netid.regression.lags import Design
from netid.terms.term import Signals, Term


class Statistics(Protocol):
    """Of a record, or of a stream."""

    @property
    def rows(self) -> float:
        """The degrees of freedom of the response."""

    def gram(self, terms: Sequence[Term]) -> np.ndarray:
        """Of the terms' columns and then the response, about their means."""


@dataclass(frozen=True, eq=False)
class RecordStatistics:
    signals: Signals
    response: np.ndarray
    precision: np.ndarray
    """Of each row; 0 for one that is not used."""
    rows: float
    resolution: float = 0.0
    """See `Design.gram`; 0 asks for full precision."""
    _columns: dict[Term, list[tuple[np.ndarray, range]]] = field(default_factory=dict, init=False)
    _grams: dict[tuple[Term, ...], np.ndarray] = field(default_factory=dict, init=False)

    def gram(self, terms: Sequence[Term], extra: np.ndarray | None = None) -> np.ndarray:
        """The ``extra`` series come last."""
        if extra is not None:
            return self.design(terms).gram(self.response, self.precision, extra, self.resolution)
        if (key := tuple(terms)) not in self._grams:
            self._grams[key] = self.design(terms).gram(self.response, self.precision, None, self.resolution)
        return self._grams[key]

    def design(self, terms: Sequence[Term]) -> Design:
        for term in terms:
            if term not in self._columns:
                self._columns[term] = term.columns(self.signals)
        series, lags = zip(*(each for term in terms for each in self._columns[term]), strict=True)
        return Design(series, lags)

    def centred(self, errors: np.ndarray) -> np.ndarray:
        """About their weighted mean, and 0 in the rows that are not used."""
        return (errors - self.precision @ errors / self.precision.sum()) * (self.precision > 0)
