"""Keeping the edges of a stream up to date.

A *glance* at a node costs a hundredth of a search, and tells how far the evidence of each of its pairs has
drifted since its last search. Only a node in which a decision may have changed is searched again.
"""

from typing import NamedTuple

import numpy as np

from netid.analysis.online.moments import Moments
from netid.network.pooling import choose_edges, log_odds, pool, starting_share
from netid.nodes.decide import pose
from netid.nodes.examine import short_list
from netid.nodes.screen import rough_evidence
from netid.nodes.task import Finding
from netid.regression.greedy.dictionary import Dictionary
from netid.regression.greedy.evidence import weigh
from netid.regression.greedy.glance import glance
from netid.regression.greedy.refine import Refined, refine
from netid.regression.greedy.search import search

# In nats.
_MARGIN = 1.5  # how far log-odds must drift across 0
_DRIFT = 15.0  # a filter is settled anew if its earnings move this far, and by a factor of 3
_RESHAPE = 3.0  # the promise of a further atom that shows a filter to have changed its shape
_HOPELESS = -1.0  # the promise below which an outsider is left off a short list between full fits


class Settled(NamedTuple):
    """A target's prior, which holds until its next search."""

    sources: np.ndarray
    """The target, then its parents."""
    refined: Refined


class Tracker:
    """Matrices are [source, target]. ``allowed`` and ``required`` are the user's pairs."""

    def __init__(self, words: Dictionary, fdr: float, allowed: np.ndarray, required: np.ndarray) -> None:
        self._words, self._fdr, self._allowed, self._required = words, fdr, allowed, required
        self._forget()

    def _forget(self) -> None:
        shape = self._allowed.shape
        self.settled: dict[int, Settled] = {}
        self.odds = np.full(shape, np.nan)
        self.coef = np.zeros((*shape, self._words.lags))
        """As (targets, sources, lags)."""
        self._findings: dict[int, Finding] = {}
        self._usable, self._candidates = np.zeros(shape[0], bool), np.zeros(shape, bool)
        self._members = np.zeros(shape, bool)
        self._earned, self._promised = np.zeros(shape), np.zeros(shape)
        self._known = self.odds.copy()  # the odds when a target was settled, and its glance then
        self._earned_then, self._promised_then = np.zeros(shape), np.zeros(shape)

    def refit(self, moments: Moments) -> None:
        """Decide everything afresh, in the rounds of a batch fit."""
        self._forget()
        self._usable = moments.usable
        self._candidates = self._allowed & np.outer(self._usable, self._usable)
        targets, lags = np.flatnonzero(self._usable).tolist(), self._words.lags
        if not targets:
            return
        self._prior, self._share = self._words.starting_prior(), starting_share(len(targets))
        for target in targets:
            gram, owners = moments.whole_gram(target), np.full(lags, target)
            self._promised[:, target] = glance(gram, moments.rows[target], np.eye(lags), owners)[2]
        for _ in range(2):
            for target in targets:
                self._search(moments, target, -np.inf)
            self._pool()
            self._conclude(moments, targets)

    def follow(self, moments: Moments, learn: bool) -> None:
        """Update every filter, and the edges that may have changed. ``learn`` pools the findings again."""
        if not self.settled or (moments.usable != self._usable).any():
            self.refit(moments)
            return
        for target in self.settled:
            self._glance(moments, target)
        more = self._promised - self._promised_then
        drift = np.where(self._members, self._earned - self._earned_then, more)
        odds, linked = self._known + drift, self._known > 0
        changed = np.where(linked, odds < -_MARGIN, odds > _MARGIN)
        changed |= self._members & (
            np.abs(drift) > np.maximum(_DRIFT, 2 * np.minimum(self._earned, self._earned_then))
        )
        changed |= self._members & (np.minimum(self._promised, more) > _RESHAPE)
        changed &= self._candidates | self._members
        self.odds = np.where(linked, odds, np.minimum(odds, 0))
        targets = np.flatnonzero(changed.any(axis=0)).tolist()
        for target in targets:
            self._search(moments, target, _HOPELESS)
        if learn:
            self._pool()
        self._conclude(moments, targets)

    def _search(self, moments: Moments, target: int, floor: float) -> None:
        required, before = self._required[:, target], self._findings.get(target)
        scores = np.where(self._candidates[:, target], self._promised[:, target], np.nan)
        hopeful = (scores > floor) | required | (self.odds[:, target] > 0) | self._members[:, target]
        listed = short_list(
            required, self._words.width, np.where(hopeful, scores, np.nan), before, self._share
        )
        sources = np.append(target, listed)
        odds = np.append(np.inf, np.where(required[listed], np.inf, np.log(self._share / (1 - self._share))))
        rows = moments.rows[target] - 1
        problem = pose(moments.gram(sources), rows, self._words, self._prior, odds, sources != target)
        atoms = search(problem)
        evidence, members = weigh(problem, atoms), np.flatnonzero(atoms.lambdas[:, 0])
        self._findings[target] = Finding(
            target=target,
            members=sources[members],
            coef=evidence.coef[members],
            residuals=np.zeros(0),
            listed=listed,
            tables=evidence.tables[1:].astype(np.float32),
            rivalry=evidence.rivalry[1:],
            rough=rough_evidence(scores),
        )

    def _pool(self) -> None:
        findings = list(self._findings.values())
        self._prior, self._share = pool(findings, self._words.starting_prior(), starting_share(len(findings)))

    def _conclude(self, moments: Moments, searched: list[int]) -> None:
        """Choose the edges, and settle the targets that were searched or whose parents have changed."""
        for target in searched:
            self.odds[:, target] = log_odds(self._findings[target], self._prior, self._share)
        required = self._required & self._candidates
        members = choose_edges(np.where(required, np.nan, self.odds), self._fdr) | required
        np.fill_diagonal(members, self._usable)
        targets = {*searched, *np.flatnonzero((members != self._members).any(axis=0)).tolist()}
        self._members = members
        for target in targets:
            found = np.flatnonzero(members[:, target] & self._candidates[:, target])
            sources = np.append(target, found[np.argsort(-self.odds[found, target])])
            gram, rows = moments.gram(sources), moments.rows[target] - 1
            forced = np.full(len(sources), np.inf)
            problem = pose(gram, rows, self._words, self._words.starting_prior(), forced, sources != target)
            self.settled[target] = Settled(sources, refine(gram, rows, self._words, search(problem)))
            self._glance(moments, target)
            self._known[:, target] = self.odds[:, target]
            self._earned_then[:, target] = self._earned[:, target]
            self._promised_then[:, target] = self._promised[:, target]

    def _glance(self, moments: Moments, target: int) -> None:
        sources, refined = self.settled[target]
        self.coef[target], self._earned[:, target], self._promised[:, target] = glance(
            moments.whole_gram(target), moments.rows[target] - 1, refined.factors, sources[refined.owners]
        )
