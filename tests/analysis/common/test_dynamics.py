from dataclasses import replace

import numpy as np
import pytest

import netid
from netid.analysis.common import dynamics


def test_growth_is_the_spectral_radius(network, as_statsmodels):
    roots = np.abs(
        np.linalg.eigvals(
            np.vstack([np.hstack(list(coefs := as_statsmodels(network).coefs)), np.eye(6 * len(coefs))[:-6]])
        )
    )
    assert dynamics.Dynamics.of(network).growth() == pytest.approx(roots.max(), abs=0.01)


def test_an_unstable_system_is_named(network):
    coef = network["c0"].coef.copy()
    coef[0, 0] = 2
    wild = replace(network, nodes=dict(network.nodes) | {"c0": replace(network["c0"], coef=coef)})
    for analysis in (netid.responses, netid.spillovers):
        assert "unstable" in analysis(wild).notes[0]
        with pytest.raises(netid.InputError, match="unstable"):
            analysis(wild, 2000)
