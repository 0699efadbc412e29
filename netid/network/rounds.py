"""The default method, round by round: proposals, delays, background, horizon, pooling and the final fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from netid.network.decision.edges import Pair, choose
from netid.network.horizon import extend_horizon, find_delays
from netid.network.offers import allow_for_sensor_noise, find_nonlinear
from netid.network.parallel.workers import Workers
from netid.network.proposals import decide_proposals
from netid.network.settings import Settings
from netid.network.study import Study
from netid.network.unmeasured.background import crowded, diffuse_background, explains_worse, factor_background
from netid.network.unmeasured.drivers import Showing, driver_weights, find_drivers
from netid.network.unmeasured.factors import Factors, common_factors
from netid.network.unmeasured.shocks import common_shocks
from netid.nodes.fit import Fit, fit_parents, fit_rival
from netid.nodes.task import Task
from netid.preparation.prepare import Proposal
from netid.preparation.prepared import Prepared
from netid.terms.level import Level
from netid.terms.term import Horizon, first_lags, starting_lags


@dataclass(frozen=True)
class Outcome:
    prepared: Prepared
    """With the proposals that were accepted."""
    fits: list[Fit]
    lags: int
    judged: np.ndarray
    """As [source, target], like ``odds``."""
    odds: np.ndarray | None = None
    undifferenced: frozenset[int] = frozenset()
    """Differenced channels whose links run through their levels."""
    alternatives: Mapping[Pair, tuple[int, ...]] = field(default_factory=dict)
    possible: Mapping[Pair, str] = field(default_factory=dict)
    drivers: Sequence[Sequence[Showing]] = ()
    background: bool = False
    """Whether shared shocks were allowed for, even if no driver is clear enough to state."""


def open_study(
    task: Task,
    settings: Settings,
    targets: np.ndarray,
    workers: Workers,
    alone: bool,
    proposal: Proposal | None,
) -> Study:
    """The first round, on the data with the proposals that it accepts."""
    lags = settings.lags or (first_lags if settings.pooled else starting_lags)(task.prepared.runs)
    study = Study(
        task, Horizon(lags, settings.families if settings.pooled else None), targets, workers, alone
    )
    if settings.pooled or (proposal and proposal.changed):
        study.search("Searching")
    return decide_proposals(study, proposal, settings.lags is None) if proposal else study


def complete_study(study: Study, settings: Settings) -> None:
    """All further rounds, after which the study holds the final prior and evidence."""
    if settings.lags is None:
        find_delays(study, range(len(study.targets)))
    if not settings.linear:
        find_nonlinear(study)
    if not (study.alone or study.task.raw):
        allow_for_background(study)
    study.learn()
    extended = settings.lags is None and extend_horizon(study)
    places = [] if study.alone or study.task.raw else allow_for_sensor_noise(study)
    if places:  # twice, since the weight of predictions must be learnt before they can displace a source
        study.search("Allowing for noisy sensors", places)
        study.learn()
    stage, everyone = "Searching again", range(len(study.targets))
    if extended:
        study.search(stage, sorted(set(everyone) - study.settled() | set(places)))
    elif study.factors is None and not study.task.raw:  # a raw fit equals that of a stream
        offered = {place for place in everyone if study.targets[place] in study.proposed}
        study.search(stage, settled=study.settled() - offered)
    else:
        study.search(stage)
    study.learn()


def allow_for_background(study: Study) -> None:
    """Search again beside the common factors, if the residuals share shocks."""
    stage, plain, prepared = "Allowing for unmeasured drivers", study.selections, study.task.prepared
    if (shocks := common_shocks(plain))[0] is None:
        return
    factors = common_factors(prepared, study.targets)
    study.factors, diffuse = factors.wide(), crowded(plain, factors.followers)
    simple = factor_background(prepared, study.factors)
    if diffuse:
        simple = replace(simple, followers=factors.followers)
        study.search(stage)  # once more without it, to compare the two on the same rows and precisions
        without, study.selections = study.selections, plain
        study.restart(diffuse_background(prepared, factors))
        study.search(stage)
        if diffuse := not explains_worse(study.selections, without):
            shocks = common_shocks(study.selections)
            study.learn()
        else:
            study.selections = without
    if not diffuse:
        study.restart(simple)
    study.shocks = shocks
    study.search(stage)
    study.shocks = common_shocks(study.selections)


def conclude(study: Study, fdr: float, among: np.ndarray | None = None) -> Outcome:
    """Choose the edges, and fit each node on exactly its parents and the drivers that it follows."""
    choice, task = choose(study, fdr), study.task
    if among is not None:  # the only pairs that may be edges
        choice = replace(choice, edges=choice.edges & among)
    undifferenced = _linked_by_level(study, choice.edges)
    parents = [np.flatnonzero(choice.edges[:, target]) for target in study.targets]
    parents = [
        found[np.argsort(-choice.odds[found, to])] for found, to in zip(parents, study.targets, strict=True)
    ]
    common, nothing = (study.horizon, undifferenced), [np.zeros((0, len(task.allowed)))] * len(parents)
    fits = study.run("Fitting the filters", fit_parents, common, study.selections, parents, nothing)
    drivers: dict[int, list[Showing]] = {}
    if study.factors is not None:
        drivers = find_drivers(
            study.factors, {fit.sources[0]: fit.residuals for fit in fits}, study.horizon.lags
        )
        fits = _with_drivers(study, study.factors, drivers, fits, undifferenced)
    lags = max(study.horizon.lags, *(fit.coef.shape[1] - bool(undifferenced) for fit in fits))
    return Outcome(
        prepared=task.prepared,
        fits=fits,
        lags=lags,
        judged=~np.isnan(choice.odds) | ~task.allowed,
        odds=choice.odds,
        undifferenced=undifferenced,
        alternatives=choice.alternatives,
        possible=choice.possible,
        drivers=list(drivers.values()),
        background=study.factors is not None,
    )


def _with_drivers(
    study: Study,
    factors: Factors,
    drivers: Mapping[int, Sequence[Showing]],
    fits: list[Fit],
    undifferenced: frozenset[int],
) -> list[Fit]:
    """Fit again the targets that follow a driver, with the channels that show it first."""
    weights = [
        driver_weights(factors, drivers, target, undifferenced, study.task.allowed)
        for target in study.targets
    ]
    places = [place for place, each in enumerate(weights) if len(each)]
    if not places:
        return fits
    jobs = [
        [items[place] for place in places]
        for items in (study.selections, [fit.sources[1:] for fit in fits], weights)
    ]
    again = study.run("Fitting the drivers", fit_parents, (study.horizon, undifferenced), *jobs)
    return list((dict(enumerate(fits)) | dict(zip(places, again, strict=True))).values())


def run_rival(study: Study, settings: Settings) -> Outcome:
    """A method that fits each node by itself and gives no probabilities."""
    task, lags = study.task, study.horizon.lags
    options = {name: getattr(settings, name) for name in ("method", "kernel", "gamma", "order", "start")}
    fits = study.workers.run(
        "Fitting", fit_rival, (task,), [(lags, options, each) for each in study.targets[:, None]]
    )
    judged = np.ones(task.allowed.shape, bool)
    judged[:, [fit.sources[0] for fit in fits if not fit.diagnostics.rows]] = False
    return Outcome(task.prepared, fits, lags, judged)


def _linked_by_level(study: Study, edges: np.ndarray) -> frozenset[int]:
    ends = set()
    for selection in study.selections:
        for term, coef in zip(selection.terms, selection.coef, strict=True):
            if isinstance(term, Level) and coef.any() and edges[term.source, selection.target]:
                ends |= {term.source, selection.target}
    return frozenset(ends & study.task.prepared.levels.keys())
