"""The evidence for each group of a finished search."""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.posterior import (
    block_without,
    combine,
    half_logdet,
    posterior,
    released,
    whitened,
)
from netid.regression.greedy.search import SCORE_SHARE, Atoms, Problem, outsiders, posterior_odds, stack

_CREDIBLE = 3.0  # nats: a set holds the sources that have at least a twentieth of its best member's odds
_REDUNDANT = 0.5  # the share of its evidence that a stand-in may keep beside the member
_SUBSTITUTES = 8  # outsiders that are tried in place of each member
_UNLIKELY = 5.0  # nats behind a member, from where an outsider cannot stand in for it


class Evidence(NamedTuple):
    log_ratios: np.ndarray
    """Of each group given the *other* members, as (groups, shapes, scales)."""
    odds: np.ndarray
    """The posterior log-odds of each group given the other members."""
    instead: np.ndarray
    """As (members, outsiders), both counted over all groups: an outsider's log-odds once a member is out."""
    coef: np.ndarray
    """The posterior mean of every column."""
    unique: np.ndarray
    """For each member, the change in ``coef`` that its presence brings, as (groups, columns)."""
    objective: float
    """J."""
    occam: float
    """Its part 1/2 logdet A."""


@compiled
def group_evidence(problem: Problem, atoms: Atoms) -> Evidence:
    groups = len(problem.odds)
    prior = stack(atoms, problem.shapes, problem.offsets, problem.columns)
    model = posterior(problem.gram, problem.columns, prior)
    tables = np.zeros((groups, problem.log_priors.shape[1], len(problem.scales)))
    unique, odds = np.zeros((groups, len(problem.gram) - 1)), problem.odds.copy()
    instead = np.full((groups, groups), -np.inf)
    for group in range(groups):
        if problem.odds[group] == np.inf and not problem.links[group]:
            continue
        start, stop = prior.latents[group], prior.latents[group + 1]
        freed = released(model, start, stop)
        odds[group] = posterior_odds(problem, block_without(model, freed, group), group, tables[group])
        if start == stop:
            continue
        others = outsiders(problem, model, atoms, freed, SCORE_SHARE * odds[group] - _UNLIKELY, _SUBSTITUTES)
        for other in range(groups):
            instead[group, other] = others[other]
        # The posterior mean of the latents, less what it is when this group's are held at 0.
        change = combine(combine(freed[:, -1].copy(), whitened(model, start, stop)), model.root)
        for column, value in enumerate(combine(change, prior.loadings)):
            unique[group, column] = value
    occam = -half_logdet(model.inverse)
    objective = 0.5 * problem.rows * np.log(model.residual) + occam
    return Evidence(tables, odds, instead, combine(model.mean, prior.loadings), unique, objective, occam)


@compiled
def stand_ins(problem: Problem, evidence: Evidence) -> np.ndarray:
    """As (members, outsiders): the links that explain the same as a member, about as well.

    A member and its stand-ins are a credible set: one of them is the parent, and the data cannot say which.
    """
    found = np.zeros(evidence.instead.shape, np.bool_)
    for member in range(len(found)):
        for other in range(len(found)):
            alone, prior = evidence.instead[member, other], problem.odds[other]
            alike = (
                problem.links[member] and problem.links[other] and alone > evidence.odds[member] - _CREDIBLE
            )
            found[member, other] = (
                alike and evidence.odds[other] - prior < _REDUNDANT * (alone - prior) - _CREDIBLE
            )
    return found


@compiled
def competition(members: np.ndarray, evidence: Evidence, sets: np.ndarray) -> np.ndarray:
    """For a member, what the outsiders that could replace it add to the log-odds of its set; at most 0.

    For an outsider, the log-odds that it should replace a member. A member j competes with each outsider k
    that is not in its set: the models {j} and {j, k} have it, and {} and {k} do not.
    """
    odds, instead = evidence.odds, evidence.instead
    result = np.full(len(odds), -np.inf)
    for member in range(len(odds)):
        with_it = without_it = 0.0
        for other in range(len(odds)):
            if instead[member, other] > -np.inf:
                more = instead[member, other] - odds[other]
                if more > 0:
                    replacing = (
                        instead[member, other] + np.log1p(-np.exp(-more)) - np.logaddexp(0, odds[member])
                    )
                    result[other] = max(result[other], replacing)
                if not sets[member, other]:
                    with_it = np.logaddexp(with_it, odds[other])
                    without_it = np.logaddexp(without_it, instead[member, other])
        if members[member]:
            result[member] = min(with_it - without_it, 0.0)
    return result
