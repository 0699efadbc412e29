import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import kurtosis

from netid import InputError, simulate


@pytest.mark.parametrize(("noise", "excess"), [("gaussian", 0), ("laplace", 3)])
def test_the_stated_links_leave_independent_shocks(noise, excess):
    case = simulate.within_sample(samples=20_000, noise=noise)
    instant = [(a, b) for a, b, lag in case.truth.edges(data="lag") if lag == 0]
    assert (case.truth.size(), len(instant)) == (22, 8) and nx.is_directed_acyclic_graph(nx.DiGraph(instant))
    shocks = []
    for name, y in case.frame.items():
        terms = [(name, 1), *((a, lag) for a, _, lag in case.truth.in_edges(name, data="lag"))]
        x = pd.concat([case.frame[a].shift(lag) for a, lag in terms], axis=1).to_numpy()[3:]
        coef = np.linalg.lstsq(x, y[3:])[0]
        assert np.abs(coef).min() > 0.05
        shocks.append(y.to_numpy()[3:] - x @ coef)
    assert np.abs(np.corrcoef(shocks) - np.eye(15)).max() < 0.03
    assert kurtosis(shocks, axis=1).mean() == pytest.approx(excess, abs=0.3)


def test_coarse_records_come_from_the_fine_one():
    fine = simulate.subsampled(samples=1200, every=1)
    kept, means = simulate.subsampled(samples=400), simulate.averaged(samples=300)
    np.testing.assert_array_equal(kept.frame, fine.frame[2::3])
    np.testing.assert_allclose(means.frame, fine.frame.groupby(fine.frame.index // 4).mean())
    assert fine.truth.edges == kept.truth.edges == means.truth.edges


def test_an_unknown_noise_is_refused():
    with pytest.raises(InputError, match="laplace"):
        simulate.within_sample(noise="cauchy")
