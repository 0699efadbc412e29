"""The compiled regression against dense formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from netid.nodes.decide import pose
from netid.regression.greedy.dictionary import dictionary, scales
from netid.regression.greedy.drops import bayes_factor, tabulate
from netid.regression.greedy.evidence import weigh
from netid.regression.greedy.posterior import block_without, posterior, released
from netid.regression.greedy.refine import refine
from netid.regression.greedy.ridge import absorb
from netid.regression.greedy.search import search, stack
from netid.regression.kernels import Kernel

ROWS, GROUPS = 120, 4


def regression(seed, width):
    """Correlated regressors, of which groups 0 and 2 matter."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, GROUPS * width)) + 0.5 * rng.normal(size=(ROWS, 1))
    y = 0.8 * x[:, 0] + x[:, 2 * width : 3 * width] @ 0.8 ** np.arange(width) + rng.normal(size=ROWS)
    both = np.column_stack([x, y])
    words, odds = dictionary(width), np.array([np.inf, -3, -3, -3])
    return x, y, words, pose(both.T @ both, float(ROWS), words, words.starting_prior(), odds, odds < 0)


def prior_covariance(factors, owners):
    width = factors.shape[1]
    spread = np.zeros((len(factors), GROUPS * width))
    for row, (factor, owner) in enumerate(zip(factors, owners, strict=True)):
        spread[row, owner * width : (owner + 1) * width] = factor
    return spread.T @ spread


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
def test_drops_equal_differences_of_the_dense_objective(seed, width, group):
    x, y, words, problem = regression(seed, width)
    atoms = search(problem)
    factors, owners, starts = stack(atoms, words.shapes)
    model = posterior(problem.gram, factors, owners)
    block = block_without(model, released(model, starts[group], starts[group + 1]), group)
    table = np.empty(problem.log_priors[0].shape)
    unit = tabulate(block, float(ROWS), words.shapes, scales(ROWS), table)
    np.testing.assert_allclose(weigh(problem, atoms).tables[group], table)

    others = prior_covariance(factors[owners != group], owners[owners != group])
    without = dense_j(x, y, others)
    for shape in range(len(table)):
        factor = words.shapes.basis[words.shapes.bounds[shape] : words.shapes.bounds[shape + 1]]
        added = prior_covariance(factor, [group] * len(factor)) * unit[shape]
        for k in 0, 5, 10:
            assert table[shape, k] == pytest.approx(
                without - dense_j(x, y, others + scales(ROWS)[k] * added), abs=1e-6
            )
    prior = problem.log_priors[1]
    assert bayes_factor(table, prior)[0] == pytest.approx(logsumexp(table + prior), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_search_finds_the_groups_and_their_dense_posterior_mean(seed):
    x, y, words, problem = regression(seed, 6)
    atoms = search(problem)
    assert np.flatnonzero(atoms.lambdas[:, 0]).tolist() == [0, 2]
    factors, owners, _ = stack(atoms, words.shapes)
    evidence, mean = weigh(problem, atoms), dense_mean(x, y, prior_covariance(factors, owners))
    np.testing.assert_allclose(evidence.coef.ravel(), mean, atol=1e-9)
    assert evidence.objective == pytest.approx(dense_j(x, y, prior_covariance(factors, owners)))
    alone = dense_mean(x, y, prior_covariance(factors[owners == 0], owners[owners == 0]))
    np.testing.assert_allclose(evidence.unique[2].ravel(), mean - alone, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_refinement_lowers_j_and_gives_the_dense_posterior(seed):
    x, y, words, problem = regression(seed, 6)
    atoms = search(problem)
    refined = refine(problem.gram, float(ROWS), words, atoms)
    covariance = prior_covariance(refined.factors, refined.owners)
    best = dense_j(x, y, covariance)
    assert best < dense_j(x, y, prior_covariance(*stack(atoms, words.shapes)[:2]))
    for change in 0.7, 1.4:  # the last atom's lambda is at its optimum
        scaled = refined.factors * np.where(refined.owners == 2, change, 1)[:, None]
        assert dense_j(x, y, prior_covariance(scaled, refined.owners)) > best
    np.testing.assert_allclose(refined.coef.ravel(), dense_mean(x, y, covariance), atol=1e-9)
    marginal = np.eye(ROWS) + x @ covariance @ x.T
    spread = covariance - covariance @ x.T @ np.linalg.solve(marginal, x @ covariance)
    noise = y @ np.linalg.solve(marginal, y) / ROWS
    np.testing.assert_allclose(refined.covariance[2], noise * spread[12:18, 12:18], atol=1e-9)


def test_two_copies_of_a_source_share_its_probability():
    x, y, words, problem = regression(0, 4)
    x[:, 12:] = x[:, 8:12]
    both = np.column_stack([x, y])
    problem = problem._replace(gram=both.T @ both)
    atoms = search(problem)
    (member,) = 2 + np.flatnonzero(atoms.lambdas[2:, 0])
    evidence = weigh(problem, atoms)
    odds = bayes_factor(evidence.tables[member], problem.log_priors[1])[0] - 3
    assert odds > 20
    assert odds + evidence.rivalry[member] == pytest.approx(0, abs=0.2)


def test_the_diffuse_background_is_integrated_out_exactly():
    rng = np.random.default_rng(0)
    x, extra = rng.normal(size=(ROWS, 3)), rng.normal(size=(ROWS, 20))
    y = x[:, 0] + extra @ rng.normal(0, 0.3, 20) + rng.normal(size=ROWS)
    columns, kept = np.column_stack([x, y, extra]), np.column_stack([x, y])
    gram, _, size, drop, _ = absorb(
        columns.T @ columns, 20, np.eye(1, 3), np.zeros(1, int), float(ROWS), np.inf
    )
    np.testing.assert_allclose(gram, kept.T @ np.linalg.solve(np.eye(ROWS) + size * extra @ extra.T, kept))
    both = np.column_stack([x[:, 0], extra])
    expected = dense_j(both, y, np.diag([1] + [0] * 20)) - dense_j(both, y, np.diag([1] + [size] * 20))
    assert drop == pytest.approx(expected)
    assert 0.03 < size < 0.3
