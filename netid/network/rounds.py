"""The default method, round by round: search, background, horizon, pooling, edges and the final fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netid.network.background import NEWS_LAGS, explains_worse, find_background, reweigh, with_news
from netid.network.knowledge import refuse_required
from netid.network.parallel.workers import Work, Workers
from netid.network.pooling import choose_edges, log_odds, pool, starting_share
from netid.network.settings import Settings
from netid.network.shocks import common_shocks
from netid.nodes import horizon
from netid.nodes.examine import examine
from netid.nodes.fit import Fit, fit_parents, fit_rival
from netid.nodes.screen import Screen
from netid.nodes.task import Background, Finding, Round, Task
from netid.regression.greedy.dictionary import dictionary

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
    rounds = _Rounds(task, settings, targets, workers, alone)
    rounds.search("Searching")
    if not (alone or task.raw):
        rounds.allow_for_background()
    extended = settings.lags is None and rounds.extend_horizon()
    if not (alone and extended):
        rounds.learn()
        rounds.search("Searching again")
    rounds.learn()
    return rounds.conclude()


class _Rounds:
    """The state between rounds: what the nodes share, and what each found last."""

    def __init__(
        self, task: Task, settings: Settings, targets: np.ndarray, workers: Workers, alone: bool
    ) -> None:
        self.task, self.settings, self.targets, self.workers, self.alone = (
            task,
            settings,
            targets,
            workers,
            alone,
        )
        self.lags = settings.lags or horizon.starting_lags(task.prepared.runs)
        self.screen = Screen.of(task.prepared, self.lags)
        self.share = starting_share(int(task.prepared.usable.sum()))
        self.this = self._start(Background())
        self.findings: list[Finding] = []
        self.shocks: Sequence[np.ndarray | None] = [None] * len(targets)

    def search(self, stage: str) -> None:
        earlier: Sequence[Finding | None] = self.findings if self.findings else [None] * len(self.targets)
        self.findings = self._run(stage, examine, (self.this,), self.targets, earlier, self.shocks)

    def learn(self) -> None:
        """Pool the findings into the prior of the next round."""
        prior, share = pool(self.findings, self.this.dictionary.starting_prior(), self.share)
        if self.alone:  # a node with many parents may well have one more; of shapes it cannot learn enough
            prior, share = self.this.prior, max(share, self.share)
        elif self.this.background.diffuse is not None:  # or weak links would take the background's place
            share = min(share, self.share)
        background = with_news(self.this.background, self.findings)
        self.this = replace(self.this, prior=prior, share=share, background=background)

    def allow_for_background(self) -> None:
        stage, plain, shocks = "Allowing for unmeasured drivers", self.findings, common_shocks(self.findings)
        if shocks[0] is None:
            return
        background = find_background(self.task.prepared, plain)
        if background.diffuse is None:
            self.this = self._start(background)
        else:
            self.search(stage)  # once more without it, to compare the two on the same rows and weights
            without, self.findings, self.this = self.findings, plain, self._start(background)
            self.search(stage)
            if explains_worse(self.findings, without):
                self.findings, self.this = without, self._start(Background())
            else:
                shocks = common_shocks(self.findings)
                self.learn()
        self.shocks = shocks
        self.search(stage)
        self.shocks = common_shocks(self.findings)

    def extend_horizon(self) -> bool:
        """Search with more lags for as long as the data asks for them. Say whether it did."""
        prepared, earlier = self.task.prepared, None
        delay = horizon.longest_delay(prepared, self.task.allowed, self.lags, self.findings)
        while (wanted := horizon.extend(self.lags, delay, prepared, self.findings, earlier)) > self.lags:
            self.learn()
            self.lags, self.screen, earlier = wanted, Screen.of(prepared, wanted), self.findings
            self.this = replace(self._start(self.this.background), share=self.this.share)
            self.search(f"Searching {wanted} lags")
        return earlier is not None

    def conclude(self) -> Outcome:
        """Choose the edges, and fit each node on exactly its parents."""
        task, targets, findings, channels = self.task, self.targets, self.findings, len(self.task.allowed)
        odds = np.full((channels, channels), np.nan)
        for finding in findings:
            odds[:, finding.target] = log_odds(finding, self.this.prior, self.this.share)
        if self.this.background.diffuse is not None:
            odds[np.ix_(targets, targets)] = reweigh(odds[np.ix_(targets, targets)], findings)
        required = task.required & np.isin(np.arange(channels), targets)
        reason = "they overlap too little, or one was set aside"
        refuse_required(task.prepared.names, required & np.isnan(odds), reason)
        edges = choose_edges(np.where(required, np.nan, odds), self.settings.fdr) | required
        stable = _linked_by_level(task, findings, edges) if self.this.dictionary.level else frozenset()
        parents = [np.flatnonzero(edges[:, target]) for target in targets]
        parents = [found[np.argsort(-odds[found, to])] for found, to in zip(parents, targets, strict=True)]
        plain = self._start(Background()).dictionary
        fits = self._run("Fitting the filters", fit_parents, (plain, stable), findings, parents)
        driven = sum(finding.members.max() >= channels or finding.diffuse_drop > 0 for finding in findings)
        return Outcome(fits, self.lags, ~np.isnan(odds) | ~task.allowed, odds, stable, int(driven))

    def _start(self, background: Background) -> Round:
        prepared, diffuse = self.task.prepared, background.diffuse is not None
        news = min(NEWS_LAGS, self.lags) if diffuse else 0
        words = dictionary(self.lags, self.settings.families, bool(prepared.levels), news)
        thorough = self.alone or diffuse or prepared.values.shape[1] < _SHORT_RECORD
        return Round(words, words.starting_prior(), self.share, background, thorough)

    def _run(self, stage: str, function: Work, common: tuple, *each: Sequence | np.ndarray) -> list[Any]:
        parts = _batches(self.task, len(self.targets))
        batches = [(*common, *(items[part] for items in each)) for part in parts]
        return self.workers.run(stage, function, (self.task, self.screen), batches)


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
