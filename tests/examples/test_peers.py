import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from netid import simulate

peers = runpy.run_path(str(Path(__file__).parents[2] / "examples/benchmarks/peers.py"))


def test_vectorised_f_tests_equal_those_of_statsmodels():
    api = pytest.importorskip("statsmodels.tsa.api")
    values = simulate.one_lag(channels=5).frame.to_numpy()
    edges, f = peers["var_f_tests"]([values], 5)
    fit = api.VAR(values).fit(5, ic="aic")
    pairs = ~np.eye(5, dtype=bool)
    direct = [fit.test_causality(int(i), int(j)).test_statistic for j, i in np.argwhere(pairs)]
    np.testing.assert_allclose(f[pairs], direct)
    p = stats.f.sf(direct, fit.k_ar, fit.df_resid)
    assert edges[pairs].tolist() == (stats.false_discovery_control(p) <= 0.05).tolist()


@pytest.mark.parametrize("kind", ["bookkeeping_columns", "redundant_columns"])
def test_peers_get_only_usable_columns(kind):
    _, names = peers["prepare"](simulate.pitfall(kind).runs)
    assert list(names) == [f"c{i}" for i in range(8)]


def test_the_cache_returns_the_same_graph_and_tells_data_and_lags_apart(tmp_path):
    pytest.importorskip("statsmodels")
    first, second = (simulate.pitfall("shared_shocks", seed=seed) for seed in (0, 1))
    results = [
        peers["infer"]("var", case.runs, lags, tmp_path)
        for case, lags in [(first, 5), (first, 5), (first, 4), (second, 5)]
    ]
    assert len(list(tmp_path.iterdir())) == 3
    assert set(results[0][0].edges) == set(results[1][0].edges) >= set(first.truth.edges)
    assert results[0][1].equals(results[1][1])
