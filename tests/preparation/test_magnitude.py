"""The result does not depend on the size of the numbers."""

import numpy as np
import pandas as pd
import pytest

import netid

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def frame():
    frame = netid.simulate.nuisance("cycle", channels=5, samples=600).frame.set_axis(list("abcde"), axis=1)
    frame["price"] = np.exp(0.05 * np.random.default_rng(0).normal(size=len(frame)).cumsum())
    frame.iloc[100:110, 4] = -999
    return frame.assign(total=frame["a"] + frame["b"], row=np.arange(len(frame)))


@pytest.fixture(scope="module")
def plain(frame):
    return netid.infer(frame)


@pytest.mark.parametrize(
    "factors",
    [1e100, 1e-170, 3e25, 3e-25, 1e290, [1e100, 1e-170, 1, 1e-170, 1e100, 1e-170, 1, 1e100]],
    ids=str,
)
def test_scaling_changes_no_edge_and_scales_the_forecasts(frame, plain, factors, tmp_path):
    netid.write(netid.infer(frame * factors), tmp_path / "model.npz")
    network = netid.load(tmp_path / "model.npz")
    assert len(plain.edges) > 2
    pd.testing.assert_frame_equal(
        network.edges.drop(columns="gain"), plain.edges.drop(columns="gain"), rtol=1e-3
    )
    found, expected = netid.forecast(network, frame * factors), netid.forecast(plain)
    for part in "mean", "lower", "upper":
        np.testing.assert_allclose(getattr(found, part) / factors, getattr(expected, part), atol=0.01)
    for name in "a", "total":
        assert network[name].cod(frame * factors) == pytest.approx(plain[name].cod(frame), abs=1e-4)
    np.testing.assert_allclose(netid.spillovers(network).total, netid.spillovers(plain).total, rtol=1e-3)


@pytest.mark.parametrize(
    "task", [lambda data: netid.place(data, 2), lambda data: netid.OnlineNetwork().update(data)]
)
def test_what_works_in_own_units_refuses_by_name(frame, task):
    with pytest.raises(netid.InputError, match=r"'b' has values of about 1e-170.*another unit"):
        task(frame.assign(b=frame["b"] * 1e-170))


def test_a_mark_of_overflow_is_an_outage(frame):
    spoilt = frame.copy()
    spoilt.iloc[50, 2] = np.finfo(float).max
    transform = netid.infer(spoilt).transforms["c"]
    assert (transform.masked, transform.unit) == ({"outage values": 1}, 1)


@pytest.mark.parametrize("factor", [1e305, 1e-310])
def test_a_channel_at_the_end_of_the_floats_is_set_aside_for_that(frame, factor):
    assert "1e-300 to 1e+300" in netid.infer(frame.assign(c=frame["c"] * factor)).transforms["c"].set_aside
