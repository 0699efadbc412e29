"""The node models of a stream at one moment."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from netid.analysis.online.moments import Moments
from netid.analysis.online.tracker import Tracker
from netid.network.weights import with_weights
from netid.nodes.fit import diagnose
from netid.nodes.model import Diagnostics, NodeModel
from netid.preparation.clock import Clock
from netid.preparation.transform import Transform
from netid.regression.greedy.refine import estimate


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
        self._names, self._rows = tuple(places), rows
        self.shock_correlation = shock_correlation(moments, tracker.coef)
        self._transforms: dict[int, Transform] = {}
        self._models: dict[Hashable, NodeModel] = {}

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: Hashable) -> NodeModel:
        if not self._models:
            models = {each: self._model(place) for each, place in self._places.items()}
            self._models = with_weights(models, self.shock_correlation, self._rows)
        return self._models[name]

    def _transform(self, channel: int) -> Transform:
        if channel not in self._transforms:
            moments = self._moments
            self._transforms[channel] = Transform(
                center=float(moments.centers[channel]),
                scale=float(moments.scales[channel]),
                memory=moments.memory(channel),
                set_aside=set_aside(moments, channel),
            )
        return self._transforms[channel]

    def _model(self, target: int) -> NodeModel:
        moments, sources = self._moments, np.array([target])
        coef = std = np.zeros((1, moments.lags))
        intercept, noise, diagnostics, details = 0.0, 0.0, Diagnostics(), {}
        if target in self._settled:
            sources, refined = self._settled[target]
            gram, rows = moments.gram(sources), moments.rows[target]
            coef, covariance, _ = estimate(gram, rows - 1, refined.factors, refined.owners)
            std, error = np.sqrt(np.abs(covariance.diagonal(0, 1, 2))), np.append(-coef, 1)
            intercept, noise = error @ moments.means(sources), max(error @ gram @ error / rows, 0)
            diagnostics = diagnose(gram, coef, round(rows), noise * rows)
            details["atoms"] = refined.described([str(self._names[source]) for source in sources])
        scale = moments.scales[target]
        units = scale / moments.scales[sources, None]
        return NodeModel(
            name=self._names[target],
            channels=self._names,
            sources=tuple(self._names[source] for source in sources.tolist()),
            coef=coef * units,
            std=std * units,
            intercept=float(intercept * scale),
            noise_variance=float(noise * scale**2),
            weights=np.full(len(sources), np.nan),
            evidence=self._odds[sources, target],
            transforms=tuple(map(self._transform, sources.tolist())),
            clock=self._clock,
            step=self._step,
            diagnostics=diagnostics,
            details=details,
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
