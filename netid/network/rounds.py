"""The default method, round by round: search, background, horizon, pooling, edges and the final fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from netid.network.background import explains_worse, find_background, reweigh
from netid.network.knowledge import refuse_required
from netid.network.parallel.workers import Workers
from netid.network.pooling import choose_edges, log_odds
from netid.network.settings import Settings
from netid.network.shocks import common_shocks
from netid.network.study import Study
from netid.nodes import horizon
from netid.nodes.fit import Fit, fit_parents, fit_rival
from netid.nodes.task import Background, Selection, Task
from netid.terms.level import Level
from netid.terms.term import Horizon, Role


@dataclass(frozen=True)
class Outcome:
    fits: list[Fit]
    lags: int
    judged: np.ndarray
    """As [source, target], like ``odds``."""
    odds: np.ndarray | None = None
    undifferenced: frozenset[int] = frozenset()
    """Differenced channels whose links run through their levels."""
    driven: int = 0
    """How many channels follow an unmeasured driver."""


def run_default(
    task: Task, settings: Settings, targets: np.ndarray, workers: Workers, alone: bool
) -> Outcome:
    """``alone`` means that there are no other nodes to learn from."""
    lags = settings.lags or horizon.starting_lags(task.prepared.runs)
    study = Study(task, Horizon(lags, settings.families), targets, workers, alone)
    study.search("Searching")
    if not (alone or task.raw):
        allow_for_background(study)
    extended = settings.lags is None and extend_horizon(study)
    if not (alone and extended):
        study.learn()
        study.search("Searching again")
    study.learn()
    return conclude(study, settings.fdr)


def allow_for_background(study: Study) -> None:
    stage, plain, shocks = (
        "Allowing for unmeasured drivers",
        study.selections,
        common_shocks(study.selections),
    )
    if shocks[0] is None:
        return
    background = find_background(study.task.prepared, plain)
    if background.diffuse is None:
        study.restart(background)
    else:
        study.search(stage)  # once more without it, to compare the two on the same rows and precisions
        without, study.selections = study.selections, plain
        study.restart(background)
        study.search(stage)
        if explains_worse(study.selections, without):
            study.selections = without
            study.restart(Background())
        else:
            shocks = common_shocks(study.selections)
            study.learn()
    study.shocks = shocks
    study.search(stage)
    study.shocks = common_shocks(study.selections)


def extend_horizon(study: Study) -> bool:
    """Search with more lags for as long as the data asks for them. Say whether it did."""
    prepared, earlier = study.task.prepared, None
    delay = horizon.longest_delay(prepared, study.task.allowed, study.horizon.lags, study.selections)
    while (
        lags := horizon.extend(study.horizon.lags, delay, prepared, study.selections, earlier)
    ) > study.horizon.lags:
        study.learn()
        study.horizon, earlier, share = replace(study.horizon, lags=lags), study.selections, study.hyper.share
        study.restart(study.hyper.background)
        study.hyper = replace(study.hyper, share=share)
        study.search(f"Searching {lags} lags")
    return earlier is not None


def conclude(study: Study, fdr: float) -> Outcome:
    """Choose the edges, and fit each node on exactly its parents."""
    task, targets, selections, hyper = study.task, study.targets, study.selections, study.hyper
    odds = np.full(task.allowed.shape, np.nan)
    for selection in selections:
        odds[:, selection.target] = log_odds(selection, hyper)
    if hyper.background.diffuse is not None:
        odds[np.ix_(targets, targets)] = reweigh(odds[np.ix_(targets, targets)], selections)
    required = task.required & np.isin(np.arange(len(odds)), targets)
    refuse_required(
        task.prepared.names, required & np.isnan(odds), "they overlap too little, or one was set aside"
    )
    edges = choose_edges(np.where(required, np.nan, odds), fdr) | required
    undifferenced = _linked_by_level(task, selections, edges)
    parents = [np.flatnonzero(edges[:, target]) for target in targets]
    parents = [found[np.argsort(-odds[found, to])] for found, to in zip(parents, targets, strict=True)]
    fits = study.run("Fitting the filters", fit_parents, (study.horizon, undifferenced), selections, parents)
    driven = sum(
        each.diffuse_log_ratio > 0 or any(term.role is Role.NUISANCE for term in each.terms)
        for each in selections
    )
    return Outcome(
        fits, study.horizon.lags, ~np.isnan(odds) | ~task.allowed, odds, undifferenced, int(driven)
    )


def run_rival(task: Task, settings: Settings, targets: np.ndarray, workers: Workers) -> Outcome:
    """A method that fits each node by itself and gives no probabilities."""
    lags = settings.lags or horizon.starting_lags(task.prepared.runs)
    options = {name: getattr(settings, name) for name in ("method", "kernel", "gamma", "order", "start")}
    fits = workers.run(
        "Fitting", fit_rival, (task,), [(lags, options, target) for target in targets[:, None]]
    )
    judged = np.ones(task.allowed.shape, bool)
    judged[:, [fit.sources[0] for fit in fits if not fit.diagnostics.rows]] = False
    return Outcome(fits, lags, judged)


def _linked_by_level(task: Task, selections: Sequence[Selection], edges: np.ndarray) -> frozenset[int]:
    ends = set()
    for selection in selections:
        for term, coef in zip(selection.terms, selection.coef, strict=True):
            if isinstance(term, Level) and coef.any() and edges[term.source, selection.target]:
                ends |= {term.source, selection.target}
    return frozenset(ends & task.prepared.levels.keys())
