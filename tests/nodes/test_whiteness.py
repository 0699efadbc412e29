import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid


@pytest.mark.parametrize("method", ["pard", "glar"])
def test_white_residuals_get_even_p_values(method):
    shocks = np.random.default_rng(0).normal(size=(60, 1000))
    series = lfilter([1], [1, -0.5, 0.3, -0.2, 0.3, -0.2, 0.25], shocks).T
    frames = [pd.DataFrame(pair) for pair in np.split(series, 30, axis=1)]
    nodes = [node for frame in frames for node in netid.infer(frame, method=method, raw=True).nodes.values()]
    assert np.mean([node.diagnostics.whiteness for node in nodes]) == pytest.approx(0.5, abs=0.1)
