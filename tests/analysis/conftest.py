import numpy as np
import pytest
from statsmodels.tsa.vector_ar.var_model import VARProcess

import netid
from netid import simulate


def _as_statsmodels(network):
    nodes = network.nodes.values()
    sizes, lags = np.sqrt([node.noise_variance for node in nodes]), max(node.lags for node in nodes)
    filters = [node.filters.reindex(range(1, lags + 1), fill_value=0) for node in nodes]
    return VARProcess(
        np.transpose(filters, (1, 0, 2)), None, network.shock_correlation * np.outer(sizes, sizes)
    )


@pytest.fixture(scope="module")
def frame():
    return simulate.nuisance("gaps", channels=6, samples=900).frame.ffill().bfill() * np.logspace(-1, 2, 6)


@pytest.fixture(scope="module")
def network(frame):
    return netid.infer(frame)


@pytest.fixture
def as_statsmodels():
    return _as_statsmodels
