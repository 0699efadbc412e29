"""The greedy form of PARD: which groups belong in a regression.

An *atom* is one kernel shape at one scale. A group in the model holds one to three, a conic combination.
Groups are added while log Bayes factor + prior log-odds > 0; then each is taken out in turn and
decided again, against the best outsider too, until the set stands.
"""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled, inner
from netid.regression.greedy.dictionary import Shapes
from netid.regression.greedy.likelihood import MAX_LAMBDA, bayes_factor, screening_score, tabulate
from netid.regression.greedy.posterior import Posterior, Prior, block_without, posterior, released

_MAX_ATOMS, FIXED_ATOMS = 3, 2
_ATOM_COST = 1.0  # the log Bayes factor that a further atom must earn
_SWEEPS = 8
_EXACT = 3  # outsiders whose Bayes factors are worked out at each step
_SLACK = 1.5  # nats by which a screening score may fall short of the log Bayes factor
_FAR_BEHIND = 3.0  # nats behind the best outsider, from where another is passed over
SCORE_SHARE = 0.3  # a screening score is at least this share of a strong group's log Bayes factor
_TIE = 0.1  # nats by which an outsider must beat a member, so that two cannot swap for ever
_SAME_SCALE = 3.0  # lambdas within this factor are alike


class Problem(NamedTuple):
    """One regression on groups of any width."""

    gram: np.ndarray
    columns: np.ndarray
    """Group g has the columns from ``columns[g]`` to ``columns[g + 1]``."""
    rows: float
    shapes: Shapes
    offsets: np.ndarray
    """As (groups, shapes): where a shape's columns start within a group, or -1 if it lacks them."""
    scales: np.ndarray
    log_priors: np.ndarray
    """Log prior probabilities as (2, shapes, scales): the starting ones, and those learnt for links."""
    links: np.ndarray
    """For each group, which of the two it takes."""
    odds: np.ndarray
    """The prior log-odds of each group; infinite to force it in."""
    fixed_shapes: np.ndarray
    fixed_lambdas: np.ndarray
    """As (groups, `FIXED_ATOMS`): atoms that a group holds besides the chosen ones; lambda 0 for none."""


class Atoms(NamedTuple):
    """As (groups, slots); an empty slot has lambda 0."""

    shapes: np.ndarray
    lambdas: np.ndarray


@compiled
def stack(atoms: Atoms, shapes: Shapes, offsets: np.ndarray, columns: np.ndarray) -> Prior:
    """The prior that these atoms make."""
    groups = len(atoms.shapes)
    latents = np.zeros(groups + 1, np.int64)
    for group in range(groups):
        latents[group + 1] = latents[group]
        for slot in range(atoms.shapes.shape[1]):
            if atoms.lambdas[group, slot] > 0:
                shape = atoms.shapes[group, slot]
                latents[group + 1] += shapes.bounds[shape + 1] - shapes.bounds[shape]
    loadings, row = np.zeros((latents[groups], columns[groups])), 0
    for group in range(groups):
        for slot in range(atoms.shapes.shape[1]):
            shape, size = atoms.shapes[group, slot], np.sqrt(atoms.lambdas[group, slot])
            if not size > 0:
                continue
            first = columns[group] + offsets[group, shape]
            for source in range(shapes.bounds[shape], shapes.bounds[shape + 1]):
                for i in range(shapes.support[source, 0], shapes.support[source, 1]):
                    loadings[row, first + i] = size * shapes.basis[source, i]
                row += 1
    return Prior(loadings, latents)


@inner
def _no_atoms(groups: int) -> Atoms:
    return Atoms(
        np.zeros((groups, _MAX_ATOMS + FIXED_ATOMS), np.int64), np.zeros((groups, _MAX_ATOMS + FIXED_ATOMS))
    )


@compiled
def posterior_odds(problem: Problem, block: np.ndarray, group: int, table: np.ndarray) -> float:
    """The log-odds of a group's first atom. ``table`` receives its log likelihood ratios."""
    tabulate(block, problem.rows, problem.shapes, problem.offsets[group], problem.scales, table)
    return bayes_factor(table, problem.log_priors[problem.links[group]])[0] + problem.odds[group]


@inner
def _choose_atoms(problem: Problem, block: np.ndarray, group: int) -> tuple[Atoms, float]:
    """The atoms of one group, and its log-odds."""
    chosen, work, table = _no_atoms(1), np.empty(len(block)), np.empty(problem.log_priors[0].shape)
    fixed = False
    for slot in range(FIXED_ATOMS):
        chosen.shapes[0, _MAX_ATOMS + slot] = problem.fixed_shapes[group, slot]
        chosen.lambdas[0, _MAX_ATOMS + slot] = problem.fixed_lambdas[group, slot]
        fixed |= problem.fixed_lambdas[group, slot] > 0
    odds, left, columns = problem.odds[group], block, np.zeros(2, np.int64)
    columns[1] = len(block) - 1
    for slot in range(_MAX_ATOMS):
        if slot or fixed:
            prior = stack(chosen, problem.shapes, problem.offsets[group : group + 1], columns)
            left = posterior(block, columns, prior).blocks[0]
        if slot and screening_score(left, problem.rows, work) < _ATOM_COST:
            break
        unit = tabulate(left, problem.rows, problem.shapes, problem.offsets[group], problem.scales, table)
        evidence, shape, scale = bayes_factor(table, problem.log_priors[0 if slot else problem.links[group]])
        if slot and evidence < _ATOM_COST:
            break
        odds += evidence - (_ATOM_COST if slot else 0)
        while problem.offsets[group, shape] < 0:  # on empty columns, all shapes are alike
            shape = (shape + 1) % len(table)
        chosen.shapes[0, slot] = shape
        chosen.lambdas[0, slot] = min(problem.scales[scale] * unit[shape], MAX_LAMBDA)
        if odds < 0:
            break
    return chosen, odds


@compiled
def outsiders(
    problem: Problem, model: Posterior, atoms: Atoms, freed: np.ndarray, floor: float, most: int
) -> np.ndarray:
    """The log-odds of the ``most`` promising groups outside the model; minus infinity for all others.

    Those whose screening log-odds are below ``floor``, or far below the best, are passed over.
    """
    groups = len(atoms.shapes)
    rough, exact = np.full(groups, -np.inf), np.full(groups, -np.inf)
    work, table = np.empty(model.blocks.shape[1]), np.empty(problem.log_priors[0].shape)
    for group in range(groups):
        if atoms.lambdas[group, 0] == 0:
            rough[group] = screening_score(block_without(model, freed, group), problem.rows, work)
            rough[group] += problem.odds[group]
    for _ in range(most):
        group = _largest(rough)
        if rough[group] < floor:
            break
        rough[group] = -np.inf
        exact[group] = posterior_odds(problem, block_without(model, freed, group), group, table)
        floor = max(floor, exact[group] - _FAR_BEHIND)
    return exact


@inner
def _largest(values: np.ndarray) -> int:
    best = 0
    for i in range(len(values)):
        if values[i] > values[best]:
            best = i
    return best


@inner
def _assign(atoms: Atoms, group: int, chosen: Atoms) -> bool:
    """Give a group these atoms, unless it has nearly the same. Say whether anything changed."""
    changed = False
    for slot in range(atoms.shapes.shape[1]):
        old, new = atoms.lambdas[group, slot], chosen.lambdas[0, slot]
        changed |= atoms.shapes[group, slot] != chosen.shapes[0, slot]
        changed |= max(old, new) > _SAME_SCALE * min(old, new)
    if changed:
        for slot in range(atoms.shapes.shape[1]):
            atoms.shapes[group, slot] = chosen.shapes[0, slot]
            atoms.lambdas[group, slot] = chosen.lambdas[0, slot]
    return changed


@inner
def _add_one(problem: Problem, model: Posterior, atoms: Atoms) -> bool:
    """Add a forced group, or else the likeliest outsider if its odds exceed 1. Say whether one was added."""
    entrant, nothing = -1, np.zeros((0, len(problem.gram)))
    for group in range(len(problem.odds) - 1, -1, -1):
        if problem.odds[group] == np.inf and atoms.lambdas[group, 0] == 0:
            entrant = group
    if entrant < 0:
        odds = outsiders(problem, model, atoms, nothing, -_SLACK, _EXACT)
        entrant = _largest(odds)
        if not odds[entrant] > 0:
            return False
    _assign(atoms, entrant, _choose_atoms(problem, block_without(model, nothing, entrant), entrant)[0])
    return True


@inner
def _reconsider(problem: Problem, model: Posterior, atoms: Atoms, group: int, freed: np.ndarray) -> int:
    """Decide again on one member. Return 2 if it left, 1 if its atoms changed, and otherwise 0."""
    chosen, odds = _choose_atoms(problem, block_without(model, freed, group), group)
    if odds < np.inf:
        instead = outsiders(problem, model, atoms, freed, SCORE_SHARE * max(odds, 0.0) - _SLACK, _EXACT)
        other = _largest(instead)
        replaced = instead[other] > max(odds, 0) + _TIE
        if replaced:
            _assign(atoms, other, _choose_atoms(problem, block_without(model, freed, other), other)[0])
        if replaced or odds <= 0:
            _assign(atoms, group, _no_atoms(1))
            return 2
    return 1 if _assign(atoms, group, chosen) else 0


@compiled
def search(problem: Problem) -> Atoms:
    """The atoms of the groups that belong in the model."""
    groups = len(problem.odds)
    atoms = _no_atoms(groups)
    member, sweeps, unsettled = 0, 0, True  # groups are added before each sweep over the members
    for _ in range(2 * _SWEEPS * groups + 2):
        prior = stack(atoms, problem.shapes, problem.offsets, problem.columns)
        model = posterior(problem.gram, problem.columns, prior)
        outcome = 0
        while outcome == 0:
            if member == 0:
                if _add_one(problem, model, atoms):
                    unsettled = True
                    break
                if not unsettled or sweeps == _SWEEPS:
                    return atoms
                unsettled, sweeps = False, sweeps + 1
            if atoms.lambdas[member, 0] > 0:
                freed = released(model, prior.latents[member], prior.latents[member + 1])
                outcome = _reconsider(problem, model, atoms, member, freed)
                unsettled |= outcome == 2
            member = (member + 1) % groups
    return atoms
