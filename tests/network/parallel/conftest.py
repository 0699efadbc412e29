import numpy as np
import pandas as pd
import pytest

import netid


@pytest.fixture(scope="session")
def frame():
    return netid.simulate.one_lag(channels=44, samples=300).frame


@pytest.fixture(scope="session")
def assert_local_result(frame):
    """Check that a network is, to the last bit, the one that a single thread finds."""
    expected = netid.infer(frame, jobs=1)
    assert len(expected.edges) > 20

    def check(network):
        pd.testing.assert_frame_equal(network.edges, expected.edges, check_exact=True)
        np.testing.assert_array_equal(network.log_odds, expected.log_odds)
        assert network.notes == expected.notes

    return check
