from datetime import date

import numpy as np
import pandas as pd
import pytest

import netid


@pytest.fixture
def hourly(tmp_path):
    times = pd.date_range("2024-02-27", "2024-04-02", freq="h", name="time")
    pd.DataFrame(np.random.default_rng(0).random((len(times), 2)), times, ["a", "b"]).to_csv(
        tmp_path / "h.csv"
    )
    return tmp_path / "h.csv"


@pytest.mark.parametrize(
    ("since", "until", "first", "last"),
    [
        ("2024-03", "2024-03", "2024-03-01 00:00", "2024-03-31 23:00"),
        (None, "2024Q1", "2024-02-27 00:00", "2024-03-31 23:00"),
        (2024, date(2024, 2, 28), "2024-02-27 00:00", "2024-02-28 23:00"),
        ("2024-03-13 08:00", pd.Timestamp("2024-03-14"), "2024-03-13 08:00", "2024-03-14 00:00"),
    ],
)
def test_both_ends_count_whole(hourly, since, until, first, last):
    record = netid.read(hourly, since=since, until=until)
    assert record.frame.equals(netid.read(hourly).frame[first:last])
    assert record.runs == (slice(0, len(record.frame)),) and "(--since, --until)" in record.notes[-1]


def test_a_time_is_local_unless_it_has_a_zone(hourly):
    for since, hour in (("2024-04-01 08:00", 8), ("2024-04-01T08:00Z", 17), ("2024-04-01 08:00+01:00", 16)):
        assert netid.read(hourly, timezone="Asia/Tokyo", since=since).frame.index[0].hour == hour


def test_numeric_times_cut_every_run(tmp_path):
    values = np.random.default_rng(0).random((60, 2))
    table = pd.DataFrame(values, columns=["a", "b"]).assign(
        run=np.arange(60) // 20, time=np.arange(60) % 20 / 2
    )
    table.to_csv(tmp_path / "runs.csv", index=False)
    record = netid.read(tmp_path / "runs.csv", since="2", until=4)
    assert record.runs == (slice(0, 5), slice(5, 10), slice(10, 15))
    assert record.frame.iloc[5].tolist() == pytest.approx(values[24])
    with pytest.raises(netid.InputError, match="no dates, so since must be a number"):
        netid.read(tmp_path / "runs.csv", since="2024-01-01")


@pytest.mark.parametrize(
    ("period", "message"),
    [
        ({"since": "01/03/2024"}, "since must be a date with the year first"),
        ({"until": "2024-13-45"}, "until must be a date"),
        ({"since": "2025"}, "no row since 2025: the record runs from 2024-02-27"),
        ({"since": "2024-03-02", "until": "2024-03-01"}, "no row since 2024-03-02 and until 2024-03-01"),
        ({"since": "2024-03-01 08:00Z"}, "the record has none"),
    ],
)
def test_a_bad_period_is_named(hourly, period, message):
    with pytest.raises(netid.InputError, match=message):
        netid.read(hourly, **period)
