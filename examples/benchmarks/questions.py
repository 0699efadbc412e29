"""Score granger, group_graph and contrast on records whose answer is known.

python examples/benchmarks/questions.py
python examples/benchmarks/questions.py level power --seeds 5 --first 100
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress, permutations

import links
import networkx as nx
import numpy as np
import pandas as pd
import tables

import netid
from netid import simulate
from netid.analysis.common.questions import given_the_rest, study_of
from netid.analysis.granger import twins_of
from netid.network.decision.edges import choose
from netid.records import as_record

LEVEL = 0.05
KNOWN = [
    ("german_consumption", "income", "cons"),
    ("oil_gdp", "oil", "gdp"),
    ("us_india", "^GSPC", "^NSEI"),
    ("us_india", "^IXIC", "^NSEI"),
    ("us_india", ["^GSPC", "^IXIC"], "^NSEI"),
]


def rejected(frame: pd.DataFrame, pairs: list[tuple[str, str]]) -> list[bool]:
    """Whether granger's p-value is under 5 %, for many pairs from one study and without its other figures."""
    with study_of(as_record(frame), {}) as study:
        choice, found = choose(study, LEVEL), []
        for source, target in (map(frame.columns.get_loc, pair) for pair in pairs):
            sources = [source, *twins_of(choice, [source], target)]
            found.append(given_the_rest(study, sources, target).addition().p_value < LEVEL)
    return found


def level(seeds: range) -> None:
    """The pairs without a link, in networks that have links elsewhere."""
    tables.header("granger: p < .05 without a link", "Record", "Pairs", "Share", "3 to 7 %")
    for kind in ("clean", "prices", "cycle", "glitches"):
        found = []
        for seed in seeds:
            case = simulate.nuisance(kind, seed=seed, channels=10, samples=1000)
            found += rejected(case.frame, list(nx.complement(case.truth).edges))
        tables.row(kind, len(found), f"{np.mean(found):.1%}", tables.verdict(0.03 <= np.mean(found) <= 0.07))


def lone_link(seed: int, lag: int) -> simulate.Simulation:
    """Two autoregressions of 300 rows. The first drives the second with a size of 0.13."""
    rng = np.random.default_rng(seed)
    system = simulate.linear.System(np.full(2, 0.5), np.array([[0, 1]]), 0.13 * np.eye(1, lag, lag - 1))
    return simulate.simulation.labelled(system.run(system.noise(rng, 300)), system.pairs)


def power(seeds: range) -> None:
    """The F-test is that of a VAR whose order AIC picks, from 1 to 10."""
    from statsmodels.tsa.vector_ar.var_model import VAR

    def many(make: Callable[[int], simulate.Simulation], times: int = 1) -> Iterator[simulate.Simulation]:
        return map(make, range(times * seeds.start, times * seeds.stop))

    cases = {
        "lags 1 to 3, 8 x 200": many(
            lambda seed: simulate.nuisance("clean", seed=seed, channels=8, samples=200)
        ),
        "lags 1 to 5, 8 x 300": many(lambda seed: simulate.one_lag(seed=seed, channels=8, samples=300)),
        "smooth, 8 x 200": many(lambda seed: simulate.smooth(seed=seed, channels=8, samples=200)),
        "a pair at lag 1": many(lambda seed: lone_link(seed, 1), 10),
        "a pair at lag 3": many(lambda seed: lone_link(seed, 3), 10),
    }
    tables.header("granger: p < .05 with a link", "Record", "Links", "netid", "F-test", "At least the F-test")
    for name, records in cases.items():
        ours, theirs = [], []
        for case in records:
            model = VAR(case.frame.reset_index(drop=True))
            fitted = model.fit(max(model.select_order(10).aic, 1))
            ours += rejected(case.frame, pairs := list(case.truth.edges))
            theirs += [fitted.test_causality(target, source).pvalue < LEVEL for source, target in pairs]
        shares = (f"{np.mean(found):.1%}" for found in (ours, theirs))
        tables.row(name, len(ours), *shares, tables.verdict(sum(ours) >= sum(theirs)))


def known(seeds: range) -> None:
    tables.header("granger: published links", "Record", "Answer", "p < .05")
    for name, source, target in KNOWN:
        result = netid.granger(links.FOLDER / "benchmarks/known" / name / "data.csv", source, target)
        tables.row(name, result.answer, tables.verdict(result.p_value < LEVEL))


def groups(seeds: range) -> None:
    """Four groups of eight members."""

    def one_member(seed: int) -> simulate.Simulation:
        case = simulate.leading_group(seed=seed, size=0)
        case.frame["b5"] += 0.3 * case.frame["a2"].shift(2, fill_value=0)
        case.truth.add_edge("a", "b")
        return case

    def market(seed: int) -> simulate.Simulation:
        case = simulate.leading_group(seed=seed)
        case.frame[:] += np.random.default_rng([seed, 1]).standard_normal((len(case.frame), 1))
        return case

    cases = {
        "a's factor leads b's": lambda seed: simulate.leading_group(seed=seed),
        "twice the noise": lambda seed: simulate.leading_group(seed=seed, noise=3),
        "a factor in all groups too": market,
        "one member leads one": one_member,
        "no lead": lambda seed: simulate.leading_group(seed=seed, size=0),
    }
    tables.header("group_graph", "Record", "Runs", "Exactly right", "Missed", "False edges")
    for name, make in cases.items():
        wrong = []
        for case in map(make, seeds):
            found = netid.group_graph(case.frame, {channel: channel[0] for channel in case.frame}).graph.edges
            wrong.append((len(case.truth.edges - found), len(found - case.truth.edges)))
        tables.row(name, len(wrong), wrong.count((0, 0)), *np.sum(wrong, axis=0))


def removal(seed: int, rows: int, size: float | None) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, str]]:
    """Ten channels with 15 links. The first link has this size, or its own, and then it is gone."""
    rng = np.random.default_rng(seed)
    system = simulate.linear.sparse_system(rng, 10)
    system.filters[0] = size * np.sign(system.filters[0]) if size else system.filters[0]
    system = system.stabilised()
    periods = (system, replace(system, pairs=system.pairs[1:], filters=system.filters[1:]))
    before, after = (pd.DataFrame(each.run(each.noise(rng, rows))).add_prefix("c") for each in periods)
    return before, after, tuple(f"c{end}" for end in system.pairs[0])


def by_wald_tests(before: pd.DataFrame, after: pd.DataFrame, lags: int = 3) -> set[tuple[str, str]]:
    """The pairs whose coefficients differ between two VARs of the true order, by Benjamini-Hochberg."""
    from scipy.stats import chi2, false_discovery_control
    from statsmodels.tsa.vector_ar.var_model import VAR

    fits, pairs, p_values = (
        [VAR(each).fit(lags) for each in (before, after)],
        list(permutations(before, 2)),
        [],
    )
    covariance = fits[0].cov_params() + fits[1].cov_params()
    for source, target in pairs:
        taps = [(f"L{lag}.{source}", target) for lag in range(1, lags + 1)]
        change = np.array([fits[1].params.at[tap] - fits[0].params.at[tap] for tap in taps])
        p_values.append(chi2.sf(change @ np.linalg.solve(covariance.loc[taps, taps], change), lags))
    return set(compress(pairs, false_discovery_control(p_values) < LEVEL))


def changes(seeds: range) -> None:
    columns = "Found", "False a run", "Found by Wald tests", "False a run"
    tables.header("contrast: one link is removed", "Size", "Rows a period", *columns)
    for size, rows in ((0.3, 1000), (0.3, 500), (None, 2000), (None, 1000)):
        scores = []
        for seed in seeds:
            before, after, link = removal(seed, rows, size)
            ours = set(map(tuple, netid.contrast(before, after).changes[["source", "target"]].to_numpy()))
            scores.append(
                [(link in each, len(each - {link})) for each in (ours, by_wald_tests(before, after))]
            )
        cells = [
            cell for found, false in np.mean(scores, axis=0) for cell in (f"{found:.0%}", f"{false:.2f}")
        ]
        tables.row(size or "0.1 to 0.35", rows, *cells)


def halves(seeds: range) -> None:
    tables.header("contrast: two halves of one system", "Record", "False changes a run", "Unplaced a run")
    for kind in ("clean", "prices", "cycle", "glitches"):
        frames = (simulate.nuisance(kind, seed=seed, channels=10, samples=2000).frame for seed in seeds)
        results = [netid.contrast(frame[:1000], frame[1000:]) for frame in frames]
        counts = np.mean([(len(each.changes), len(each.unplaced)) for each in results], axis=0)
        tables.row(kind, *(f"{count:.2f}" for count in counts))


def plant(seeds: range) -> None:
    tables.header("contrast: the halves of the Tennessee Eastman plant's normal run", "Answer", "At most 2")
    record = netid.read(links.FOLDER / "benchmarks/tennessee_eastman/normal.csv")
    result = netid.contrast(record, split=record.frame.index[len(record.frame) // 2])
    tables.row(result.answer, tables.verdict(len(result.changes) <= 2))


PARTS = {part.__name__: part for part in (level, power, known, groups, changes, halves, plant)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, default=10, help="how many records of each kind")
    parser.add_argument("--first", type=int, default=100, help="the first seed")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](range(arguments.first, arguments.first + arguments.seeds))
