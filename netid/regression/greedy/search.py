"""The greedy form of PARD: which groups belong in a regression.

An *atom* is one kernel shape at one scale. A group in the model holds one to three, a conic combination.
Groups are added while log Bayes factor + prior log-odds > 0; then each is taken out in turn and
decided again, against the best outsider too, until the set stands.
"""

from typing import NamedTuple

import numpy as np

from netid.compiled import compiled
from netid.regression.greedy.dictionary import Shapes
from netid.regression.greedy.drops import MAX_LAMBDA, bayes_factor, promise, tabulate
from netid.regression.greedy.posterior import Posterior, block_without, posterior, released

_MAX_ATOMS = 3
_ATOM_COST = 1.0  # the log Bayes factor that a further atom must earn
_SWEEPS = 8
_EXACT = 3  # outsiders whose drops are worked out at each step


class Problem(NamedTuple):
    """One regression. Group 0 is the target's own past, and is always in the model."""

    gram: np.ndarray
    rows: float
    shapes: Shapes
    scales: np.ndarray
    log_priors: np.ndarray
    """Log weights as (2, shapes, scales): the starting prior, and the one for links."""
    links: np.ndarray
    """For each group, which of the two priors it takes."""
    odds: np.ndarray
    """The prior log-odds of each group; infinite to force it in."""
    anchor: float
    """If positive, group 0 also holds the last shape at this lambda."""


class Atoms(NamedTuple):
    """As (groups, slots); an empty slot has lambda 0."""

    shapes: np.ndarray
    lambdas: np.ndarray


@compiled
def stack(atoms: Atoms, shapes: Shapes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scaled factors of all atoms, their owners, and each group's first row."""
    groups = len(atoms.shapes)
    starts = np.zeros(groups + 1, np.int64)
    for group in range(groups):
        starts[group + 1] = starts[group]
        for slot in range(atoms.shapes.shape[1]):
            if atoms.lambdas[group, slot] > 0:
                shape = atoms.shapes[group, slot]
                starts[group + 1] += shapes.bounds[shape + 1] - shapes.bounds[shape]
    factors, owners = np.empty((starts[groups], shapes.basis.shape[1])), np.empty(starts[groups], np.int64)
    row = 0
    for group in range(groups):
        for slot in range(atoms.shapes.shape[1]):
            shape, size = atoms.shapes[group, slot], np.sqrt(atoms.lambdas[group, slot])
            if not size > 0:
                continue
            for source in range(shapes.bounds[shape], shapes.bounds[shape + 1]):
                for i in range(factors.shape[1]):
                    factors[row, i] = size * shapes.basis[source, i]
                owners[row] = group
                row += 1
    return factors, owners, starts


@compiled
def _no_atoms(groups: int) -> Atoms:
    return Atoms(np.zeros((groups, _MAX_ATOMS + 1), np.int64), np.zeros((groups, _MAX_ATOMS + 1)))


@compiled
def _choose_atoms(problem: Problem, block: np.ndarray, group: int, table: np.ndarray) -> tuple[Atoms, float]:
    """The atoms of one group and its log-odds. ``table`` receives the drops of its first atom."""
    chosen, work = _no_atoms(1), np.empty(len(block))
    anchored = group == 0 and problem.anchor > 0
    if anchored:
        chosen.shapes[0, _MAX_ATOMS], chosen.lambdas[0, _MAX_ATOMS] = len(table) - 1, problem.anchor
    odds, left, drops = problem.odds[group], block, table
    for slot in range(_MAX_ATOMS):
        if slot or anchored:
            factors, owners, _ = stack(chosen, problem.shapes)
            left = posterior(block, factors, owners).blocks[0]
        if slot:
            if promise(left, problem.rows, work) < _ATOM_COST:
                break
            drops = np.empty(table.shape)
        unit = tabulate(left, problem.rows, problem.shapes, problem.scales, drops)
        prior = 0 if slot else problem.links[group]
        evidence, shape, scale = bayes_factor(drops, problem.log_priors[prior])
        if slot and evidence < _ATOM_COST:
            break
        odds += evidence - (_ATOM_COST if slot else 0)
        chosen.shapes[0, slot] = shape
        chosen.lambdas[0, slot] = min(problem.scales[scale] * unit[shape], MAX_LAMBDA)
        if odds < 0:
            break
    return chosen, odds


@compiled
def outsiders(
    problem: Problem, model: Posterior, atoms: Atoms, freed: np.ndarray, floor: float
) -> np.ndarray:
    """The log-odds of the most promising groups outside the model; minus infinity for all others.

    Those whose generous rough log-odds are below ``floor``, or far below the best, are passed over.
    """
    groups = len(atoms.shapes)
    rough, exact = np.full(groups, -np.inf), np.full(groups, -np.inf)
    work, table = np.empty(model.blocks.shape[1]), np.empty(problem.log_priors[0].shape)
    for group in range(groups):
        if atoms.lambdas[group, 0] == 0:
            rough[group] = promise(block_without(model, freed, group), problem.rows, work)
            rough[group] += problem.odds[group]
    for _ in range(_EXACT):
        group = _largest(rough)
        if rough[group] < floor:
            break
        rough[group] = -np.inf
        tabulate(block_without(model, freed, group), problem.rows, problem.shapes, problem.scales, table)
        exact[group] = bayes_factor(table, problem.log_priors[problem.links[group]])[0] + problem.odds[group]
        floor = max(floor, exact[group] - 3)
    return exact


@compiled
def _largest(values: np.ndarray) -> int:
    best = 0
    for i in range(len(values)):
        if values[i] > values[best]:
            best = i
    return best


@compiled
def _assign(atoms: Atoms, group: int, chosen: Atoms) -> bool:
    """Give a group these atoms, unless it has nearly the same. Say whether anything changed."""
    changed = False
    for slot in range(atoms.shapes.shape[1]):
        old, new = atoms.lambdas[group, slot], chosen.lambdas[0, slot]
        changed |= atoms.shapes[group, slot] != chosen.shapes[0, slot] or old > 3 * new or new > 3 * old
    if changed:
        for slot in range(atoms.shapes.shape[1]):
            atoms.shapes[group, slot] = chosen.shapes[0, slot]
            atoms.lambdas[group, slot] = chosen.lambdas[0, slot]
    return changed


@compiled
def _entrant(problem: Problem, model: Posterior, atoms: Atoms) -> int:
    """The next group to add, or -1."""
    for group in range(len(problem.odds)):
        if problem.odds[group] == np.inf and atoms.lambdas[group, 0] == 0:
            return group
    odds = outsiders(problem, model, atoms, np.zeros((0, len(problem.gram))), -1.5)
    best = _largest(odds)
    return best if odds[best] > 0 else -1


@compiled
def _reconsider(problem: Problem, model: Posterior, atoms: Atoms, group: int, freed: np.ndarray) -> int:
    """Decide again on one member. Return 2 if it left, 1 if its atoms changed, and otherwise 0."""
    table = np.empty(problem.log_priors[0].shape)
    chosen, odds = _choose_atoms(problem, block_without(model, freed, group), group, table)
    if odds < np.inf:
        rivals = outsiders(problem, model, atoms, freed, 0.3 * max(odds, 0.0) - 1.5)
        rival = _largest(rivals)
        replaced = rivals[rival] > max(odds, 0) + 0.1
        if replaced:
            _assign(atoms, rival, _choose_atoms(problem, block_without(model, freed, rival), rival, table)[0])
        if replaced or odds <= 0:
            _assign(atoms, group, _no_atoms(1))
            return 2
    return 1 if _assign(atoms, group, chosen) else 0


@compiled
def search(problem: Problem) -> Atoms:
    """The atoms of the groups that belong in the model."""
    groups = len(problem.odds)
    atoms, table = _no_atoms(groups), np.empty(problem.log_priors[0].shape)
    member, sweeps, unsettled = 0, 0, True  # member 0 marks the time to add groups
    for _ in range(2 * _SWEEPS * groups + 2):
        factors, owners, starts = stack(atoms, problem.shapes)
        model = posterior(problem.gram, factors, owners)
        outcome = 0
        while outcome == 0:
            if member == 0:
                entrant = _entrant(problem, model, atoms)
                if entrant >= 0:
                    _assign(atoms, entrant, _choose_atoms(problem, model.blocks[entrant], entrant, table)[0])
                    unsettled = True
                    break
                if not unsettled or sweeps == _SWEEPS:
                    return atoms
                unsettled, sweeps = False, sweeps + 1
            if atoms.lambdas[member, 0] > 0:
                freed = released(model, starts[member], starts[member + 1])
                outcome = _reconsider(problem, model, atoms, member, freed)
                unsettled |= outcome == 2
            member = (member + 1) % groups
    return atoms
