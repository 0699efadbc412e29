"""Each kind of term's columns against their definition."""

from dataclasses import replace

import numpy as np
import pytest

from netid import simulate
from netid.nodes.statistics import RecordStatistics
from netid.preparation.prepare import prepare
from netid.records import as_record
from netid.terms.curve import CURVES, Curve
from netid.terms.delayed import Delayed
from netid.terms.dictionary import Dictionary
from netid.terms.factor import Factor
from netid.terms.innovations import Innovations
from netid.terms.lags import Lags
from netid.terms.level import Level
from netid.terms.memory import Memory
from netid.terms.own import OwnPast
from netid.terms.prediction import Prediction
from netid.terms.product import Product
from netid.terms.removed import Removed
from netid.terms.season import Season
from netid.terms.term import Horizon, Signals

ROWS, FIRST = 960, 300  # no term reaches back further than FIRST
HORIZON = Horizon(5)
TIMES = np.arange(FIRST, ROWS)


@pytest.fixture(scope="module")
def frame():
    """c0 and c1 have a cycle of 48 rows, and c2 is a random walk."""
    walk = np.random.default_rng(0).standard_normal(ROWS).cumsum()
    return simulate.nuisance("cycle", False, channels=2, samples=ROWS).frame.assign(c2=walk)


@pytest.fixture(scope="module")
def signals(frame):
    prepared, rng = prepare(as_record(frame)), np.random.default_rng(1)
    return Signals(prepared, prepared.levels, rng.standard_normal((3, ROWS)), rng.standard_normal((2, ROWS)))


def columns(signals, term):
    """As the search sees them, one a row."""
    design = RecordStatistics(signals, np.zeros(ROWS), np.ones(ROWS), ROWS).design([term])
    return design.outputs(np.eye(term.width))[:, FIRST:]


def check(signals, term, expected):
    np.testing.assert_allclose(columns(signals, term), expected, atol=1e-5)


def at(series, lags):
    return np.array([series[TIMES - lag] for lag in lags])


def test_lags_and_own_past(signals):
    check(signals, Lags.offer(signals, HORIZON, 1, 0), at(signals.prepared.values[1], range(1, 6)))
    check(signals, OwnPast.offer(signals, HORIZON, 0, 0), at(signals.prepared.values[0], range(1, 6)))
    assert Lags.offer(signals, HORIZON, 0, 0) is None and OwnPast.offer(signals, HORIZON, 1, 0) is None


def test_a_window_lies_around_its_delay(signals):
    check(signals, Delayed.around(1, 60), at(signals.prepared.values[1], range(58, 68)))
    proposed = replace(signals, proposed={0: [Delayed.around(1, 60)]})
    dictionary = Dictionary.of(proposed, HORIZON)
    assert Delayed.around(1, 60) in dictionary.offer(proposed, 1, 0).terms
    assert Delayed.around(1, 60) not in dictionary.offer(proposed, 1, 2).terms


def test_curves_are_what_least_squares_on_a_line_leaves(signals):
    z = np.clip(signals.prepared.values[1], -4, 4)
    left = [curve(z) - np.polyval(np.polyfit(z, curve(z), 1), z) for curve in CURVES.values()]
    check(signals, Curve(1), np.vstack([at(each / each.std(), range(1, 4)) for each in left]))


def test_products_and_predictions(signals):
    a, b = np.clip(signals.prepared.values[:2], -4, 4)
    check(
        signals, Product(0, first=2, other=1), np.vstack([at(a * b, [2]), at(np.tanh(a) * np.tanh(b), [2])])
    )
    check(replace(signals, predictions={1: a}), Prediction(1), at(a, range(1, 4)))


def test_a_level_is_on_the_scale_of_its_changes(frame, signals):
    walk = frame["c2"].to_numpy() - signals.prepared.transforms[2].baseline(np.arange(ROWS))
    check(
        signals,
        Level.offer(signals, HORIZON, 2, 0),
        at((walk - walk.mean()) / np.diff(walk).std(), range(1, 5)),
    )
    assert Level.offer(signals, HORIZON, 1, 0) is None


def test_innovations_and_factors(signals):
    check(signals, Innovations.offer(signals, HORIZON, 1, 0), at(signals.innovations[1], range(1, 4)))
    for term, factor in zip(Factor.nuisances(signals, HORIZON, [0]), signals.factors, strict=True):
        check(signals, term, at(factor, range(1, 6)))


def test_removed_is_what_a_source_lost(frame, signals):
    (term,) = Removed.nuisances(signals, HORIZON, [0, 1])
    lost = frame["c1"].to_numpy() - signals.prepared.values[1] * signals.prepared.transforms[1].scale
    check(signals, term, at((lost - lost.mean()) / lost.std(), [1]))


def test_memory_is_means_of_blocks_beyond_the_horizon(signals):
    for span in 4, 24:
        term = Memory(0, 8, 6, span)
        past = at(signals.prepared.values[0], range(6, 6 + 8 * span))
        check(signals, term, past.reshape(8, span, -1).mean(axis=1))


def test_season_smooths_the_same_phase_of_earlier_periods(signals):
    (term,), values = Season.nuisances(signals, HORIZON, [0, 1]), signals.prepared.values[0]

    def smoothed(row):
        return sum(0.25 * 0.75**age * value for age, value in enumerate(values[row::-48]))

    check(signals, term, [[smoothed(row - lag) for row in TIMES] for lag in range(47, 51)])


@pytest.mark.parametrize(("kind", "undifferenced"), [(Lags, False), (Lags, True), (Level, True)])
def test_a_filter_gives_the_same_output_as_its_term(signals, kind, undifferenced):
    term, prepared = kind.offer(signals, HORIZON, 2, 0), signals.prepared
    source = prepared.levels[2] if undifferenced else prepared.values[2]
    apart = term.to_filter(7, undifferenced).T @ at(source, range(1, 8)) - columns(signals, term)
    assert np.ptp(apart, axis=1).max() < 1e-4  # a drift goes to the intercept


def test_a_kind_needs_its_signals(signals):
    plain = Signals(replace(signals.prepared, removed={}), {})
    optional = {Innovations, Level, Delayed, Removed, Season}
    assert not optional & set(Dictionary.of(plain, Horizon(5)).kinds)
    assert optional <= set(
        Dictionary.of(replace(signals, proposed={0: [Delayed.around(1, 60)]}), HORIZON).kinds
    )
