"""The compiled regression against dense formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from netid.nodes.regression import Regression
from netid.regression.greedy.dictionary import scales
from netid.regression.greedy.diffuse import integrate_out
from netid.regression.greedy.evidence import competition, group_evidence, stand_ins
from netid.regression.greedy.likelihood import ABSENT, bayes_factor, tabulate
from netid.regression.greedy.posterior import block_without, posterior, released
from netid.regression.greedy.refine import estimate, refine
from netid.regression.greedy.search import search, stack
from netid.regression.kernels import Kernel
from netid.terms.dictionary import Dictionary
from netid.terms.innovations import Innovations
from netid.terms.lags import Lags
from netid.terms.own import OwnPast
from netid.terms.term import Horizon

ROWS, GROUPS = 120, 4


def regression(seed, width):
    """Correlated regressors, of which groups 0 and 2 matter. Group 1 is wider than the others."""
    rng, dictionary = np.random.default_rng(seed), Dictionary(Horizon(width), (OwnPast, Lags, Innovations))
    terms = [
        [OwnPast(0, width)],
        [Innovations(1, min(width, 3)), Lags(1, width)],
        [Lags(2, width)],
        [Lags(3, width)],
    ]
    posed = Regression(dictionary, [dictionary.group(each) for each in terms])
    x = rng.normal(size=(ROWS, GROUPS * width)) + 0.5 * rng.normal(size=(ROWS, 1))
    y = 0.8 * x[:, 0] + x[:, 2 * width : 3 * width] @ 0.8 ** np.arange(width) + rng.normal(size=ROWS)
    x = np.hstack([x[:, :width], rng.normal(size=(ROWS, min(width, 3))), x[:, width:]])
    both = np.column_stack([x, y])
    return (
        x,
        y,
        dictionary,
        posed.problem(both.T @ both, float(ROWS), np.full(GROUPS, -3.0), dictionary.starting_prior),
    )


def stacked(problem, atoms):
    return stack(atoms, problem.shapes, problem.offsets, problem.columns)


def prior_covariance(prior, groups=range(GROUPS)):
    loadings = prior.loadings[np.repeat(np.isin(range(GROUPS), groups), np.diff(prior.latents))]
    return loadings.T @ loadings


def dense_j(x, y, covariance):
    marginal = np.eye(len(y)) + x @ covariance @ x.T
    return 0.5 * np.linalg.slogdet(marginal)[1] + 0.5 * len(y) * np.log(y @ np.linalg.solve(marginal, y))


def dense_mean(x, y, covariance):
    return covariance @ x.T @ np.linalg.solve(np.eye(len(y)) + x @ covariance @ x.T, y)


@pytest.mark.parametrize("size", [1, 2, 12])
def test_kernel_factors_give_their_formulas(size):
    i, j = np.indices((size, size)) + 1
    top, rho = np.maximum(i, j), 0.8
    formulas = {
        "diagonal": (i == j) * rho**i,
        "tc": rho**top,
        "ss2": rho ** (i + j + top) / 2 - rho ** (3 * top) / 6,
        "dc": rho ** ((i + j) / 2) * 0.7 ** np.abs(i - j),
        "lag": (top == 1) * 1.0,
    }
    for family, expected in formulas.items():
        np.testing.assert_allclose(Kernel(family, rho).matrix(size), expected, atol=1e-14)
        np.testing.assert_allclose(
            Kernel(family, rho, delay=2).matrix(size + 2)[2:, 2:], expected, atol=1e-14
        )


@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=st.integers(0, 1000), width=st.integers(1, 9), group=st.integers(1, GROUPS - 1))
def test_log_ratios_equal_differences_of_the_dense_objective(seed, width, group):
    x, y, dictionary, problem = regression(seed, width)
    atoms = search(problem)
    prior = stacked(problem, atoms)
    model = posterior(problem.gram, problem.columns, prior)
    block = block_without(model, released(model, *prior.latents[group : group + 2]), group)
    table, shapes, offsets = np.empty(problem.log_priors[0].shape), problem.shapes, problem.offsets[group]
    unit = tabulate(block, float(ROWS), shapes, offsets, scales(ROWS), table)
    np.testing.assert_allclose(group_evidence(problem, atoms).log_ratios[group], table)
    assert (table[offsets < 0] == ABSENT).all() and (offsets < 0).any() == (group != 1)

    others = prior_covariance(prior, np.delete(range(GROUPS), group))
    without = dense_j(x, y, others)
    for shape in np.flatnonzero(offsets >= 0):
        factor = shapes.basis[shapes.bounds[shape] : shapes.bounds[shape + 1], : dictionary.kernels[shape][1]]
        factor = factor @ np.eye(factor.shape[1], x.shape[1], problem.columns[group] + offsets[shape])
        for k in 0, 5, 10:
            added = scales(ROWS)[k] * unit[shape] * factor.T @ factor
            assert table[shape, k] == pytest.approx(without - dense_j(x, y, others + added), abs=1e-6)
    log_prior = problem.log_priors[1]
    assert bayes_factor(table, log_prior)[0] == pytest.approx(logsumexp(table + log_prior), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_search_finds_the_groups_and_their_dense_posterior_mean(seed):
    x, y, _, problem = regression(seed, 6)
    atoms = search(problem)
    assert np.flatnonzero(atoms.lambdas[:, 0]).tolist() == [0, 2]
    prior, evidence = stacked(problem, atoms), group_evidence(problem, atoms)
    mean = dense_mean(x, y, prior_covariance(prior))
    np.testing.assert_allclose(evidence.coef, mean, atol=1e-9)
    assert evidence.objective == pytest.approx(dense_j(x, y, prior_covariance(prior)))
    alone = dense_mean(x, y, prior_covariance(prior, [0]))
    np.testing.assert_allclose(evidence.unique[2], mean - alone, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_refinement_lowers_j_and_gives_the_dense_posterior(seed):
    x, y, dictionary, problem = regression(seed, 6)
    atoms = search(problem)
    prior = refine(problem, dictionary.kernels, atoms).prior
    covariance = prior_covariance(prior)
    best = dense_j(x, y, covariance)
    assert best < dense_j(x, y, prior_covariance(stacked(problem, atoms)))
    for change in 0.5, 2.0:  # the last atom's lambda is at its optimum
        assert dense_j(x, y, prior_covariance(prior, [0]) + change * prior_covariance(prior, [2])) > best
    found = estimate(problem.gram, problem.columns, float(ROWS), prior)
    np.testing.assert_allclose(found.coef, dense_mean(x, y, covariance), atol=1e-9)
    marginal = np.eye(ROWS) + x @ covariance @ x.T
    spread = covariance - covariance @ x.T @ np.linalg.solve(marginal, x @ covariance)
    np.testing.assert_allclose(found.covariance, y @ np.linalg.solve(marginal, y) / ROWS * spread, atol=1e-9)


def test_two_copies_of_a_source_are_a_certain_set_and_share_its_probability():
    x, y, _, problem = regression(0, 4)
    x[:, -4:] = x[:, -8:-4]
    both = np.column_stack([x, y])
    problem = problem._replace(gram=both.T @ both)
    atoms = search(problem)
    (member,) = 2 + np.flatnonzero(atoms.lambdas[2:, 0])
    evidence = group_evidence(problem, atoms)
    assert evidence.odds[member] > 20
    members, sets = atoms.lambdas[:, 0] > 0, stand_ins(problem, evidence)
    assert np.argwhere(sets).tolist() == [[member, 5 - member]]
    assert competition(members, evidence, sets)[member] == pytest.approx(0, abs=0.2)
    alone = evidence.odds[member] + competition(members, evidence, sets & False)[member]
    assert alone == pytest.approx(0, abs=0.2)


def test_the_diffuse_background_is_integrated_out_exactly():
    rng = np.random.default_rng(0)
    x, extra = rng.normal(size=(ROWS, 3)), rng.normal(size=(ROWS, 20))
    y = x[:, 0] + extra @ rng.normal(0, 0.3, 20) + rng.normal(size=ROWS)
    columns, kept = np.column_stack([x, y, extra]), np.column_stack([x, y])
    gram, _, size, log_ratio, _ = integrate_out(columns.T @ columns, 20, np.eye(1, 3), float(ROWS), np.inf)
    np.testing.assert_allclose(gram, kept.T @ np.linalg.solve(np.eye(ROWS) + size * extra @ extra.T, kept))
    both = np.column_stack([x[:, 0], extra])
    expected = dense_j(both, y, np.diag([1] + [0] * 20)) - dense_j(both, y, np.diag([1] + [size] * 20))
    assert log_ratio == pytest.approx(expected)
    assert 0.03 < size < 0.3
