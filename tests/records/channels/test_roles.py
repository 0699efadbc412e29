import numpy as np
import pandas as pd
import pytest

import netid
from netid.records import as_record

DAYS = pd.bdate_range("2022-01-03", periods=300, name="Data")


def bars(seed, names, overnight=0.0):
    """Open, high, low, close, volume and number of trades, from a price that moves within each day."""
    random = np.random.default_rng(seed)
    moves = random.normal(0, 0.002, (len(DAYS), 25))
    moves[:, 0] = random.normal(0, 0.01 * overnight, len(DAYS))
    path = 100 * np.exp(moves.cumsum()).reshape(moves.shape)
    fields = [path[:, 0], path.max(1), path.min(1), path[:, -1], *random.integers(50, 9000, (2, len(DAYS)))]
    return pd.DataFrame(dict(zip(names, fields, strict=True)), DAYS).round(2)


FRENCH = ["Prix d'ouverture", "Plus haut", "Plus bas", "Dernier", "Titres", "Transactions"]
KOREAN = ["시가", "고가", "저가", "종가", "거래량", "건수"]
ENGLISH = ["Open", "High", "Low", "Close", "Volume USD", "Number of trades"]


@pytest.mark.parametrize("overnight", [0, 1])
@pytest.mark.parametrize("names", [(FRENCH, FRENCH), (KOREAN, ENGLISH), (ENGLISH, ENGLISH)])
def test_bars_in_any_language_give_their_closes(write, names, overnight):
    one, two = (bars(seed, own, overnight) for seed, own in enumerate(names))
    paths = (
        write(one[::-1].to_csv(), "x_one.csv"),
        write(two.iloc[:, [3, 0, 1, 2, 5, 4]].to_csv(), "x_two.csv"),
    )
    frame = as_record(list(paths)).frame
    assert list(frame) == ["x_one", "x_two"]
    np.testing.assert_array_equal(frame, np.c_[one.iloc[:, 3], two.iloc[:, 3]])


@pytest.mark.parametrize("form", ["{field} {name}", "{name}_{field}"])
@pytest.mark.parametrize("fields", [FRENCH, ENGLISH])
def test_bars_side_by_side_leave_other_channels_alone(form, fields):
    parts = {
        name: bars(seed, [form.format(field=field, name=name) for field in fields])
        for seed, name in enumerate(["B", "BRK B", "C"])
    }
    frame = as_record(pd.concat(parts.values(), axis=1).assign(rate=np.arange(300) % 7)).frame
    assert list(frame) == [*parts, "rate"]
    np.testing.assert_array_equal(frame["BRK B"], parts["BRK B"].iloc[:, 3])


@pytest.mark.parametrize("seed", range(5))
def test_sensors_between_their_extremes_are_no_bars(seed):
    random, columns = np.random.default_rng(seed), {}
    for room in ("hall", "lab"):
        probes = 50 + random.normal(size=(300, 1)).cumsum(0) + random.normal(size=(300, 3))
        columns |= {f"{room} a": probes[:, 0], f"{room} b": probes[:, 1]}
        columns |= {f"{room} top": probes.max(1), f"{room} bottom": probes.min(1)}
    assert list(as_record(pd.DataFrame(columns)).frame) == list(columns)


def test_codes_of_source_and_uncertainty_are_no_channels(read, series, same):
    frame = series(names=["Sun (W/m2)", "Air (C)"]).assign(**{"Heat source": [0, 1] * 20})
    codes = {"Sun source": [1, 2] * 20, "Sun uncert (%)": np.arange(40) * 7 % 30, "Air uncert (code)": 8}
    same(read(frame.assign(**codes).to_csv()), frame)


@pytest.mark.parametrize(
    ("name", "period", "first"), [("Sample Index", 256, 0), ("tick", 16, 5), ("pk", 100, 7)]
)
def test_a_counter_that_wraps_is_no_channel_and_starts_no_run(read, series, name, period, first):
    frame = series(300)
    record = read(frame.assign(**{name: (first + np.arange(300)) % period}).to_csv(index=False))
    np.testing.assert_array_equal(record.frame, frame)
    assert len(record.runs) == 1


def test_runs_of_equal_length_are_no_wrap(read, series):
    assert len(read(series(768).set_axis([*range(256)] * 3).to_csv()).runs) == 3


def test_values_beyond_a_limit_are_no_gaps(read, series):
    record = read(series(6).assign(low=["<1", "<1", "< 0.5", "<1", "3", ">90"]).to_csv())
    assert record.frame["low"].tolist() == [0.5, 0.5, 0.25, 0.5, 3, 90]
    assert "half their limit" in record.notes[0]


def test_a_name_in_another_case_is_the_same_channel_unless_both_report(read, series, same):
    frame = series(names=["Hall", "mW", "MW"])
    long = frame.reset_index().melt("time", var_name="sensor")
    long.loc[[0, 7, 8], "sensor"] = ["hall", "HALL", "HALL"]
    same(read(long.to_csv(index=False)), frame)


def test_a_record_shows_itself_in_a_notebook(read, series):
    view = read(series(names=["<b>flow", "level"]).assign(**{"<i>": "fine"}).to_csv())._repr_html_()
    assert "2 channels, 40 rows" in view and "1 h" in view and "<table" in view
    assert "&lt;b&gt;flow" in view and "&lt;i&gt;" in view and "<i>" not in view


def test_the_polish_twins_give_two_nodes(write):
    polish = ["Otwarcie", "Najwyzszy", "Najnizszy", "Zamkniecie", "Wolumen", "LOP"]
    record = netid.read(*(write(bars(seed, polish).to_csv(), f"{seed}.csv") for seed in range(2)))
    assert (record.frame.shape[1], list(as_record(record).frame)) == (12, ["0", "1"])


def test_counted_samples_whose_times_come_in_bursts_are_taken_in_order(read, series, same):
    rows = np.arange(600)
    steady = series(pd.Timestamp("2024-01-15") + pd.to_timedelta(4 * rows, unit="ms"))
    same(read(steady.assign(sample=rows % 256).to_csv()), steady)
    received = steady.set_axis(steady.index.floor("200ms")).assign(sample=rows % 256)
    same(read(received.to_csv()), steady.reset_index(drop=True))


def test_a_table_far_wider_than_long_gets_a_hint(read, series):
    across = series(100).reset_index(drop=True).T
    for record in (read(across.to_csv()), as_record(across.to_numpy())):
        assert "transpose" in record.notes[-1]
    assert not as_record(across.T).notes
