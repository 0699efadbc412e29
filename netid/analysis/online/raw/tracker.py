"""Keeping the edges of a stream up to date.

*Monitoring* a node costs a hundredth of a search, and tells how far the evidence of each of its pairs has
drifted since its last search. Only a node in which a decision may have changed is searched again.
"""

import numpy as np

from netid.analysis.online.raw.moments import Moments
from netid.network.pooling import choose_edges, log_odds, passing_among_few, pool, starting_share
from netid.nodes.fit import Settled
from netid.nodes.regression import Regression
from netid.nodes.shortlist import screened_evidence, short_list
from netid.nodes.task import Hyperparameters, Selection
from netid.regression.greedy.monitor import monitor
from netid.regression.greedy.posterior import Prior
from netid.terms.dictionary import Dictionary
from netid.terms.lags import Lags
from netid.terms.own import OwnPast

# In nats.
_MARGIN = 1.5  # how far log-odds must drift across 0
_DRIFT = 15.0  # a filter is settled anew if its log likelihood ratio moves this far, and by a factor of 3
_RESHAPE = 3.0  # the screening score of a further atom that shows a filter to have changed its shape
_HOPELESS = -1.0  # the screening score below which an outsider is left off a short list between full fits


class Tracker:
    """Matrices are [source, target]. ``allowed`` and ``required`` are the user's pairs."""

    def __init__(self, dictionary: Dictionary, fdr: float, allowed: np.ndarray, required: np.ndarray) -> None:
        self._lags = dictionary.horizon.lags
        self._dictionary, self._fdr, self._allowed, self._required = dictionary, fdr, allowed, required
        self._forget()

    @property
    def alternatives(self) -> dict[int, dict[int, tuple[int, ...]]]:
        """For each target and parent, the channels that could take the parent's place."""
        return {
            target: {
                source: others
                for source, others in selection.alternatives.items()
                if self._members[source, target] and not self._required[source, target]
            }
            for target, selection in self._selections.items()
        }

    def _forget(self) -> None:
        shape = self._allowed.shape
        self.settled: dict[int, Settled] = {}
        self.odds = np.full(shape, np.nan)
        self.coef = np.zeros((*shape, self._lags))
        """As (targets, sources, lags)."""
        self._selections: dict[int, Selection] = {}
        self._priors: dict[int, Prior] = {}
        self._usable, self._candidates = np.zeros(shape[0], bool), np.zeros(shape, bool)
        self._members = np.zeros(shape, bool)
        self._log_ratios, self._scores = np.zeros(shape), np.zeros(shape)
        self._known = self.odds.copy()  # the odds when a target was settled, and what monitoring gave then
        self._log_ratios_then, self._scores_then = np.zeros(shape), np.zeros(shape)

    def refit(self, moments: Moments) -> None:
        """Decide everything afresh, in the rounds of a batch fit."""
        self._forget()
        self._usable = moments.usable
        self._candidates = self._allowed & np.outer(self._usable, self._usable)
        targets, lags = np.flatnonzero(self._usable).tolist(), self._lags
        if not targets:
            return
        self._hyper = Hyperparameters(
            self._dictionary, self._dictionary.starting_prior, starting_share(len(targets))
        )
        for target in targets:
            own = Prior(np.eye(lags), np.array([0, lags]))
            self._priors[target] = self._over_all_channels(self._regression(target, np.zeros(0)), own)
            self._monitor(moments, target)
        for _ in range(2):
            for target in targets:
                self._search(moments, target, -np.inf)
            self._pool()
            self._conclude(moments, targets)

    def follow(self, moments: Moments, learn: bool) -> None:
        """Update every filter, and the edges that may have changed. ``learn`` pools the evidence again."""
        if not self.settled or (moments.usable != self._usable).any():
            self.refit(moments)
            return
        for target in self.settled:
            self._monitor(moments, target)
        more = self._scores - self._scores_then
        drift = np.where(self._members, self._log_ratios - self._log_ratios_then, more)
        odds, linked = self._known + drift, self._known > 0
        changed = np.where(linked, odds < -_MARGIN, odds > _MARGIN)
        changed |= self._members & (
            np.abs(drift) > np.maximum(_DRIFT, 2 * np.minimum(self._log_ratios, self._log_ratios_then))
        )
        changed |= self._members & (np.minimum(self._scores, more) > _RESHAPE)
        changed &= self._candidates | self._members
        self.odds = np.where(linked, odds, np.minimum(odds, 0))
        targets = np.flatnonzero(changed.any(axis=0)).tolist()
        for target in targets:
            self._search(moments, target, _HOPELESS)
        if learn:
            self._pool()
        self._conclude(moments, targets)

    def _search(self, moments: Moments, target: int, floor: float) -> None:
        required, before = self._required[:, target], self._selections.get(target)
        scores = np.where(self._candidates[:, target], self._scores[:, target], np.nan)
        hopeful = (scores > floor) | required | (self.odds[:, target] > 0) | self._members[:, target]
        listed = short_list(self._hyper, required, np.where(hopeful, scores, np.nan), before)
        regression, statistics = self._regression(target, listed), moments.of(target)
        odds = np.where(required[[target, *listed]], np.inf, self._hyper.odds)
        problem = regression.problem(
            statistics.gram(regression.terms), statistics.rows, odds, self._hyper.prior
        )
        atoms, evidence = regression.solve(problem)
        self._selections[target] = regression.selection(
            problem, atoms.lambdas[:, 0] > 0, evidence, screened_evidence(scores)
        )

    def _regression(self, target: int, sources: np.ndarray) -> Regression:
        terms = [OwnPast(target, self._lags), *(Lags(source, self._lags) for source in sources.tolist())]
        return Regression(self._dictionary, [self._dictionary.group([term]) for term in terms])

    def _pool(self) -> None:
        selections, dictionary = list(self._selections.values()), self._dictionary
        learnt = pool(selections, dictionary.starting_prior, starting_share(len(selections)))
        self._hyper = Hyperparameters(dictionary, *learnt)

    def _conclude(self, moments: Moments, searched: list[int]) -> None:
        """Choose the edges, and settle the targets that were searched or whose parents have changed."""
        for target in searched:
            self.odds[:, target] = log_odds(self._selections[target], self._hyper)
        required = self._required & self._candidates
        free, rows = np.where(required, np.nan, self.odds), float(np.median(moments.rows[self._usable]))
        members = (
            choose_edges(free, self._fdr)
            | passing_among_few(free, self._hyper.odds, rows, self._fdr)
            | required
        )
        np.fill_diagonal(members, self._usable)
        targets = {*searched, *np.flatnonzero((members != self._members).any(axis=0)).tolist()}
        self._members = members
        for target in targets:
            found = np.flatnonzero(members[:, target] & self._candidates[:, target])
            regression = self._regression(target, found[np.argsort(-self.odds[found, target])])
            self.settled[target] = Settled.of(regression, moments.of(target))
            self._priors[target] = self._over_all_channels(regression, self.settled[target].refined.prior)
            self._monitor(moments, target)
            self._known[:, target] = self.odds[:, target]
            self._log_ratios_then[:, target] = self._log_ratios[:, target]
            self._scores_then[:, target] = self._scores[:, target]

    def _over_all_channels(self, regression: Regression, prior: Prior) -> Prior:
        """A prior, restated for the regression on every channel in order."""
        sources, counts = [group.source for group in regression.groups], np.diff(prior.latents)
        owners, loadings = (
            np.repeat(sources, counts),
            np.zeros((counts.sum(), len(self._allowed), self._lags)),
        )
        loadings[:, sources] = prior.loadings.reshape(len(loadings), -1, self._lags)
        order = np.argsort(owners, kind="stable")
        latents = np.searchsorted(owners[order], np.arange(len(self._allowed) + 1))
        return Prior(loadings.reshape(len(loadings), -1)[order], latents)

    def _monitor(self, moments: Moments, target: int) -> None:
        columns = np.arange(len(self._allowed) + 1) * self._lags
        coef, self._log_ratios[:, target], self._scores[:, target] = monitor(
            moments.whole_gram(target), columns, moments.rows[target] - 1, self._priors[target]
        )
        self.coef[target] = coef.reshape(-1, self._lags)
