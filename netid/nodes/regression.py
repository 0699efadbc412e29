"""One target's regression on groups of terms. Records and streams share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netid.nodes.task import Selection
from netid.regression.greedy.dictionary import scales
from netid.regression.greedy.evidence import Evidence, competition, group_evidence, stand_ins
from netid.regression.greedy.search import FIXED_ATOMS, Atoms, Problem, search
from netid.terms.dictionary import Dictionary, Group
from netid.terms.lags import BROAD_KERNEL, BROADNESS
from netid.terms.level import ANCHOR, LAST_LEVEL, SPURIOUS, Level
from netid.terms.own import LOOSE_KERNEL, LOOSENESS
from netid.terms.term import Role, Term

OPTIMISM = 1.0  # nats; borderline sources join the model, where their evidence is checked
_LOUDEST_ANCHOR = 1e4  # in noise variances; a level that spans more would cost the fit its digits


@dataclass(frozen=True, eq=False)
class Regression:
    dictionary: Dictionary
    groups: Sequence[Group]

    @cached_property
    def terms(self) -> list[Term]:
        return [term for group in self.groups for term in group.terms]

    @cached_property
    def columns(self) -> np.ndarray:
        """Where each group's columns start, and where the last ones end."""
        return np.cumsum([0, *(group.width for group in self.groups)])

    @cached_property
    def links(self) -> np.ndarray:
        return np.array([group.role is Role.LINK for group in self.groups])

    @cached_property
    def joint(self) -> np.ndarray:
        return np.array([group.role is Role.JOINT for group in self.groups])

    @cached_property
    def own(self) -> int:
        """The place of the target's own past."""
        return next(place for place, group in enumerate(self.groups) if group.role is Role.OWN)

    @cached_property
    def anchored(self) -> bool:
        """Whether the target is differenced, and may be pulled toward its own level."""
        return any(isinstance(term, Level) for term in self.groups[self.own].terms)

    @property
    def prices(self) -> np.ndarray:
        """Nats taken from the likelihood ratio of each shape, as a column."""
        return SPURIOUS * self.anchored * self.dictionary.of_kind(Level)

    def problem(
        self, gram: np.ndarray, rows: float, odds: np.ndarray, prior: np.ndarray, loose: bool = True
    ) -> Problem:
        """Links take ``prior``, and the other groups the starting one. The own past is always in."""
        dictionary, own = self.dictionary, self.own
        priors = np.log(np.array([dictionary.unpooled_prior, prior])) - self.prices
        offsets, odds = np.array([group.offsets for group in self.groups]), odds.copy()
        shapes, lambdas = np.zeros((len(odds), FIXED_ATOMS), np.int64), np.zeros((len(odds), FIXED_ATOMS))
        odds[own], kernels = np.inf, [kernel for kernel, _ in dictionary.kernels]
        if self.anchored:
            shapes[own, 0] = kernels.index(LAST_LEVEL)
            column = self.columns[own] + offsets[own, shapes[own, 0]]
            lambdas[own, 0] = min(ANCHOR, _LOUDEST_ANCHOR * rows / gram[column, column])
        if loose and LOOSE_KERNEL in kernels:
            last, response = self.columns[own], self.columns[-1]
            noise = gram[response, response] - gram[last, response] ** 2 / gram[last, last]
            shapes[own, 1], lambdas[own, 1] = (
                kernels.index(LOOSE_KERNEL),
                LOOSENESS * rows / max(noise, 1e-6 * rows),
            )
        links = self.links.astype(np.int64)
        return Problem(
            gram,
            self.columns,
            rows,
            dictionary.packed,
            offsets,
            scales(rows),
            priors,
            links,
            odds,
            shapes,
            lambdas,
        )

    def solve(self, problem: Problem) -> tuple[Atoms, Evidence]:
        """Search, and give the evidence for every group."""
        atoms = search(problem._replace(odds=problem.odds + OPTIMISM * self.links))
        return atoms, group_evidence(problem, self._loosened(atoms))

    def _loosened(self, atoms: Atoms) -> Atoms:
        """With a broad atom beside those of each parent, so that their filters can change when one leaves.

        A source that only spares the others their long tails then shows no evidence.
        """
        kernels = [kernel for kernel, _ in self.dictionary.kernels]
        parents = self.links & (atoms.lambdas[:, 0] > 0)
        if np.count_nonzero(parents) < 2 or BROAD_KERNEL not in kernels:
            return atoms
        shapes, lambdas = atoms.shapes.copy(), atoms.lambdas.copy()
        shapes[parents, -1], lambdas[parents, -1] = (
            kernels.index(BROAD_KERNEL),
            BROADNESS * lambdas[parents].max(axis=1),
        )
        return Atoms(shapes, lambdas)

    def subset(self, chosen: np.ndarray) -> tuple["Regression", np.ndarray]:
        """The regression on the groups that are marked, and the marks of their columns."""
        groups = [group for group, kept in zip(self.groups, chosen.tolist(), strict=True) if kept]
        return Regression(self.dictionary, groups), np.repeat(chosen, np.diff(self.columns))

    def by_term(self, coef: np.ndarray) -> list[np.ndarray]:
        """The coefficients of all columns, cut into those of each term."""
        parts, start = [], 0
        for term in self.terms:
            parts.append(coef[start : start + term.width])
            start += term.width
        return parts

    def selection(
        self, problem: Problem, members: np.ndarray, evidence: Evidence, screened: np.ndarray
    ) -> Selection:
        """The outcome of a search that kept these groups."""
        (model, columns), sets = self.subset(members), stand_ins(problem, evidence)
        alternatives = {
            self.groups[member].source: tuple(
                self.groups[other].source
                for other in np.argsort(-evidence.instead[member])
                if sets[member, other]
            )
            for member in np.flatnonzero(sets.any(axis=1)).tolist()
        }
        return Selection(
            target=self.groups[self.own].source,
            terms=tuple(model.terms),
            coef=tuple(model.by_term(evidence.coef[columns])),
            listed=np.array([group.source for group in self.groups if group.role is Role.LINK], np.int64),
            log_ratios=(evidence.log_ratios[self.links] - self.prices).astype(np.float32),
            competition=competition(members, evidence, sets)[self.links],
            screened=screened,
            alternatives=alternatives,
        )
