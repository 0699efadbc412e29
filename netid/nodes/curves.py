"""The nonlinear parts of a fitted node: bends of one source, and products of two."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from netid.terms import curve
from netid.terms.product import Product, multiplied
from netid.terms.term import Term

_POINTS = 161  # of a bend's table: one for each twentieth of a deviation


@dataclass(frozen=True, eq=False)
class Nonlinear:
    """What a node adds to its filters' prediction at row t: ``self(*values)``.

    ``values`` are the prepared series of ``sources`` at row ``t - lag``, in their own units. The result has
    mean 0 over the fitted record. A source may be the target itself.
    """

    sources: tuple[Hashable, ...]
    lag: int
    coef: np.ndarray
    """For a bend, its values at equal steps between the ``bounds``. For a product, those of `multiplied`."""
    strength: float
    """Its variance over that of the node's noise."""
    scales: tuple[float, ...]
    """The standard deviations of the sources."""
    bounds: tuple[float, float] = (0.0, 0.0)
    """In deviations: the range that was seen. Beyond it a bend stays level."""
    offset: float = 0.0
    drifts: tuple[float | None, ...] = (None, None)
    """A number for a source that the node states by its level, though this part takes its change: the value
    is then the source's rise from the row before, less that number."""

    def from_past(self, past: Callable[[int, int], np.ndarray]) -> np.ndarray:
        """``past(k, lag)`` gives the prepared series of the k-th of its sources, ``lag`` rows earlier."""
        values = [
            past(k, self.lag) if drift is None else past(k, self.lag) - past(k, self.lag + 1) - drift
            for k, drift in enumerate(self.drifts[: len(self.sources)])
        ]
        return self(*values)

    def takes_change(self, source: Hashable) -> bool:
        return self.drifts[self.sources.index(source)] is not None

    def slope(self, source: Hashable, taps: np.ndarray) -> float:
        """What the source's filter adds for each unit of this part's value of it."""
        return float(taps[: self.lag].sum() if self.takes_change(source) else taps[self.lag - 1])

    def __call__(self, *values: np.ndarray) -> np.ndarray:
        standardised = [each / scale for each, scale in zip(values, self.scales, strict=True)]
        if len(standardised) == 2:
            return np.tensordot(self.coef, multiplied(*standardised), 1) - self.offset
        return np.interp(standardised[0], np.linspace(*self.bounds, len(self.coef)), self.coef)


def nonlinear_parts(
    terms: Sequence[Term], coef: Sequence[np.ndarray], values: np.ndarray, noise: float
) -> Iterator[Nonlinear]:
    """Of a fit to standardised ``values``; the sources are places among the channels."""
    for term, part in zip(terms, coef, strict=True):
        if isinstance(term, Product):
            effect = part @ multiplied(values[term.source], values[term.other])
            yield Nonlinear(
                term.sources, term.first, part, effect.var() / noise, (1.0, 1.0), offset=effect.mean()
            )
        elif isinstance(term, curve.Curve):
            series = values[term.source]
            low, high = np.clip([series.min(), series.max()], -curve.REACH, curve.REACH).tolist()
            grid = np.linspace(low, high, _POINTS)
            for lag, table in enumerate(part.reshape(-1, curve.LAGS).T @ curve.bends(series, grid), 1):
                if table.any():
                    strength = np.interp(series, grid, table).var() / noise
                    yield Nonlinear(term.sources, lag, table, strength, (1.0,), (low, high))


def form(
    part: Nonlinear, source: Hashable, slope: float, differenced: Collection[Hashable]
) -> tuple[int, str]:
    """The sign of a nonlinear link, and the words that follow "rises" or "falls".

    ``slope`` is the source's filter at the part's lag, which a bend leaves out.
    """
    names = {
        each: f"the change in {each}" if each in differenced or part.takes_change(each) else each
        for each in part.sources
    }
    if len(part.sources) == 2:
        (other,) = (each for each in part.sources if each != source)
        sign = 1 if part.coef @ multiplied(np.ones(1), np.ones(1)) > 0 else -1
        return sign, f"with {names[source]} when {names[other]} is high"
    grid = np.linspace(*part.bounds, len(part.coef))
    total = part.coef + slope * part.scales[0] * grid
    shapes = {
        "with the size of {}": np.abs(grid) * (1 + np.abs(grid)),
        "with {}, and levels off": np.tanh(2 * grid),
        "with {}, ever faster": grid * np.abs(grid),
        "with {} when that is high": np.maximum(grid, 0),
        "with {} when that is low": np.minimum(grid, 0),
        "once {} passes a high threshold": grid > 0.5,
        "once {} passes a low threshold": grid > -0.5,
        "when {} is near its usual value": np.cos(2 * grid),
    }
    covariance = np.cov([total, *shapes.values()], aweights=np.exp(-(grid**2) / 2))
    fits = covariance[0, 1:] / np.sqrt(covariance.diagonal()[1:] + 1e-300)
    best = int(np.abs(fits).argmax())
    return (1 if fits[best] > 0 else -1), list(shapes)[best].format(names[source])
