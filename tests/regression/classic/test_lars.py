import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netid.regression.classic import lars
from netid.regression.classic.gram import Gram
from netid.regression.classic.lars import path


def direct_path(design, y, size):
    """Group LARS on the rows themselves, with a fresh least-squares fit at each step."""
    bases = [np.linalg.qr(block)[0] for block in np.hsplit(design, design.shape[1] // size)]
    active = [int(np.argmax([np.sum((basis.T @ y) ** 2) for basis in bases]))]
    models = [np.zeros(design.shape[1])]
    while len(active) <= len(bases) and len(active) * size < len(y):
        residual = y - design @ models[-1]
        columns = np.isin(np.arange(design.shape[1]) // size, active)
        direction = np.linalg.lstsq(design * columns, residual)[0]
        level = np.sum((bases[active[0]].T @ residual) ** 2)
        steps = [(1.0, -1)]
        for j in set(range(len(bases))) - set(active):
            a, b = bases[j].T @ residual, bases[j].T @ design @ direction
            roots = np.roots([b @ b - level, 2 * (level - a @ b), a @ a - level])
            steps += [(root.real, j) for root in roots if not root.imag and 0 <= root.real <= 1]
        step, entering = min(steps)
        models.append(models[-1] + step * direction)
        active.append(entering)
    return models


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.sampled_from([11, 40]), st.integers(1, 3), st.sampled_from([0.0, 2.0]))
def test_the_path_equals_the_direct_algorithm(seed, rows, size, ridge):
    rng, width = np.random.default_rng(seed), 6 * size
    design = rng.standard_normal((rows, width)) + rng.standard_normal((rows, 1))
    y = design[:, : 2 * size].sum(axis=1) + rng.standard_normal(rows)
    found = path(Gram.of(design, y, [size] * 6), ridge).T
    if ridge:
        design, y = np.vstack([design, np.sqrt(ridge) * np.eye(width)]), np.append(y, np.zeros(width))
    np.testing.assert_allclose(found, direct_path(design, y, size), atol=1e-6)
    assert [np.count_nonzero(model) for model in found] == [size * step for step in range(len(found))]


def test_copied_and_empty_groups_do_not_break_the_path():
    rng = np.random.default_rng(0)
    block, other = rng.standard_normal((2, 50, 2))
    design = np.hstack([block, block, np.zeros((50, 2)), other])
    y = block.sum(axis=1) + 0.5 * other[:, 0]
    assert design @ path(Gram.of(design, y, [2] * 4))[:, -1] == pytest.approx(y, abs=1e-4)


@pytest.mark.parametrize(("drivers", "rival"), [(3, 3), (25, 0)])
def test_a_shortened_path_has_the_best_stop_of_the_whole(drivers, rival):
    rng = np.random.default_rng(0)
    design = rng.standard_normal((300, 80))
    y = design[:, : 2 * drivers].sum(axis=1) + rng.standard_normal(300)
    gram = Gram.of(design[:200], y[:200], [2] * 40)
    whole = lars._errors(design[200:], y[200:], path(gram))
    found = lars._best_stop(gram, 0.0, lambda at: lars._errors(design[200:], y[200:], at), [(1.0, rival)])
    assert found == pytest.approx((whole.min(), whole.argmin()))


def test_the_search_of_ss_glar_predicts_as_well_as_its_whole_grid(monkeypatch):
    rng = np.random.default_rng(0)
    design, truth = rng.standard_normal((200, 24)), np.kron([1, 0, -0.5, 0], 0.7 ** np.arange(6))
    responses = design @ truth + rng.standard_normal((5, 200))

    def error():
        return sum(np.sum((lars.ss_glar(design, y, 6).coef.ravel() - truth) ** 2) for y in responses)

    searched = error()
    monkeypatch.setattr(lars, "_COARSE", tuple(np.ndindex(11, 5)))
    assert searched < 1.1 * error()
