"""The default method, round by round: search, background, horizon, pooling, edges and the final fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netid.network.background import NEWS_LAGS, explains_worse, find_background, reweigh, with_news
from netid.network.knowledge import refuse_required
from netid.network.pooling import choose_edges, log_odds, pool, starting_share
from netid.network.settings import Settings
from netid.network.shocks import common_shocks
from netid.network.workers import Workers
from netid.nodes import horizon
from netid.nodes.examine import examine
from netid.nodes.fit import Fit, fit_parents, fit_rival
from netid.nodes.screen import Screen
from netid.nodes.task import Background, Finding, Round, Task
from netid.regression.dictionary import dictionary

_SHORT_RECORD = 400  # rows; below this, many links are near the threshold, and exact evidence is cheap
_BATCH = 32
_BATCH_CELLS = 1 << 21


@dataclass(frozen=True)
class Outcome:
    fits: list[Fit]
    lags: int
    judged: np.ndarray
    """As [source, target], like ``odds``."""
    odds: np.ndarray | None = None
    stable: frozenset[int] = frozenset()
    """Differenced channels whose links run through their levels."""
    driven: int = 0
    """How many channels follow an unmeasured driver."""


def run_default(
    task: Task, settings: Settings, targets: np.ndarray, workers: Workers, alone: bool
) -> Outcome:
    """``alone`` means that there are no other nodes to learn from."""
    prepared, channels = task.prepared, len(task.prepared.values)
    lags = settings.lags or horizon.starting_lags(prepared.runs)
    shared, share = (task, Screen.of(prepared, lags)), starting_share(int(prepared.usable.sum()))

    def run(
        stage: str, function: Callable[..., list[Any]], common: tuple, *each: Sequence | np.ndarray
    ) -> list[Any]:
        batches = [(*common, *(items[part] for items in each)) for part in _batches(task, len(targets))]
        return workers.run(stage, function, shared, batches)

    def start(lags: int, background: Background) -> Round:
        news = 0 if background.news is None else min(NEWS_LAGS, lags)
        words = dictionary(lags, settings.families, bool(prepared.levels), news)
        thorough = alone or background.diffuse is not None or prepared.values.shape[1] < _SHORT_RECORD
        return Round(words, words.starting_prior(), share, background, thorough)

    def learn() -> Round:
        if alone:
            return this
        prior, learnt = pool(findings, this.dictionary.starting_prior(), share)
        learnt = learnt if this.background.diffuse is None else min(learnt, share)
        return replace(this, prior=prior, share=learnt, background=with_news(this.background, findings))

    nothing = [None] * len(targets)
    this, shocks = start(lags, Background()), list[np.ndarray | None](nothing)
    findings: list[Finding] = run("Searching", examine, (this,), targets, nothing, shocks)

    shocks = shocks if alone or task.raw else common_shocks(findings)
    if shocks[0] is not None:
        stage, background = "Allowing for unmeasured drivers", find_background(prepared, findings)
        if background.diffuse is not None:
            this, plain = start(lags, background), findings
            findings = run(stage, examine, (this,), targets, plain, nothing)
            if explains_worse(findings, plain):
                findings, background = plain, Background()
            else:
                shocks = common_shocks(findings)
        this = start(lags, background) if background.diffuse is None else learn()
        findings = run(stage, examine, (this,), targets, findings, shocks)
        shocks = common_shocks(findings)

    delay = 0 if settings.lags else horizon.longest_delay(prepared, task.allowed, lags, findings)
    earlier = None
    while not settings.lags and (wanted := horizon.extend(lags, delay, prepared, findings, earlier)) > lags:
        lags, shared, earlier = wanted, (task, Screen.of(prepared, wanted)), findings
        this = start(lags, with_news(this.background, findings))
        findings = run(f"Searching {lags} lags", examine, (this,), targets, findings, shocks)

    this = learn()
    findings = run("Searching again", examine, (this,), targets, findings, shocks)
    this = learn()

    odds = np.full((channels, channels), np.nan)
    for finding in findings:
        odds[:, finding.target] = log_odds(finding, this.prior, this.share)
    if this.background.diffuse is not None:
        odds[np.ix_(targets, targets)] = reweigh(odds[np.ix_(targets, targets)], findings)
    required = task.required & np.isin(np.arange(channels), targets)
    refuse_required(
        prepared.names, required & np.isnan(odds), "they overlap too little, or one was set aside"
    )
    edges = choose_edges(np.where(required, np.nan, odds), settings.fdr) | required
    stable = _linked_by_level(task, findings, edges) if this.dictionary.level else frozenset()
    parents = [np.flatnonzero(edges[:, target]) for target in targets]
    parents = [
        found[np.argsort(-odds[found, target])] for found, target in zip(parents, targets, strict=True)
    ]
    fits = run(
        "Fitting the filters", fit_parents, (start(lags, Background()).dictionary, stable), findings, parents
    )
    driven = sum(finding.members.max() >= channels or finding.diffuse_drop > 0 for finding in findings)
    return Outcome(fits, lags, ~np.isnan(odds) | ~task.allowed, odds, stable, int(driven))


def run_rival(task: Task, settings: Settings, targets: np.ndarray, workers: Workers) -> Outcome:
    """A method that fits each node by itself and gives no probabilities."""
    lags = settings.lags or horizon.starting_lags(task.prepared.runs)
    options = {name: getattr(settings, name) for name in ("method", "kernel", "gamma", "order", "start")}
    fits = workers.run(
        "Fitting", fit_rival, (task, None), [(lags, options, target) for target in targets[:, None]]
    )
    judged = np.ones(task.allowed.shape, bool)
    judged[:, [fit.sources[0] for fit in fits if not fit.diagnostics.rows]] = False
    return Outcome(fits, lags, judged)


def _batches(task: Task, count: int) -> list[slice]:
    """An even split that does not depend on the number of workers, so that the result does not."""
    size = max(min(_BATCH, _BATCH_CELLS // task.prepared.values.shape[1]), 1)
    parts = min(8 * -(-count // (8 * size)), count) if count > 40 or size < 5 else min(4, count)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def _linked_by_level(task: Task, findings: Sequence[Finding], edges: np.ndarray) -> frozenset[int]:
    stable = set()
    for finding in findings:
        for source, level in zip(finding.members[1:].tolist(), finding.coef[1:, -1], strict=True):
            if level and source < len(edges) and edges[source, finding.target]:
                stable |= {source, finding.target}
    return frozenset(stable & task.prepared.levels.keys())
