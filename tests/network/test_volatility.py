"""``infer(volatility=True)``, and what the rest of netid does with such a network."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.optimize import minimize
from scipy.stats import t as student

import netid
from netid import simulate
from netid.cli import program
from netid.network import volatility

CASE = simulate.volatility(seed=3, channels=5, links=2)


def edges(data, **options):
    return set(netid.infer(data, volatility=True, **options).graph.edges)


@pytest.fixture(scope="module")
def network():
    return netid.infer(CASE.frame, volatility=True)


def test_prices_and_returns_give_the_true_graph_which_the_levels_lack(network):
    assert set(network.graph.edges) == set(CASE.truth.edges) == edges(np.log(CASE.frame).diff())
    assert netid.infer(CASE.frame).edges.empty


def test_a_quick_market_makes_no_edges():
    frame = simulate.volatility(seed=1, links=0, market_memory=0.95).frame
    assert len(edges(frame)) <= 1
    assert len(netid.infer(np.log(frame).diff().abs(), raw=True).edges) > 10


def test_a_link_in_the_level_is_no_link_in_turbulence():
    returns = np.random.default_rng(0).standard_normal((3000, 3))
    returns[1:, 1] += 0.9 * returns[:-1, 0]
    assert not edges(returns)


def test_two_prices_are_not_each_others_market():
    case = simulate.volatility(seed=0, channels=2, links=1)
    assert edges(case.frame) >= set(case.truth.edges)  # their common factor may add the reverse


def test_busy_hours_make_no_edges():
    index = pd.date_range("2024-01-01", periods=3000, freq="h")
    sizes = 1 + 3 * (index.hour.to_numpy()[:, None] == [9, 10, 12])
    assert not edges(pd.DataFrame(sizes * np.random.default_rng(0).standard_normal(sizes.shape), index))


def test_scores_are_those_of_the_likeliest_student_model():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(20_000)
    shocks, freedom = rng.standard_t(8, len(x)) * np.exp(0.3 * x), volatility._FREEDOM
    best = minimize(
        lambda c: -student.logpdf(shocks, freedom, scale=np.exp(c[0] + c[1] * x)).mean(), [0, 0]
    ).x
    ratios = (shocks / np.exp(best[0] + best[1] * x)) ** 2
    expected = (freedom + 1) * ratios / (freedom + ratios)
    assert volatility.student_scores(shocks**2, x[:, None]) == pytest.approx(expected, abs=0.01)


def test_knowledge_gaps_and_useless_channels():
    first, _ = CASE.truth.edges
    frame = CASE.frame.assign(flat=1.0, cents=100 * CASE.frame["c4"])
    frame.iloc[500:600, 0] = np.nan
    network = netid.infer(frame, volatility=True, forbid=[first])
    assert len(network.edges) == 1 and first not in network.graph.edges
    assert network.transforms["flat"].set_aside == "constant"


def test_words_speak_of_turbulence_also_after_saving(network, tmp_path):
    netid.write(network, tmp_path / "model.npz")
    summary = netid.load(tmp_path / "model.npz").summary()
    assert summary == network.summary()
    assert "turbulence, not level" in summary and "passes turbulence to" in summary and "rises" not in summary
    netid.write(network, tmp_path / "report.html")
    assert "Whose turbulence passes to whom" in (tmp_path / "report.html").read_text("utf-8")
    assert "turbulence, not level" in netid.rolling(CASE.frame, 3000, 1000, volatility=True).summary()


@pytest.mark.parametrize(
    "use",
    [
        lambda network: network["c0"].predict(CASE.frame),
        lambda network: network["c0"].residuals(CASE.frame),
        lambda network: network["c0"].cod(CASE.frame),
        lambda network: netid.forecast(network, CASE.frame),
        lambda network: netid.diagnose(network, CASE.frame),
        lambda network: netid.diagnose(CASE.frame, CASE.frame, volatility=True),
        lambda network: netid.compare(CASE.frame, volatility=True),
        lambda network: netid.step_response(network, "c0", "c1"),
        netid.responses,
        netid.spectra,
        netid.spillovers,
    ],
)
def test_what_needs_values_is_refused(network, use, tmp_path):
    netid.write(network, tmp_path / "model.npz")
    for each in (network, netid.load(tmp_path / "model.npz")):
        with pytest.raises(netid.InputError, match="volatility"):
            use(each)


def test_a_question_about_levels_is_not_answered_for_turbulence(network):
    with pytest.raises(netid.InputError, match="volatility"):
        netid.granger(network, "c0", "c1")


def test_a_placebo_plants_no_link_in_the_level():
    found = netid.placebo(CASE.frame, volatility=True)
    assert found.crossing.empty and found.planted.empty and "turbulence" in found.summary()


def test_the_command(tmp_path):
    CASE.frame.to_csv(tmp_path / "prices.csv")
    line = ["infer", str(tmp_path / "prices.csv"), "--volatility", "-o", str(tmp_path / "edges.csv")]
    assert "passes turbulence to" in CliRunner().invoke(program, line).stdout
    table = pd.read_csv(tmp_path / "edges.csv")
    assert set(zip(table["source"], table["target"], strict=True)) == set(CASE.truth.edges)
