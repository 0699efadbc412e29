"""Time as loggers, simulators and weather services write it."""

import pickle

import numpy as np
import pandas as pd
import pytest

import netid
from netid.records import describe_lag, future_index, step_from_text, step_to_text

HOURS = pd.date_range("2024-01-10", periods=120, freq="h")


def written(frame, name="time", **columns):
    """The frame as text, with these columns in place of its index."""
    return pd.DataFrame(columns, frame.index).rename(columns={"time": name}).join(frame).to_csv(index=False)


@pytest.mark.parametrize("rows", [120, 900])
@pytest.mark.parametrize("mark", ["-", ""])
def test_the_complete_one_of_two_time_columns_is_taken(read, series, same, rows, mark):
    frame = series(rows)
    fixes = np.where(
        np.arange(rows) < rows // 3, mark, frame.index.strftime("%a %b %d %H:%M:%S GMT+01:00 %Y")
    )
    same(read(written(frame, gps=fixes, device=frame.index.strftime("%d-%b-%Y %H:%M:%S.%f"))), frame)


@pytest.mark.parametrize(
    "form",
    [
        "{0:%d.%m.%Y %H:%M} - {1:%d.%m.%Y %H:%M} (CET/CEST)",
        "{0:%d/%m/%Y %H:%M:%S} – {1:%d/%m/%Y %H:%M:%S}",
        "{0:%Y-%m-%d %H:%M} to {1:%H:%M}",
        "{0:%Y-%m-%dT%H:%M:%S.0}/{1:%Y-%m-%dT%H:%M:%S.0}",
    ],
)
def test_an_interval_is_known_by_its_start(read, series, same, form):
    frame = series(HOURS)
    same(read(written(frame, MTU=[form.format(t, t + HOURS.freq) for t in HOURS])), frame)


def test_intervals_of_days_of_clocks_and_with_zones(read, series, same):
    weeks = series(pd.date_range("2024-01-07", periods=30, freq="7D"))
    same(read(written(weeks, Week=[f"{t:%F} - {t + pd.Timedelta(days=6):%F}" for t in weeks.index])), weeks)
    spans = [f"{t:%H:%M} - {t + HOURS.freq:%H:%M}" for t in HOURS]
    same(read(written(series(HOURS), Date=HOURS.date, Hours=spans)), series(HOURS))
    spans = [f"{t:%d.%m.%Y %H:%M} - {t + HOURS.freq:%d.%m.%Y %H:%M} (UTC)" for t in HOURS]
    same(read(written(series(HOURS), MTU=spans)), series(HOURS.tz_localize("UTC")))


@pytest.mark.parametrize("zones", ["{0} - {1} (CET/CEST)", "{0}{2} - {1}{2}"])
def test_intervals_across_a_clock_change(read, series, zones):
    frame = series(pd.date_range("2023-10-20", periods=400, freq="h", tz="Europe/Berlin"))
    spans = [
        zones.format(f"{t:%d.%m.%Y %H:%M}", f"{t + HOURS.freq:%d.%m.%Y %H:%M}", f" ({t:%Z})" * (t.day == 29))
        for t in frame.index
    ]
    np.testing.assert_array_equal(read(written(frame, MTU=spans)).frame, frame)


@pytest.mark.parametrize("every", [3, 8, 119])
def test_late_stamps_stay_in_their_hour(read, series, same, every):
    frame = series(HOURS)
    late = pd.to_timedelta(5 * (np.arange(120) % every == 1), unit="min")
    same(read(frame.set_axis(HOURS + late).to_csv()), frame)


def test_clock_fields_without_leading_zeros(read, series, same):
    frame = series(index := pd.date_range("2024-05-14 08:58:50", periods=100, freq="2s"))
    clocks = [f"{t.hour}:{t.minute}:{t.second}" for t in index]
    same(read(written(frame, Date="14.5.2024", Time=clocks)), frame)
    same(read(written(frame, time=[f"2024/5/14 {clock}" for clock in clocks])), frame)


@pytest.mark.parametrize("form", ["%m/%d  %H:%M:%S", "%d.%m. %H:%M", "%b %d %H:%M:%S", "%d-%b %H:%M"])
@pytest.mark.parametrize("start", ["2001-07-03", "2001-12-29", "2000-02-27"])
def test_stamps_without_a_year(read, series, same, form, start):
    frame = series(pd.date_range(start, periods=120, freq="h"))
    same(read(frame.to_csv(date_format=form)), frame)


@pytest.mark.parametrize("name", ["MST", "Hour_Minute", "Hour", "lokal"])
def test_day_of_the_year_and_a_clock_as_a_number(read, series, same, name):
    frame = series(index := pd.date_range("2023-12-30", periods=300, freq="15min"))
    clock = 100 * index.hour + index.minute
    same(read(written(frame, name, Year=index.year, DOY=index.day_of_year, time=clock)), frame)


def test_numbered_stations_beside_a_date_are_no_clock(read, series):
    frame = series(pd.date_range("2024-01-01", periods=30), names=["101", "205", "310", "415"])
    long = frame.reset_index().melt("time", var_name="site").sort_values("time", kind="stable")
    assert list(read(long.to_csv(index=False)).frame) == list(frame)


@pytest.mark.parametrize(
    "form",
    ["%Y,%m,%d,%H", "%Y,%m,%d,%H,0", "%Y,%j,%m,%d,%H,%M", "%Y,%j,%H%M", "7,%Y,%j,%H%M", "%Y%m%d,%H%M"],
)
def test_parts_of_a_time_with_no_header(read, series, form):
    frame = series(HOURS)
    record = read(frame.to_csv(header=False, date_format=form).replace('"', ""))
    assert list(record.frame.index) == list(HOURS)
    np.testing.assert_array_equal(record.frame, frame)


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d.%m.%y,%H:%M", "%m/%d/%Y,%H"])
def test_running_hours_tell_the_day_from_the_month(read, series, same, form):
    frame = series(pd.date_range("2020-04-05 08:00", periods=40, freq="h"))
    header = "date,hour," if "," in form else "date,"
    text = frame.to_csv(date_format=form).replace('"', "").replace("time,", header)
    same(read(text), frame)
    with pytest.raises(netid.InputError, match="--dayfirst"):
        read("".join(text.splitlines(keepends=True)[:12]))


@pytest.mark.parametrize("leap", [2004, 2005])
def test_a_typical_year_is_one_run(read, series, same, leap):
    starts = pd.date_range("2001-01-01", "2001-12-31 23:00", freq="h")
    frame = series(starts + pd.Timedelta(hours=1))
    years = np.array([1995, leap, leap, 1988, 1989, 1989, 2010, 1999, 1991, 1992, 1993, 1987])[
        starts.month - 1
    ]
    dates = starts.strftime("%m/%d/") + years.astype(str)
    same(read(written(frame, Date=dates, Time=[f"{hour + 1}:00" for hour in starts.hour])), frame)
    parts = {"y": years, "m": starts.month, "d": starts.day, "h": starts.hour + 1, "min": 60}
    bare = read(written(frame, **parts).partition("\n")[2])
    assert list(bare.frame.index) == list(frame.index) and bare.frame.shape[1] == 3


def test_the_same_month_of_several_years_keeps_its_years(read, series, same):
    index = pd.date_range("2019", "2022", freq="D")
    frame = series(index[index.month == 7])
    same(read(frame.to_csv()), frame)


@pytest.mark.parametrize("name", ["Date", "Month", "yyyy.mm"])
@pytest.mark.parametrize("rows", [11, 60])
def test_months_as_decimals(read, series, same, name, rows):
    frame = series(months := pd.date_range("1871-01", periods=rows, freq="MS"))
    fraction = months.year + (months.month - 0.5) / 12
    same(
        read(written(frame, name, time=months.year + months.month / 100, **{"Date Fraction": fraction})),
        frame,
    )


@pytest.mark.parametrize("freq", ["D", "h", "10min"])
def test_spreadsheet_days_under_time(read, series, same, freq):
    frame = series(index := pd.date_range("2024-01-10", periods=60, freq=freq))
    days = (index - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    same(read(frame.set_axis(days).reset_index(names="time").melt("time").to_csv(index=False)), frame)


@pytest.mark.parametrize(("name", "step"), [("time", 0.1), ("Time (s)", 1)])
def test_seconds_of_the_day_are_no_spreadsheet_days(read, series, name, step):
    assert read(written(series(), name, time=45_000 + step * np.arange(40))).step == pytest.approx(step)


@pytest.mark.parametrize(
    ("name", "delay"),
    [
        ("Time (sec)", "1.5 s"), ("time_s", "1.5 s"), ("t [ms]", "1.5 ms"), ("Time/min", "1.5 min"),
        ("Elapsed time (hours)", "1.5 h"), ("Time in seconds", "1.5 s"), ("time", "1.5 time units"),
    ],
)  # fmt: skip
def test_a_heading_gives_delays_their_unit(read, series, name, delay):
    record = read(written(series(), name, time=np.arange(40) / 2))
    assert record.step == 0.5 and future_index(record, 1)[0] == 20
    for step in (
        record.step,
        step_from_text(step_to_text(record.step)),
        pickle.loads(pickle.dumps(record.step)),
    ):
        assert describe_lag(3, step) == f"3 samples, {delay}"


def test_files_in_different_units_join(write, series):
    one = write(written(series(names=["a"]), "t (s)", time=np.arange(40)), "a.csv")
    two = write(written(series(names=["b"]), "t (ms)", time=np.arange(40) * 1000), "b.csv")
    assert netid.read(one, two).frame.dropna().shape == (40, 2)
    assert describe_lag(1, netid.read(one, two, step="2s").step) == "1 sample, 2 s"


@pytest.mark.parametrize(("freq", "step"), [("h", "15min"), ("15min", "10min"), ("MS", "1D"), ("W", "1B")])
def test_a_step_finer_than_the_data_is_refused(read, series, freq, step):
    with pytest.raises(netid.InputError, match="--step is finer than the data"):
        read(series(pd.date_range("2024", periods=40, freq=freq)).to_csv(), step=step)


@pytest.mark.parametrize("form", ["%Y-%m-%d\xa0%H:%M", "%Y-%m-%d,%I:%M\u202f%p"])
def test_spaces_that_do_not_break(read, series, same, form):
    text = series(HOURS).to_csv(date_format=form).replace('"', "")
    same(read(text.replace("time", "date,time") if "," in form else text), series(HOURS))
