"""From a finished study to the edges, and to the pairs that may be links but are no edges."""

from dataclasses import dataclass

import numpy as np

from netid.network.decision.hubs import with_hubs
from netid.network.decision.shortcuts import without_shortcuts
from netid.network.knowledge import refuse_required
from netid.network.pooling import choose_edges, log_odds, passing_among_few
from netid.network.study import Study
from netid.network.unmeasured.background import reweigh, stand_in_penalty
from netid.network.unmeasured.twins import twin_readings
from netid.preparation.standards import LIKELY

JUST_MISSES = "it just misses"
TWINS = "both read one quantity"
SHORTCUT = "it may only pass through a third channel within one sample"
STAND_IN = "it may only reflect an unmeasured driver"

_NEAR = -1.0  # the log-odds from which a pair just misses: a probability above a quarter

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Choice:
    """Matrices are [source, target]."""

    odds: np.ndarray
    edges: np.ndarray
    alternatives: dict[Pair, tuple[int, ...]]
    """For an edge, the sources that could each be its start instead."""
    possible: dict[Pair, str]
    """Pairs that may be links, with the reason why they are no edges."""


def choose(study: Study, fdr: float) -> Choice:
    task, targets, selections, hyper = study.task, study.targets, study.selections, study.hyper
    odds = np.full(task.allowed.shape, np.nan)
    for selection in selections:
        odds[:, selection.target] = log_odds(selection, hyper)
    rows = max(float(np.median([each.rows for each in selections])), 1)
    convincing, (twins, shortcuts) = odds > LIKELY, np.zeros((2, *odds.shape), bool)
    if hyper.background.followers is None and not task.raw:  # under a driver, a hub may be a stand-in
        odds = with_hubs(odds, hyper.odds)
    if hyper.background.followers is not None:
        odds -= stand_in_penalty(odds, hyper.background.followers, selections)
    if hyper.background.diffuse is not None:
        odds[np.ix_(targets, targets)] = reweigh(odds[np.ix_(targets, targets)], selections)
    if not task.raw:
        residuals = {each.target: each.residuals for each in selections}
        if not study.alone:
            direct = without_shortcuts(odds, residuals, rows)
            odds, shortcuts = direct, (odds > LIKELY) & (direct < odds)
        twins = twin_readings(task.prepared, odds > 0, residuals)
        odds[twins] = min(hyper.odds, _NEAR)
    required = task.required & np.isin(np.arange(len(odds)), targets)
    reason = "they overlap too little, or one was set aside"
    refuse_required(task.prepared.names, required & np.isnan(odds), reason)
    free = np.where(required, np.nan, odds)
    edges = choose_edges(free, fdr) | passing_among_few(free, hyper.odds, rows, fdr) | required

    alternatives = {
        (source, each.target): others
        for each in selections
        for source, others in each.alternatives.items()
        if edges[source, each.target] and not required[source, each.target]
    }
    possible = _marked(odds > _NEAR, JUST_MISSES) | _marked(convincing, STAND_IN) | _marked(twins, TWINS)
    possible |= _marked(shortcuts, SHORTCUT) | study.discounted
    stated = {(other, target) for (_, target), others in alternatives.items() for other in others}
    return Choice(
        odds,
        edges,
        alternatives,
        {pair: why for pair, why in possible.items() if not (edges[pair] or pair in stated)},
    )


def _marked(pairs: np.ndarray, reason: str) -> dict[Pair, str]:
    return {(int(source), int(target)): reason for source, target in np.argwhere(pairs)}
