"""The evidence for each group of a finished search."""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.drops import bayes_factor, tabulate
from netid.regression.greedy.linalg import cholesky, solve_lower
from netid.regression.greedy.posterior import Posterior, block_without, filters, posterior, released
from netid.regression.greedy.search import Atoms, Problem, outsiders, stack


class Evidence(NamedTuple):
    tables: np.ndarray
    """The drops of each group given the *other* members, as (groups, shapes, scales)."""
    rivalry: np.ndarray
    """For a member, what the outsiders that could stand in for it add to its log-odds.
    For an outsider, the log-odds that it should replace a member."""
    coef: np.ndarray
    """Posterior means, as (groups, width)."""
    unique: np.ndarray
    """For each group, the change in ``coef`` that its presence brings, as (groups, groups, width)."""
    objective: float
    """J."""


@compiled
def weigh(problem: Problem, atoms: Atoms) -> Evidence:
    groups = len(problem.odds)
    factors, owners, starts = stack(atoms, problem.shapes)
    model = posterior(problem.gram, factors, owners)
    tables = np.zeros((groups, problem.log_priors.shape[1], len(problem.scales)))
    unique, odds = np.zeros((groups, groups, factors.shape[1])), np.empty(groups)
    rivalry = np.full(groups, -np.inf)
    for group in range(1, groups):
        block = block_without(model, released(model, starts[group], starts[group + 1]), group)
        tabulate(block, problem.rows, problem.shapes, problem.scales, tables[group])
        odds[group] = (
            problem.odds[group] + bayes_factor(tables[group], problem.log_priors[problem.links[group]])[0]
        )

    # A member j competes with each outsider k: the models {j}, {j, k} have it, and {}, {k} do not.
    for member in range(1, groups):
        start, stop = starts[member], starts[member + 1]
        if start == stop:
            continue
        rivals = outsiders(problem, model, atoms, released(model, start, stop), 0.3 * odds[member] - 5)
        beside = instead = 0.0
        for group in range(1, groups):
            if rivals[group] > -np.inf:
                beside, instead = np.logaddexp(beside, odds[group]), np.logaddexp(instead, rivals[group])
                rivalry[group] = max(rivalry[group], rivals[group] - odds[member])
        rivalry[member] = min(beside - instead, 0.0)
        change = filters(factors, owners, _weight_change(model, start, stop), groups)
        for group in range(groups):
            for i in range(change.shape[1]):
                unique[member, group, i] = change[group, i]
    lower, objective = model.inverse.copy(), 0.5 * problem.rows * np.log(model.blocks[0, -1, -1])
    cholesky(lower, 1e-30)
    for a in range(len(lower)):
        objective -= np.log(lower[a, a])
    return Evidence(
        tables, rivalry, filters(factors, owners, model.solved[:, -1].copy(), groups), unique, objective
    )


@compiled
def _weight_change(model: Posterior, start: int, stop: int) -> np.ndarray:
    """The posterior mean of the weights, less what it is when those from start to stop are held at 0."""
    lower, rows = model.inverse[start:stop, start:stop].copy(), model.inverse[start:stop].copy()
    mean = model.solved[start:stop, -1:].copy()
    cholesky(lower, 1e-30)
    solve_lower(lower, rows)
    solve_lower(lower, mean)
    change = np.zeros(rows.shape[1])
    for a in range(len(rows)):
        for b in range(len(change)):
            change[b] += mean[a, 0] * rows[a, b]
    return change
