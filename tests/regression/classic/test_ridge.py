import numpy as np
import pytest

from netid.regression.classic.ridge import OwnColumns, SharedColumns


def test_ridges_fit_what_is_there_and_give_exact_zeros_for_noise():
    rng = np.random.default_rng(0)
    columns, targets = rng.standard_normal((4, 500)), rng.standard_normal((2, 500))
    targets[0] += 3 * columns[1]
    rows, least_squares = np.full(2, 500.0), np.linalg.lstsq(columns.T, targets[0])[0] @ columns
    own = OwnColumns(np.stack([columns] * 2), np.ones((2, 500)), rows).fit(targets)
    for fitted, freedom in (own, SharedColumns(columns, 4).fit(targets, rows)):
        np.testing.assert_allclose(fitted[0], least_squares, atol=0.05)
        assert not fitted[1].any() and freedom == pytest.approx([4, 0], abs=0.05)
