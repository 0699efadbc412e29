"""The ties of a fitted network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netid.network.ties.candidates import Candidates, find_candidates
from netid.network.ties.equations import Equations, Evidence, unexplained
from netid.network.ties.noise import NoisePrior
from netid.network.ties.order import Order
from netid.network.unmeasured.components import unit_rows
from netid.nodes.fit import Fit
from netid.preparation.prepared import Prepared
from netid.preparation.standards import CLEAR, DECISIVE, MIN_VALUES, MOST_ROWS, ORDER

_MOST_ROWS = MOST_ROWS // 2  # spread evenly; more would make a direction hang on slight misfits
_FEWEST_ROWS = 2 * MIN_VALUES  # of a channel that is to have ties
_ALIKE = 1e-5  # memories that differ by less are equal but for rounding
_SHOWN = 2.0  # nats by which a direction must beat the other, and a shared cause
_SLIGHT = DECISIVE  # nats of misfit, which a few ties too weak to be found can leave
_LEAST_LEFT = 1e-6  # of a shock's variance, beside its twin
_CROWD = 9  # candidates; if both ends have more, they share a driver, and have too many orders to search


class Tie(NamedTuple):
    """A link within one sample, between two channels given by their places."""

    source: int
    target: int
    directed: bool
    sign: int
    weight: float
    """-ln(1 - r**2) for the partial correlation r of the two shocks: Geweke's instantaneous measure."""
    odds: float
    """The log-odds that there is a tie."""


def find_ties(prepared: Prepared, fits: Sequence[Fit], allowed: np.ndarray, fdr: float) -> list[Tie]:
    """The ties that pass ``fdr``, the strongest first. ``allowed`` is [source, target]."""
    fits = sorted(  # from here on, nothing knows the order of the columns
        (fit for fit in fits if fit.diagnostics.rows >= _FEWEST_ROWS),
        key=lambda fit: (
            prepared.transforms[fit.sources[0]].memory // _ALIKE,
            str(prepared.names[fit.sources[0]]),
        ),
    )
    if len(fits) < 2:
        return []
    channels = [int(fit.sources[0]) for fit in fits]
    shocks, allowed = unit_rows([fit.residuals for fit in fits]), allowed[np.ix_(channels, channels)]
    candidates = find_candidates(shocks, shocks @ shocks.T, allowed)
    if not candidates.passing(np.ones(len(candidates.pairs), bool), fdr).any():
        return []
    odds, misfit = candidates.factors + candidates.odds, _misfit(shocks, candidates.pairs)
    searched = misfit / candidates.inflation < np.maximum(_SLIGHT, candidates.factors / 2)
    searched &= np.bincount(candidates.pairs.ravel())[candidates.pairs].min(axis=1) <= _CROWD
    strongest = np.argsort(-np.abs(candidates.partial), kind="stable")
    order = Order(
        _equations(
            _evidence(prepared, fits, candidates), candidates.pairs[strongest[searched[strongest]]], allowed
        )
    )
    margins, ties = order.settle(), {}
    for k in strongest.tolist():
        source, target = candidates.pairs[k].tolist()
        if searched[k] and (target, source) in margins:
            source, target = target, source
        elif searched[k] and (source, target) not in margins:  # they only share an effect
            continue
        margin = np.inf if not allowed[target, source] else margins.get((source, target), 0)
        margin *= max(np.mean(shocks[source] * shocks[target] != 0), _LEAST_LEFT)  # the rows that both have
        directed = searched[k] and source in order.causes(target)
        directed = directed and (margin - misfit[k]) / candidates.inflation[k] > _SHOWN
        partial = float(candidates.partial[k])
        weight = float(-np.log(max(1 - partial**2, _LEAST_LEFT)))
        ties[k] = Tie(
            channels[source], channels[target], bool(directed), int(np.sign(partial)), weight, float(odds[k])
        )
    kept = candidates.passing(np.isin(np.arange(len(odds)), list(ties)), fdr)
    return [tie for k, tie in ties.items() if kept[k]]


def _evidence(prepared: Prepared, fits: Sequence[Fit], candidates: Candidates) -> Evidence:
    places = {int(fit.sources[0]): place for place, fit in enumerate(fits)}
    lags = min(ORDER, max(fit.coef.shape[1] for fit in fits))
    used = np.any([fit.residuals != 0 for fit in fits], axis=0)
    for run in prepared.runs:
        used[run][:lags] = False
    rows = np.flatnonzero(used)[:: used.sum() // _MOST_ROWS + 1]
    return Evidence(
        values=[prepared.values[channel] for channel in places],
        shocks=np.array([fit.residuals[rows] for fit in fits]),
        rows=rows,
        lags=lags,
        parents={
            place: [places[each] for each in fit.sources[1:].tolist() if each in places]
            for place, fit in enumerate(fits)
        },
        link_price=float(np.log(len(fits))),
        tie_price=candidates.price,
        noise=NoisePrior.of([fits[each].residuals[rows] for each in np.unique(candidates.pairs)]),
    )


def _equations(evidence: Evidence, pairs: np.ndarray, allowed: np.ndarray) -> dict[int, Equations]:
    return {
        channel: Equations(
            evidence, channel, each, sum(1 << k for k, other in enumerate(each) if allowed[other, channel])
        )
        for channel, each in _partners(pairs).items()
    }


def _misfit(shocks: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the nats beyond chance by which an end still goes with the channels it is not tied to.

    A wide unmeasured driver leaves many. No account of the pair is then right, and none shows a direction.
    """
    misfit, partners = np.zeros(len(shocks)), _partners(pairs)
    noises = unit_rows([unexplained(shocks[[*each, channel]]) for channel, each in partners.items()])
    for (channel, each), noise, correlation in zip(partners.items(), noises, noises @ shocks.T, strict=True):
        others = np.delete(correlation, [*each, channel])
        chance = len(others) + CLEAR * np.sqrt(2 * len(others))
        misfit[channel] = max(np.count_nonzero(noise) * float(others @ others) - chance, 0) / 2
    return misfit[pairs].max(axis=1)


def _partners(pairs: np.ndarray) -> dict[int, list[int]]:
    partners: dict[int, list[int]] = {}
    for first, second in pairs.tolist():
        partners.setdefault(first, []).append(second)
        partners.setdefault(second, []).append(first)
    return dict(sorted(partners.items()))
