import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    found = list(path(Gram.of(design, y, [size] * 6), ridge))
    if ridge:
        design, y = np.vstack([design, np.sqrt(ridge) * np.eye(width)]), np.append(y, np.zeros(width))
    np.testing.assert_allclose(found, direct_path(design, y, size), atol=1e-6)
    assert [np.count_nonzero(model) for model in found] == [size * step for step in range(len(found))]


def test_copied_and_empty_groups_do_not_break_the_path():
    rng = np.random.default_rng(0)
    block, other = rng.standard_normal((2, 50, 2))
    design = np.hstack([block, block, np.zeros((50, 2)), other])
    y = block.sum(axis=1) + 0.5 * other[:, 0]
    assert design @ list(path(Gram.of(design, y, [2] * 4)))[-1] == pytest.approx(y, abs=1e-4)
