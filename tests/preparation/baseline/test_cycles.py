"""A cycle comes round at least twice, and keeps its phase."""

import numpy as np
import pytest
from scipy.signal import lfilter

from netid.preparation.baseline.cycles import find_cycles
from netid.simulate.scenarios.plants import resonances


def periods(series):
    return [cycle.period for cycle in find_cycles(np.array(series), np.arange(len(series)), {})[0]]


@pytest.mark.parametrize(("rows", "most"), [(1000, 4), (4000, 0)])
def test_a_resonance_is_no_cycle(rows, most):
    frames = [resonances(np.random.default_rng(seed), 6, rows).frame for seed in range(20, 26)]
    assert sum(bool(periods(frame[name])) for frame in frames for name in frame) <= most


@pytest.mark.parametrize("period", [7, 37.3, 140, 450])
def test_a_wave_is_one(period):
    noise = lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=1500))
    assert periods(noise + 2 * np.sin(2 * np.pi * np.arange(1500) / period)) == [
        pytest.approx(period, rel=0.03)
    ]


@pytest.mark.parametrize("turns", [0.9, 1.3, 1.7])
def test_no_cycle_is_longer_than_half_the_record(turns):
    noise = np.random.default_rng(0).normal(size=500)
    assert max(periods(noise + 3 * np.sin(2 * np.pi * turns * np.arange(500) / 500)), default=0) <= 250
