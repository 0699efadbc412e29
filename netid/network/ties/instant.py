"""The graph in which ties are edges: search again beside the present values, and add the ties."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from netid.network.decision.edges import SHORTCUT, Pair
from netid.network.parallel.workers import Workers
from netid.network.rounds import Outcome, complete_study, conclude
from netid.network.settings import Settings
from netid.network.study import Study
from netid.network.ties.find import Tie
from netid.nodes.fit import Fit
from netid.nodes.instant import Instant
from netid.nodes.task import Task
from netid.terms.term import Horizon, first_lags


def with_ties(
    delayed: Outcome, ties: Sequence[Tie], task: Task, settings: Settings, workers: Workers
) -> Outcome:
    """A delayed edge that only echoes a directed tie has nothing left to explain in the new search."""
    outcome, prepared = delayed, delayed.prepared
    if instant := tuple((tie.source, tie.target) for tie in ties if tie.directed):
        horizon = Horizon(settings.lags or first_lags(prepared.runs), settings.families, instant=instant)
        study = Study(
            replace(task, prepared=prepared), horizon, np.flatnonzero(prepared.usable), workers, False
        )
        study.search("Searching beside the ties")
        complete_study(study, settings)
        suggested = _suggested(delayed, instant)
        outcome = conclude(study, settings.fdr, suggested)
        assert outcome.odds is not None and delayed.odds is not None
        outcome = replace(
            outcome, odds=np.where(suggested, outcome.odds, np.minimum(outcome.odds, delayed.odds))
        )
    assert outcome.odds is not None
    odds, into = outcome.odds.copy(), defaultdict[int, dict[int, Tie]](dict)
    for tie in ties:
        for source, target in [(tie.source, tie.target), (tie.target, tie.source)][: 2 - tie.directed]:
            if task.allowed[source, target]:
                into[target][source], odds[source, target] = tie, np.fmax(odds[source, target], tie.odds)
    fits = [_with_sources(fit, into[fit.sources[0]], outcome) for fit in outcome.fits]
    return replace(outcome, fits=fits, odds=odds, judged=outcome.judged | ~np.isnan(odds))


def _suggested(delayed: Outcome, instant: Sequence[Pair]) -> np.ndarray:
    """The pairs that may keep a delayed edge: those of the ties, and those that the first search spoke for.

    A present value only approximates what happens between two rows. What it leaves would make new edges.
    """
    pairs = [*instant, *(pair for pair, reason in delayed.possible.items() if reason != SHORTCUT)]
    pairs += [(source, fit.sources[0]) for fit in delayed.fits for source in fit.sources[1:]]
    pairs += [(other, target) for (_, target), others in delayed.alternatives.items() for other in others]
    suggested = np.zeros(delayed.judged.shape, bool)
    suggested[tuple(np.transpose(pairs))] = True
    return suggested


def _with_sources(fit: Fit, ties: Mapping[int, Tie], outcome: Outcome) -> Fit:
    """With the other ends of its ties among the sources."""
    sources = list(dict.fromkeys([*fit.sources.tolist(), *ties]))
    rows, intercept, instant = ((0, len(sources) - len(fit.sources)), (0, 0)), fit.intercept, {}
    coef = np.pad(fit.coef, rows)
    for source, tie in ties.items():
        instant[source] = Instant(tie.directed, tie.sign, tie.weight, *fit.present.get(source, ()))
        if source in outcome.undifferenced:  # its change acts, and the result speaks of its level
            transform = outcome.prepared.transforms[source]
            coef[sources.index(source), 0] -= instant[source].coef
            intercept -= instant[source].coef * transform.center / transform.scale
    return replace(
        fit,
        sources=np.array(sources),
        coef=coef,
        std=None if fit.std is None else np.pad(fit.std, rows),
        spread=None if fit.spread is None else np.pad(fit.spread, ((0, 0), *rows)),
        intercept=intercept,
        instant=instant,
    )
