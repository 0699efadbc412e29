import numpy as np
import pytest
from scipy.signal import lfilter, welch

import netid
from netid.simulate import armax


@pytest.mark.parametrize("seed", range(6))
def test_the_true_predictor_leaves_white_errors_of_variance_one(seed):
    case = armax(1 + seed % 3, samples=3000, seed=seed)
    predicted = sum(lfilter([0, *case.filters[name]], 1, case.train[name]) for name in case.train)
    errors = (case.train.y - predicted)[300:]
    assert errors.var() == pytest.approx(1, abs=0.1) and abs(errors.autocorr()) < 0.07
    norms = np.sqrt((case.filters**2).sum())
    assert list(norms.index[norms > 0]) == ["y", *case.parents]
    assert 1 <= len(case.parents) <= 10 and norms.max() <= 10 + 1e-9


def test_the_experiments_share_a_system_and_differ_in_their_inputs():
    white, smooth, chained = (armax(experiment, samples=4000, seed=1) for experiment in (1, 2, 3))
    assert white.filters.equals(smooth.filters) and white.filters.equals(chained.filters)
    frequency, power = welch(smooth.train.u1.to_numpy(), fs=2)
    assert power[frequency > 0.9].mean() < 1e-3 * power[frequency < 0.7].mean()
    assert (chained.train.u2 - chained.train.u1).var() == pytest.approx(0.04, rel=0.1)
    assert abs(chained.test.u2.corr(chained.test.u1)) < 0.1


def test_an_unknown_experiment_is_refused():
    with pytest.raises(netid.InputError, match="experiment"):
        armax(4)
