import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netid


def period(seed, size=0.5, lag=2, noise=1.0, rows=600):
    """a drives b as asked, and b drives c always."""
    values = np.random.default_rng(seed).standard_normal((rows, 4)) * [1, 1, noise, 1]
    values[lag:, 1] += size * values[:-lag, 0]
    values[1:, 2] -= 0.6 * values[:-1, 1]
    return pd.DataFrame(values, columns=list("abcd"))


@pytest.mark.parametrize(
    ("later", "word"),
    [
        ({"size": 0}, "vanished"),
        ({"size": -0.5}, "reversed"),
        ({"size": 1}, "strengthened"),
        ({"size": 0.2}, "weakened"),
        ({"lag": 4}, "changed shape"),
    ],
)
def test_each_kind_of_change_is_found_alone(later, word):
    result = netid.contrast(period(0), period(1, **later))
    assert result.changes[["source", "target", "change"]].to_numpy().tolist() == [["a", "b", word]]
    assert result.answer.endswith(f"changed: a -> b {word}.") and word in result._repr_html_()
    weights = result.changes.loc[0, ["weight_before", "weight_after"]].tolist()
    assert weights == pytest.approx(np.log1p(np.square([0.5, later.get("size", 0.5)])), abs=0.1)


def test_a_link_that_vanishes_gains_from_its_own_hypothesis(monkeypatch):
    def doubt():
        return 1 - netid.contrast(period(1, size=0.25), period(10, size=0)).links["probability"][0]

    with_it = doubt()
    monkeypatch.setattr("netid.analysis.contrast._KINDS", (1, 0, 0))
    assert with_it < 0.7 * doubt()


def test_another_level_noise_or_order_of_columns_is_no_change():
    result = netid.contrast(period(0), (period(1, noise=4) + 10).iloc[:, ::-1])
    assert result.changes.empty and result.answer.endswith("none is seen to change.")
    (steady,) = result.links.query("source == 'b' and target == 'c'").itertuples()
    assert steady.weight_before > 4 * steady.weight_after


def test_a_shift_within_a_period_is_no_change():
    days = (netid.simulate.plant(fault=fault).frame.iloc[:, :5] for fault in (False, True))
    assert netid.contrast(*days).changes.empty


def test_a_change_that_no_link_accounts_for_is_told_by_its_target():
    later = period(1)
    later["c"] = lfilter([1], [1, -0.5], later["c"])
    result = netid.contrast(period(0), later)
    assert result.changes.empty and result.unplaced == ("c",) and "behaviour of c changed" in result.answer


def test_one_record_can_be_split():
    frame = pd.concat([period(0, size=0), period(1)]).set_axis(
        pd.date_range("2024-01-01", periods=1200, freq="h")
    )
    result = netid.contrast(frame, split="2024-01-26")
    assert result.rows == (600, 600) and list(result.changes["change"]) == ["appeared"]


def test_a_source_that_one_period_lacks_is_unknown_and_not_changed():
    result = netid.contrast(period(0), period(1).assign(a=np.nan))
    assert result.changes.empty and "a -> b" in result.notes[-1]


def test_records_without_links_have_nothing_to_test():
    result = netid.contrast(period(0)[["a", "d"]], period(1)[["a", "d"]])
    assert result.links.empty and "none to test" in result.summary()


def timed(step):
    return period(0).set_axis(pd.date_range("2024", periods=600, freq=step))


@pytest.mark.parametrize(
    ("periods", "options", "message"),
    [
        ([period(0)], {}, "needs two periods"),
        ([period(0), period(1)], {"split": 5}, "needs two periods"),
        ([period(0)], {"split": 900}, "split must lie inside the record, from 0 to 599"),
        ([period(0), period(1, rows=12)], {}, "second period is too short: it has 12 rows"),
        ([period(0).drop(columns="d"), period(1)], {}, "first period lacks 'd'"),
        ([timed("h"), timed("D")], {}, "different steps"),
    ],
)
def test_bad_input_is_named(periods, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.contrast(*periods, **options)


def test_the_summary_dates_the_periods():
    frame = period(0, rows=100).set_axis(pd.date_range("2024-01-01", periods=100))
    assert (
        netid.contrast(frame, split="2024-03-01", lags=2)
        .summary()
        .endswith(
            "has 60 rows (2024-01-01 to 2024-02-29), and the second 40 rows (2024-03-01 to 2024-04-09)."
        )
    )
