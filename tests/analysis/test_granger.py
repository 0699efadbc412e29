from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid
from netid.analysis.granger import Granger

KNOWN = Path(__file__).parents[3] / "shared/benchmarks/known"


@pytest.fixture(scope="module")
def frame():
    values = np.random.default_rng(1).standard_normal((600, 4))
    values[2:, 1] += 0.8 * values[:-2, 0]
    values[1:, 2] -= 0.6 * values[:-1, 1]
    return pd.DataFrame(values, columns=["pump", "tank", "valve", "idle"])


def test_a_link_has_its_true_weight_and_gain(frame):
    result = netid.granger(frame, "pump", "tank")
    assert result.p_value < 1e-16 and result.probability > 0.99
    assert result.interval[0] < np.log(1.64) < result.interval[1] < result.weight + 0.15
    assert result.held_out_gain == pytest.approx(0.64 / 1.64, abs=0.08)
    assert result.summary().startswith("Yes: pump helps to predict tank, given 2 other channels (p < 1e-16).")
    assert "Yes: pump" in result._repr_html_()


def test_an_indirect_link_counts_only_without_the_channel_between(frame):
    result = netid.granger(frame, "pump", "valve")
    assert result.answer.startswith("There is no evidence") and result.held_out_gain < 0.01
    assert result.interval[0] == 0 and 0.01 < result.detectable < 0.04
    assert netid.granger(frame.drop(columns="tank"), "pump", "valve").p_value < 1e-6


def test_lists_and_patterns_do_not_depend_on_order_or_units(frame):
    result = netid.granger(frame, ["p*", "idle"], ["valve", "tank"])
    assert result.sources == ("pump", "idle") and list(result.table["p_value"] < 0.05) == [False, True]
    assert result.p_value == pytest.approx(2 * result.table["p_value"].min())
    other = netid.granger(frame.iloc[:, ::-1] * [1, -1000, 1, 0.01], ["idle", "pump"], "valve")
    assert other.p_value == pytest.approx(result.table["p_value"][0], rel=1e-3)


def test_twins_that_the_data_cannot_tell_apart_are_tested_together(frame):
    noise = np.random.default_rng(2).normal(0, 0.1, (2, len(frame)))
    twins = frame[["tank", "idle"]].assign(left=frame["pump"] + noise[0], right=frame["pump"] + noise[1])
    result = netid.granger(twins, "left", "tank")
    assert result.alternatives == ("right",) and result.p_value < 1e-16 < result.table["p_alone"][0]
    assert "left (or right) helps" in result.answer and "cannot tell" in result.summary()


def test_a_curve_and_a_product_help(frame):
    past = frame.shift(1, fill_value=0)
    bent = frame.assign(y=past["pump"] * past["idle"] + past["valve"].abs())
    bent["y"] += np.random.default_rng(3).standard_normal(len(frame))
    for source in ("idle", "valve"):
        result = netid.granger(bent, source, "y")
        assert result.p_value < 1e-10 and result.held_out_gain > 0.15
    assert netid.granger(bent, "idle", "y", linear=True).p_value > 0.001


def test_a_common_factor_does_not_hide_the_group_that_makes_it():
    frame = netid.simulate.leading_group(members=4, samples=600, size=0.4, noise=1).frame
    assert netid.granger(frame, "a?", "b0").p_value < 1e-4 < netid.granger(frame, "c?", "b0").p_value


def test_a_network_brings_its_record_and_options_but_a_saved_one_cannot(frame, tmp_path):
    network = netid.infer(frame, lags=3)
    result = netid.granger(network, "idle", "tank")
    assert result.lags == 3
    assert result.probability == pytest.approx(1 / (1 + np.exp(-network.evidence.loc["idle", "tank"])))
    with pytest.raises(netid.InputError, match="rules it out"):
        netid.granger(netid.infer(frame, inputs="pump"), "tank", "pump")
    netid.write(network, tmp_path / "model.npz")
    for saved in (tmp_path / "model.npz", netid.load(tmp_path / "model.npz")):
        with pytest.raises(netid.InputError, match="a saved model holds none"):
            netid.granger(saved, "pump", "tank")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("pmp", {}, "Did you mean 'pump'"),
        ("*", {}, "'tank' is both a source and a target"),
        ([], {}, "source names no channel"),
        ("flat", {}, "'flat' is not tested: set aside"),
        ("pump", {"inputs": "tank"}, "rules it out"),
        ("pump", {"method": "mkl"}, "no option 'method'"),
    ],
)
def test_bad_input_is_named(frame, source, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.granger(frame.assign(flat=1.0), source, "tank", **options)


@pytest.mark.skipif(not KNOWN.exists(), reason="needs the public data")
@pytest.mark.parametrize(
    ("name", "source", "target"),
    [("german_consumption", "income", "cons"), ("oil_gdp", "oil", "gdp"), ("us_india", "^GSPC", "^NSEI")],
)
def test_published_links(name, source, target):
    assert netid.granger(KNOWN / name / "data.csv", source, target).p_value < 0.05


def test_the_summary_has_no_change_of_nothing_and_no_unexplained_conflict():
    row = {"target": "b", "p_value": 0.24, "probability": 0.96, "weight": 1e-5, "lower": 0, "upper": 0.1}
    row |= {"held_out_gain": -1e-4, "detectable": 0.08, "alternatives": ()}
    summary = Granger(("a",), pd.DataFrame([row]), 1, 8).summary()
    assert "error stays the same." in summary and "weight is under 0.0001" in summary
    assert summary.endswith("other terms could take its place.")
