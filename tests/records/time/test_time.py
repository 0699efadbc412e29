import numpy as np
import pandas as pd
import pytest

import netid
from netid.records import describe_lag, future_index, step_from_text, step_to_text

HOURS = pd.date_range("2024-01-10", periods=120, freq="h")
DAYS = pd.date_range("2023-12-20", periods=60)
MONTHS = pd.date_range("1998-01-01", periods=40, freq="MS")


@pytest.mark.parametrize(
    ("index", "form"),
    [
        *((HOURS, form) for form in (
            "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M:%S %p", "%Y/%m/%d %H:%M:%S.%f", "%d-%b-%Y %H:%M", "%Y%m%d%H",
            "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%Y%m%d %H:%M", "%a %b %d %H:%M:%S %Y", "%d/%m/%Y %H.%M.%S",
            "%H:%M %d/%m/%Y", "%b %d, %Y, %I:%M %p", "%Y-%m-%d %H", "%Y-%m-%d %H:%M:%S,000", "%Y%m%d:%H%M",
        )),
        *((DAYS, form) for form in (
            "%Y%m%d", "%d %B %Y", "%A, %B %d, %Y", "%d.%m.%y", "%d-%b-%y", "%d%b%Y",
            "%Y年%m月%d日", "%y-%m-%d",
        )),
        *((MONTHS, form) for form in (
            "%Y%m", "%Y-%m", "%YM%m", "%b %Y", "%b-%y", "%m/%Y", "%m/%d/%Y", "%d/%m/%Y", "%Y %b", "%Y.%m",
        )),
        (pd.date_range("1950", periods=30, freq="YS"), "%Y"),
        (pd.date_range("2024-01-01", periods=60, freq="7D"), "%G-W%V"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_ways_to_write_a_time(read, series, same, index, form):
    frame = series(index)
    same(read(frame.set_axis(index.strftime(form)).rename_axis("Date").to_csv()), frame)


@pytest.mark.parametrize("form", ["{y}Q{q}", "{y}-Q{q}", "Q{q} {y}", "{y} q{q}"])
def test_quarters(read, series, same, form):
    frame = series(pd.date_range("2001-04-01", periods=20, freq="QS"))
    record = read(frame.rename(lambda t: form.format(y=t.year, q=t.quarter)).to_csv())
    same(record, frame)
    assert describe_lag(4, record.step) == "4 samples, 1 year"


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_epoch_numbers(read, series, same, unit):
    frame = series(HOURS.tz_localize("UTC"))
    same(read(frame.set_axis(HOURS.as_unit(unit).asi8).rename_axis("ts").to_csv()), frame)


@pytest.mark.parametrize(
    "parts",
    [
        {"Date": "%d/%m/%Y", "Time": "%H:%M"},
        {"Time": "%I:%M %p", "Date": "%Y%m%d"},
        {"<DATE>": "%Y%m%d", "<TIME>": "%H%M%S"},
        {"date": "%Y-%m-%d", "hour": "%H"},
        {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"},
        {"YY": "%Y", "MM": "%m", "DD": "%d", "hh": "%H", "mm": "%M"},
        {"YEAR": "%Y", "DOY": "%j", "HR": "%H"},
    ],
)
def test_time_in_several_columns(read, series, same, parts):
    frame = series(HOURS)
    columns = pd.DataFrame({name: HOURS.strftime(form) for name, form in parts.items()}, frame.index)
    same(read(columns.join(frame).to_csv(index=False)), frame)


def test_times_of_day_pass_midnight(read, series):
    record = read(series(HOURS).to_csv(date_format="%H:%M:%S"))
    assert record.frame.index.tolist() == list(range(0, 120 * 3600, 3600))


def test_both_orders_of_day_and_month_fit(read, series, same):
    frame = series(pd.date_range("2024-02-01", periods=10))
    text = frame.to_csv(date_format="%d/%m/%Y")
    with pytest.raises(netid.InputError, match="--dayfirst"):
        read(text)
    same(read(text, dayfirst=True), frame)
    assert read(text, dayfirst=False).frame.index[-1].month == 10


def test_rows_are_put_in_order(read, series, same):
    frame = series(HOURS)
    same(read(frame[::-1].to_csv()), frame)
    same(read(frame.sample(frac=1, random_state=0).to_csv()), frame)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Europe/London"])
@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M%z", "%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M %Z"])
@pytest.mark.parametrize(("start", "order"), [("2023-03-10", 1), ("2023-09-28", 1), ("2023-09-28", -1)])
def test_clock_changes_lose_and_double_nothing(read, series, zone, form, start, order):
    frame = series(pd.date_range(start, periods=1900, freq="30min", tz=zone))
    record = read(frame[::order].to_csv(date_format=form))
    np.testing.assert_array_equal(record.frame, frame)
    assert set(record.frame.index.diff()[1:]) == {record.step} == {pd.Timedelta("30min")}


def test_a_long_file_in_utc(read, series, same):
    frame = series(pd.date_range("2024-01-10", periods=700, freq="h", tz="UTC"))
    same(read(frame.to_csv(date_format="%Y-%m-%dT%H:%M:%SZ")), frame)


def test_daily_stamps_with_offsets_keep_their_date(read, series):
    days = pd.bdate_range("2024-02-01", periods=60)
    assert list(read(series(days.tz_localize("America/New_York")).to_csv()).frame.index) == list(days)


def test_absent_rows_become_missing_and_an_outage_starts_a_run(read, series):
    frame = series(900)
    record = read(frame.drop(frame.index[[10, 11, *range(300, 700)]]).to_csv())
    assert record.runs == (slice(0, 300), slice(300, 500))
    assert list(record.frame.index[record.frame["flow"].isna()]) == list(frame.index[10:12])


@pytest.mark.parametrize("stray", ["1970-01-01 00:00:00", "2024-09-03 17:23:11"])
def test_a_stray_stamp_is_left_out(read, series, same, stray):
    frame = series(HOURS)
    record = read(frame.to_csv() + f"{stray},1,2,3\n")
    same(record, frame)
    assert "far in time" in record.notes[-1]


@pytest.mark.parametrize(("week", "follows"), [("Mon Tue Wed Thu Fri", 3), ("Sun Mon Tue Wed Thu", 3)])
def test_closed_days_are_not_gaps(read, series, same, week, follows):
    frame = series(pd.bdate_range("2024-01-07", periods=60, freq="C", weekmask=week).delete([7, 30, 31]))
    record = read(frame.to_csv())
    same(record, frame)
    assert describe_lag(2, record.step) == "2 samples, 2 trading days"
    assert future_index(record, 1)[0] == frame.index[-1] + pd.Timedelta(days=follows)
    assert step_from_text(step_to_text(record.step)) == record.step
    assert len(read(frame.to_csv(), step="1D").frame) == (frame.index[-1] - frame.index[0]).days + 1


def test_each_trading_session_is_a_run(read, series, same):
    minutes = pd.date_range("2024-01-15", periods=5 * 48, freq="30min")
    frame = series(minutes[(minutes.hour >= 9) & (minutes.hour < 16)])
    record = read(frame.to_csv())
    same(record, frame)
    assert len(record.runs) == 5


@pytest.mark.parametrize("seconds", [1, 60, 600, 86400])
def test_jitter_keeps_one_row_for_each_reading(read, series, seconds):
    moments = (np.arange(300) + np.random.default_rng(0).uniform(-0.1, 0.1, 300)) * seconds
    frame = series(pd.Timestamp("2024-01-15") + pd.to_timedelta((1000 * moments).round(), unit="ms"))
    record = read(frame.to_csv())
    np.testing.assert_array_equal(record.frame, frame)
    assert record.step == pd.Timedelta(seconds=seconds)
    assert (record.frame.index >= frame.index).all()


@pytest.mark.parametrize("step", [None, "1min", "1h"])
def test_no_value_moves_earlier(read, step):
    seconds = np.cumsum(np.random.default_rng(0).exponential(60, 500).round() + 1)
    start = pd.Timestamp("2024-01-15")
    frame = pd.DataFrame({"a": seconds, "b": 0.5}, start + pd.to_timedelta(seconds, unit="s"))
    record = read(frame.to_csv(), step=step)
    late = ((record.frame.index - start).total_seconds() - record.frame["a"]).dropna()
    assert late.min() >= 0 and late.max() < record.step.total_seconds()
    assert "--step" in record.notes[0]


def test_repeated_stamps_are_merged_or_refused(read, series, same):
    frame = series(HOURS)
    same(read(pd.concat([frame, frame[50:]]).to_csv()), frame)
    merged = read(pd.concat([frame, frame[5:6] + 2]).to_csv())
    assert merged.frame.iloc[5].tolist() == pytest.approx(frame.iloc[5] + 1)
    with pytest.raises(netid.InputError, match="2024-01-10 00:00:00.*--run"):
        read(pd.concat([frame, frame + 1]).to_csv())


def test_runs(read, series):
    parts = [series(np.arange(20) / 10, seed=k).assign(run=f"r{k}") for k in range(3)]
    stacked = pd.concat(parts)
    for text, options in (
        (stacked.to_csv(), {}),
        (stacked.sort_index(kind="stable").to_csv(), {}),
        (stacked.to_csv(index=False), {}),
        (stacked.rename(columns={"run": "mouse"}).to_csv(), {"run": "mouse"}),
    ):
        record = read(text, **options)
        assert record.runs == (slice(0, 20), slice(20, 40), slice(40, 60))
        np.testing.assert_array_equal(record.frame, stacked.drop(columns="run"))


def test_a_pump_that_runs_and_a_temperature_named_t_are_channels(read, series, same):
    frame = series(names=["T", "time"]).rename_axis("stamp").assign(run=[0, 0, 1, 1] * 10)
    same(read(frame.to_csv()), frame)
    assert list(read(frame.drop(columns="run").to_csv(index=False)).frame) == ["T", "time"]


@pytest.mark.parametrize("step", [0.1, 1 / 3, 1 / 256, 50])
def test_numeric_times_with_rounding_and_a_gap(read, series, step):
    frame = series((np.arange(3000) * step).round(4))
    record = read(frame.drop(frame.index[100]).to_csv())
    frame.iloc[100] = np.nan
    np.testing.assert_array_equal(record.frame, frame)
    assert record.step == pytest.approx(step, rel=1e-3)


def test_files_are_joined_and_named_by_their_stems(write, series):
    hall, lab = series(HOURS, ["temp", "door"]), series(HOURS[10:], ["temp"], seed=1)
    frame = netid.read(write(hall.to_csv(), "hall.csv"), write(lab.to_csv(sep=";"), "lab.csv")).frame
    assert list(frame) == ["temp hall", "door", "temp lab"]
    np.testing.assert_array_equal(frame, hall.join(lab.add_suffix("2")))


def test_mixed_rates_take_the_slower_step(write, series):
    slow, fast = series(HOURS, ["a"]), series(pd.date_range(HOURS[0], HOURS[-1], freq="15min"), ["b"])
    paths = write(slow.to_csv(), "a.csv"), write(fast.to_csv(), "b.csv")
    expected = slow.join(fast.resample("h", closed="right", label="right").mean())
    np.testing.assert_allclose(netid.read(*paths).frame, expected)
    assert len(netid.read(*paths, step="15min").frame) == len(fast)


def test_months_join_with_days_at_the_end_of_the_month(write, series):
    monthly, daily = series(MONTHS, ["a"]), series(pd.bdate_range("1998-01-01", "2001-04-30"), ["b"])
    frame = netid.read(write(monthly.to_csv(), "a.csv"), write(daily.to_csv(), "b.csv")).frame
    assert list(frame.index) == list(MONTHS + pd.offsets.MonthEnd())
    np.testing.assert_array_equal(frame["b"], daily["b"].resample("ME").last())


def test_a_series_of_every_day_joins_a_market_on_its_days(write, series):
    coin, stock = series(DAYS, ["coin"]), series(DAYS[DAYS.day_of_week < 5], ["stock"])
    frame = netid.read(write(coin.to_csv(), "a.csv"), write(stock.to_csv(), "b.csv")).frame
    np.testing.assert_array_equal(frame.dropna(), coin.join(stock).dropna())
    assert (frame.index.day_of_week < 5).all()


def test_zoneless_file_beside_one_with_a_zone_needs_the_zone(write, series):
    utc = series(HOURS.tz_localize("UTC"), ["a"])
    local = utc.tz_convert("Asia/Tokyo").tz_localize(None).set_axis(["b"], axis=1)
    paths = write(utc.to_csv(), "a.csv"), write(local.to_csv(), "b.csv")
    with pytest.raises(netid.InputError, match="--timezone"):
        netid.read(*paths)
    frame = netid.read(*paths, timezone="Asia/Tokyo").frame
    assert frame["a"].equals(frame["b"])


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (pd.Timedelta("15min"), "3 samples, 45 min"),
        (pd.Timedelta("30min"), "3 samples, 1.5 h"),
        (pd.Timedelta("7D"), "3 samples, 21 days"),
        (pd.Timedelta(1, "ns"), "3 samples, 3 ns"),
        (pd.offsets.MonthEnd(3), "3 samples, 9 months"),
        (pd.offsets.BusinessDay(), "3 samples, 3 trading days"),
        (0.1, "3 samples, 0.3 time units"),
        (None, "3 samples"),
    ],
)
def test_steps_in_words_and_in_storage(step, words):
    assert describe_lag(3, step) == words
    assert step_from_text(step_to_text(step)) == step


def test_month_names_and_numbered_periods_complete_a_date(read, series, same):
    frame = series(MONTHS)
    same(read(frame.assign(Year=MONTHS.year, Month=MONTHS.strftime("%b")).to_csv(index=False)), frame)
    frame = series(halves := pd.date_range("2024-01-10", periods=144, freq="30min"))
    same(read(frame.assign(date=halves.date, period=np.arange(144) % 48 + 1).to_csv(index=False)), frame)


def test_other_forms_of_the_time_are_not_channels(read, series, same):
    frame = series(HOURS)
    record = read(frame.assign(unix=HOURS.as_unit("s").asi8, hour=HOURS.hour).to_csv())
    same(record, frame)
    assert "'unix', 'hour'" in record.notes[0]


def test_time_option_picks_among_columns(read, series, same):
    frame = series(HOURS)
    text = frame.assign(d=HOURS.date, c=HOURS.time).shift(freq="5min").to_csv()
    same(read(text, time="d,c"), frame)
    same(read(text, time="none"), frame.reset_index(drop=True))


def test_each_value_column_with_dates_of_its_own(read, series, same):
    frame = series(DAYS, ["a", "b"])
    frame.iloc[[3, 4], 0] = frame.iloc[9, 1] = np.nan
    pairs = pd.concat([frame[name].dropna().reset_index() for name in frame], axis=1)
    same(read(pairs.to_csv(index=False)), frame)


def test_a_change_of_rate_takes_the_slower_one(read, series):
    record = read(series(HOURS.append(pd.date_range("2024-01-15", periods=200, freq="15min"))).to_csv())
    assert record.step == pd.Timedelta("1h")
    assert record.frame.notna().all(axis=None)


def test_a_counter_that_starts_again_starts_a_run(read, series):
    frame = series(60).set_axis([*range(25), *range(35)])
    assert read(frame.to_csv()).runs == (slice(0, 25), slice(25, 60))


def _stopwatch(heading, seconds):
    rows = (f"{s // 60 % 60:02d}:{s % 60:02d},{np.sin(s):.3f},{np.cos(s):.3f}\n" for s in range(seconds))
    return f"{heading},a,b\n" + "".join(rows)


@pytest.mark.parametrize("heading, seconds", [("elapsed", 1800), ("time", 100), ("time (hh:mm)", 100)])
def test_a_clock_of_two_fields_says_how_it_was_read(read, heading, seconds):
    record = read(_stopwatch(heading, seconds))
    assert record.step == 60 and len(record.frame) == seconds
    assert any("hours and minutes" in note and "mm:ss" in note for note in record.notes)
    assert read(_stopwatch(heading, seconds), time="none").frame.shape == (seconds, 2)


@pytest.mark.parametrize("heading", ["mm:ss", "Elapsed (mm:ss)", "time [min:sec]"])
def test_a_heading_can_name_minutes_and_seconds(read, heading):
    record = read(_stopwatch(heading, 4000))
    assert list(record.frame.index) == list(range(4000)) and list(record.frame) == ["a", "b"]
    assert not any("hours and minutes" in note for note in record.notes)
