"""The node models of a stream at one moment."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from netid.analysis.online.raw.moments import Moments
from netid.analysis.online.raw.tracker import Tracker
from netid.network.weights import with_weights
from netid.nodes.fit import Fit, filters
from netid.nodes.model import NodeModel
from netid.nodes.units import Units
from netid.preparation.clock import Clock
from netid.preparation.transform import Transform


class Nodes(Mapping[Hashable, NodeModel]):
    """The models are put into their units when one is first asked for. Later rows do not change them."""

    def __init__(
        self,
        places: Mapping[Hashable, int],
        moments: Moments,
        tracker: Tracker,
        clock: Clock,
        step: Any,
        rows: int,
    ) -> None:
        self._places, self._moments, self._clock, self._step = places, moments, clock, step
        self._settled, self._odds = dict(tracker.settled), tracker.odds.copy()
        self._names, self._rows, self._alternatives = tuple(places), rows, tracker.alternatives
        self.shock_correlation = shock_correlation(moments, tracker.coef)
        self._models: dict[Hashable, NodeModel] = {}

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: Hashable) -> NodeModel:
        if not self._models:
            transforms = [_transform(self._moments, place) for place in self._places.values()]
            units = Units(self._names, transforms, transforms, self._clock, self._step)
            models = {
                each: replace(
                    units.model(self._fit(place), self._odds[:, place]), alternatives=self._others(place)
                )
                for each, place in self._places.items()
            }
            self._models = with_weights(models, self.shock_correlation, self._rows)
        return self._models[name]

    def _others(self, target: int) -> dict[Hashable, tuple[Hashable, ...]]:
        names, found = self._names, self._alternatives.get(target, {})
        return {names[source]: tuple(names[other] for other in others) for source, others in found.items()}

    def _fit(self, target: int) -> Fit:
        if target not in self._settled:
            zeros = np.zeros((1, self._moments.lags))
            return Fit(np.array([target]), zeros, zeros)
        settled, statistics = self._settled[target], self._moments.of(target)
        fit, posterior = filters(settled, statistics, self._names)
        return replace(
            fit,
            intercept=np.append(-posterior.coef, 1) @ statistics.means(settled.regression.terms),
            diagnostics=replace(fit.diagnostics, rows=round(self._moments.rows[target])),
        )


def _transform(moments: Moments, channel: int) -> Transform:
    return Transform(
        center=float(moments.centers[channel]),
        scale=float(moments.scales[channel]),
        memory=moments.memory(channel),
        set_aside=set_aside(moments, channel),
    )


def set_aside(moments: Moments, channel: int) -> str | None:
    """Why a channel takes no part for now, if it does not."""
    if not moments.enough[channel]:
        return "too few recent values"
    return None if moments.varies[channel] else "constant"


def shock_correlation(moments: Moments, coef: np.ndarray) -> np.ndarray:
    """The correlation matrix of the residuals of filters that are (targets, sources, lags)."""
    errors = np.hstack([-coef.reshape(len(coef), -1), np.eye(len(coef))])
    covariance = errors @ moments.correlation @ errors.T
    size = np.sqrt(np.maximum(covariance.diagonal(), 1e-30))
    covariance /= size * size[:, None]
    np.fill_diagonal(covariance, 1)
    return covariance
