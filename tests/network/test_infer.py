"""The default method, end to end."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid import simulate
from netid.network.pooling import choose_edges

SHARED = Path(__file__).parents[3] / "shared"


def scores(make, seeds=2, **options):
    cases = [make(seed=seed) for seed in range(seeds)]
    return [simulate.score(netid.infer(case.frame, **options).graph, case.truth) for case in cases]


@pytest.mark.parametrize(
    ("make", "least"),
    [(simulate.one_lag, 0.85), (simulate.smooth, 0.7), (simulate.hub, 0.95), (simulate.hidden_drivers, 0.8)],
)
def test_networks_are_found(make, least):
    assert np.mean([score.f1 for score in scores(make)]) >= least


@pytest.mark.parametrize("kind", simulate.NUISANCES)
def test_unlinked_channels_give_no_edge(kind):
    assert netid.infer(simulate.nuisance(kind, linked=False).frame).edges.empty


@pytest.mark.parametrize("kind", simulate.PITFALLS)
def test_pitfalls_are_withstood(kind):
    wrong = np.mean([score.wrong for score in scores(lambda seed: simulate.pitfall(kind, seed=seed), 3)])
    assert wrong <= (2 if kind == "small_dense" else 1)


@pytest.mark.parametrize(
    ("case", "f1", "auroc"), [("finance/random-rels_20_1A", 0.75, 0.95), ("dream3/ecoli1", 0, 0.715)]
)
def test_public_benchmarks(case, f1, auroc):
    folder = SHARED / "benchmarks" / case
    if not folder.exists():
        pytest.skip("the benchmark data is not here")
    network = netid.infer(folder / "data.csv")
    truth = nx.from_pandas_edgelist(pd.read_csv(folder / "truth.csv"), create_using=nx.DiGraph)
    truth.add_nodes_from(network.channels)
    assert simulate.score(network.graph, truth).f1 >= f1
    assert simulate.auroc(network.evidence, truth) >= auroc


def test_the_horizon_reaches_a_long_delay():
    assert netid.infer(simulate.delayed().frame).graph.edges["c0", "c1"]["lag"] == 60


def test_short_runs_are_pooled_and_no_lag_reaches_across_them():
    rng = np.random.default_rng(0)
    runs = rng.normal(size=(200, 21, 3))
    runs[:, 1:, 1] += 0.5 * runs[:, :-1, 0]
    runs[1:, 0, 2] = runs[:-1, -1, 0] = 3 * rng.normal(size=199)  # a link only across the seams
    assert list(netid.infer(list(runs)).graph.edges) == [(0, 1)]


@settings(max_examples=6, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from(["clean", "returns", "cycle", "gaps"]),
    seed=st.integers(0, 100),
    jobs=st.integers(2, 3),
)
def test_column_order_units_offsets_and_jobs_change_nothing(kind, seed, jobs):
    frame, rng = (
        simulate.nuisance(kind, channels=12, samples=600, seed=seed).frame,
        np.random.default_rng(seed),
    )
    units = 10 ** rng.uniform(-6, 6, 12)
    changed = ((frame - 3 * frame.std()) * units).iloc[:, rng.permutation(12)]
    first, second = netid.infer(frame, jobs=1), netid.infer(changed, jobs=jobs)
    assert set(first.graph.edges) == set(second.graph.edges)
    np.testing.assert_allclose(second.evidence.loc[frame.columns, frame.columns], first.evidence, atol=1e-2)
    np.testing.assert_allclose(second.edges.weight, first.edges.weight, rtol=1e-3)


@pytest.mark.parametrize("kernel", [None, "diagonal", "tc", "ss2", "dc", "lag", ["TC", "lag"]])
def test_a_pair_is_an_edge_exactly_when_its_filter_is_not_zero(kernel):
    case = simulate.smooth(channels=6, samples=2000)
    network = netid.infer(case.frame, kernel=kernel)
    filters = {(s, t) for t in network for s in network if s != t and network[t].filters[s].any()}
    assert filters == set(network.graph.edges)
    assert simulate.score(network.graph, case.truth).f1 > 0.75
    assert (network.edges.weight > 0).all() and (network.edges.probability > 0.5).all()
    used = {atom["kernel"] for node in network.nodes.values() for atom in node.details["atoms"]}
    assert kernel is None or used <= set(network.settings.kernel)


def test_edges_are_the_longest_head_within_the_rate():
    probability = np.array([0.6, 0.999, 0.4, 0.9, np.nan, 0.97])
    odds = np.log(probability / (1 - probability))
    assert choose_edges(odds, 0.05).tolist() == [False, True, False, True, False, True]
    assert choose_edges(odds, 0.9).tolist() == [True, True, False, True, False, True]


def test_a_pair_without_overlap_is_unknown_and_an_unusable_column_stays_a_marked_node():
    frame = simulate.nuisance("clean", linked=False, channels=4).frame.assign(fixed=1.0)
    frame.iloc[:750, 0] = frame.iloc[750:, 1] = np.nan
    network = netid.infer(frame)
    assert set(network.unknown) == {("c0", "c1"), ("c1", "c0")}
    assert np.isnan(network.evidence.loc["c0", "c1"])
    assert network.graph.nodes["fixed"] == {"set_aside": "constant"}
    assert "Set aside (constant): fixed." in network.summary()


def test_the_summary_says_whether_a_driver_was_allowed_for():
    frame = simulate.hidden_drivers(channels=12).frame
    assert "An unmeasured driver was allowed for" in netid.infer(frame).summary()
    assert "no unmeasured driver was allowed for" in netid.infer(frame, raw=True).summary()


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda frame: frame[["c0"]], {}, "one channel"),
        (lambda frame: frame.astype(str) + "x", {}, "numeric|number"),
        (lambda frame: frame.head(25), {"lags": 20}, "Too few rows"),
        (lambda frame: frame.assign(c1=np.inf), {}, "c1"),
        (lambda frame: frame * 0, {}, "constant"),
        (lambda frame: frame, {"lags": 0}, "lags"),
        (lambda frame: frame, {"fdr": 1.5}, "fdr"),
        (lambda frame: frame, {"kernel": "rbf"}, "kernel"),
        (lambda frame: frame, {"method": "var"}, "method"),
        (lambda frame: frame, {"gamma": -1}, "gamma"),
        (lambda frame: frame, {"jobs": 0}, "jobs"),
    ],
)
def test_bad_input_is_refused_by_name(change, options, cause):
    with pytest.raises(netid.InputError, match=cause):
        netid.infer(change(simulate.one_lag(channels=3).frame), **options)


def test_an_unknown_target_gets_a_suggestion():
    with pytest.raises(netid.InputError, match="Did you mean 'kitchen'"):
        netid.identify(simulate.building(samples=200).frame, "kitchn")


ODD = {
    "noise": lambda rng, n: rng.normal(size=n),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "smooth": lambda rng, n: rng.normal(size=n).cumsum().cumsum(),
    "growth": lambda rng, n: np.exp(rng.normal(0.05, 0.1, n).cumsum()),
    "switch": lambda rng, n: rng.random(n).round(),
    "one event": lambda rng, n: 1.0 * (np.arange(n) == rng.integers(n)),
    "one step": lambda rng, n: 1.0 * (np.arange(n) > rng.integers(n)),
    "wave": lambda rng, n: np.sin(np.arange(n) * rng.uniform(0, 3)),
    "decay": lambda rng, n: 0.9 ** np.arange(n),
    "counts": lambda rng, n: rng.poisson(0.3, n).cumsum() * 1.0,
    "wild": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "huge": lambda rng, n: 1e100 * rng.normal(size=n),
    "tiny": lambda rng, n: 1e-100 * rng.normal(size=n),
    "sparse": lambda rng, n: np.where(rng.random(n) < 0.8, np.nan, rng.normal(size=n)),
    "late": lambda rng, n: np.where(np.arange(n) < rng.integers(n), np.nan, rng.normal(size=n)),
}


@pytest.mark.filterwarnings("error")
@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    kinds=st.lists(st.sampled_from(list(ODD)), min_size=2, max_size=6),
    rows=st.sampled_from([3, 12, 21, 55, 130, 400]),
    runs=st.integers(1, 3),
    echo=st.booleans(),
    raw=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_odd_records_give_finite_results_or_an_input_error(kinds, rows, runs, echo, raw, seed):
    rng = np.random.default_rng(seed)
    data = [np.column_stack([ODD[kind](rng, rows) for kind in kinds]) for _ in range(runs)]
    if echo:  # an exact delayed copy leaves no noise at all
        data = [np.column_stack([run, np.roll(run[:, 0], 1)]) for run in data]
    try:
        network = netid.infer(data, raw=raw, jobs=1)
    except netid.InputError:
        return
    assert np.isfinite(network.edges.select_dtypes("number").to_numpy(float)).all()
    for node in network.nodes.values():
        assert np.isfinite(node.coef).all() and np.isfinite(node.std).all() and np.isfinite(node.intercept)
        assert node.coef[1:].any(axis=1).all()
