"""Tables as statistical offices, loggers and brokers export them."""

import numpy as np
import pandas as pd
import pytest

import netid
from netid.records.formats import delimited

YEARS = pd.date_range("1990", periods=30, freq="YS")
MONTHS = pd.date_range("2001", periods=60, freq="MS")
QUARTERS = pd.date_range("2001", periods=40, freq="QS")
HOURS = pd.date_range("2001-01-28", periods=150, freq="h")


def text_of(frame, header, stamp):
    return f"{header},{','.join(frame)}\n" + "".join(
        f"{stamp(time)},{','.join(map(str, row))}\n" for time, *row in frame.itertuples()
    )


@pytest.mark.parametrize("form", ["%Y", "%Y [YR%Y]"])
def test_years_across_the_columns(read, series, same, form, tmp_path):
    frame = series(YEARS, ["Aruba", "Korea, Rep.", "Peru"])
    turned = frame.set_axis(YEARS.strftime(form)).T.rename_axis("Country").reset_index()
    turned.insert(1, "Indicator", "GDP")
    record = read('"Data Source","Indicators",\n\n' + turned.to_csv(index=False) + "\nLast updated: today\n")
    same(record, frame)
    assert "Skipped lines 1, 8" in " ".join(record.notes)
    turned.to_excel(tmp_path / "book.xlsx", index=False)
    same(netid.read(tmp_path / "book.xlsx"), frame)
    with pytest.raises(netid.InputError, match="line 4: the row has"):
        read(turned.to_csv(index=False)[:-30])


def test_packed_names_and_flags(read, series, same):
    frame = series(MONTHS, ["AT", "BE"])
    cells = frame.astype(str)
    cells.iloc[20:] += " p"
    cells.iloc[0, 0], frame.iloc[0, 0] = ": c", np.nan
    turned = cells.set_axis(MONTHS.strftime("%Y-%m ")).add_prefix("M,PC,").T
    record = read(turned.to_csv(sep="\t", index_label="freq,unit,geo\\TIME_PERIOD"))
    same(record, frame)
    assert "Ignored flags" in " ".join(record.notes)


def test_channels_named_after_dates_are_not_turned(read, series, same):
    frame = series(40, MONTHS[:10].strftime("%b %Y"))
    same(read(frame.to_csv()), frame)


def test_a_column_for_each_month(read, series, same):
    frame = series(MONTHS, ["data"])
    grid = pd.DataFrame(frame.to_numpy().reshape(5, 12), range(2001, 2006), MONTHS[:12].strftime("%b"))
    text = grid.assign(Annual=1.5).to_csv(index_label="Year")
    same(read(text), frame)
    assert read(text, time="Year").frame.shape == (5, 13)


@pytest.mark.parametrize(
    ("index", "header", "stamp"),
    [
        (MONTHS, "year,period", lambda t: f"{t:%Y,M%m}"),
        (QUARTERS, "year,quarter", lambda t: f"{t.year if t.month == 1 else ''},Q{t.quarter}"),
        (QUARTERS, "Period", lambda t: f"{t.quarter}Q{t.year}"),
        (QUARTERS[::2], "Period", lambda t: f"{t.year}-S{1 + t.month // 7}"),
        (pd.date_range("2019", periods=150, freq="W-MON"), "YEAR,WEEK", lambda t: f"{t:%G,%V}"),
        (HOURS, "Year,Day,HHMM", lambda t: f"{t:%Y,%j,%H%M}"),
        (HOURS, "Month,Day,Hour", lambda t: f"{t:%m,%d,%H}"),
        (HOURS.tz_localize("UTC"), "unix,month,day", lambda t: f"{t.timestamp():.0f},{t.month},{t.day}"),
        (HOURS, "Date,Time", lambda t: f"{'' if t.hour else t.date()},{t:%H:%M}"),
        (HOURS, "date", lambda t: f"{t:%Y%m%d  %H:%M:%S} US/Eastern"),
        (HOURS.tz_localize("UTC"), "time", lambda t: f"{t.tz_convert('Etc/GMT-2'):%Y-%m-%d %H:%M} GMT+2"),
        (HOURS.tz_localize("UTC"), "time", lambda t: f"{t.tz_convert('CET').isoformat()}[Europe/Paris]"),
        (3600 * np.arange(24, 99), "Day,Hour", lambda t: f"{t // 86400},{t // 3600 % 24}"),
        (3600 * np.arange(60), "Time", lambda t: f"{t // 3600}:00:00"),
    ],
)
def test_forms_of_time(read, series, same, index, header, stamp):
    frame = series(index)
    same(read(text_of(frame, header, stamp)), frame)


def test_a_thirteenth_month_is_the_mean_of_the_year(read, series, same):
    frame = series(MONTHS)
    record = read(text_of(frame, "year,period", lambda t: f"{t:%Y,M%m}") + "2005,M13,1,2,3\n")
    same(record, frame)
    assert "Left out 1 row" in " ".join(record.notes)


def test_unread_dates_that_fall_are_refused(read, series):
    with pytest.raises(netid.InputError, match="line 2.*cannot be read as a time"):
        read(text_of(series(MONTHS[::-1]), "Mois", lambda t: f"mois {t.month} de {t.year}"))


@pytest.mark.parametrize("hours", [range(24), [16]])
@pytest.mark.parametrize("freq", ["D", "B"])
def test_a_day_joins_its_own_hours(write, series, hours, freq):
    days = pd.date_range("2024-01-15", periods=30, freq=freq)
    daily = series(days, ["a"])
    timed = series([day + pd.Timedelta(hours=hour) for day in days for hour in hours], ["b"])
    frame = netid.read(write(daily.to_csv(), "a.csv"), write(timed.to_csv(), "b.csv")).frame
    assert list(frame.index) == list(days + pd.Timedelta("23:59:59"))
    np.testing.assert_allclose(frame, daily.join(timed.groupby(timed.index.normalize()).mean()))


def test_files_of_other_channels_that_barely_touch_are_noted(write, series):
    frame = series(80)
    record = netid.read(
        write(frame[:41].to_csv(), "a.csv"), write(frame[40:].add_prefix("b").to_csv(), "b.csv")
    )
    assert "share only 1 row" in record.notes[-1]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "footer", ["", "\n\n", "\nSource: plant", "Total,1,2,3\n", "# end\n,,,\n", 'Note,"one\ntwo"\n']
)
def test_a_footer_does_not_slow_a_long_file(read, series, same, monkeypatch, footer, ending):
    frame = series(700)
    text = ("Logger,1,2,3,4,5,6,7\n" + frame.to_csv() + footer).replace("\n", ending)
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "read_regular", lambda *arguments: None)
        slow = read(text)
    bulk, results = delimited._in_bulk, []
    monkeypatch.setattr(delimited, "_in_bulk", lambda *given: results.append(bulk(*given)) or results[0])
    fast = read(text)
    same(fast, frame)
    assert results[0] is not None
    assert fast.notes == slow.notes


@pytest.mark.parametrize("ending", ["\n", "", "\0" * 50, "\n# stopped\n"])
def test_a_long_file_loses_only_its_short_last_row(read, series, same, ending):
    record = read(series(700).to_csv() + "2024-02-13 04:00:00,1" + ending)
    same(record, series(700))
    assert "line 702, the last, which is cut short" in record.notes[0]


@pytest.mark.parametrize("option", [{"header": "2"}, {"timezone": 5}, {"dayfirst": "no"}, {"sheet": 0}])
def test_options_of_the_wrong_type(read, series, option):
    with pytest.raises(netid.InputError, match=next(iter(option))):
        read(series().to_csv(), **option)


def test_read_takes_only_paths(series):
    with pytest.raises(netid.InputError, match="got DataFrame"):
        netid.read(series())


def test_month_and_day_are_not_the_time_beside_a_count_or_out_of_order(read, series):
    frame = series(HOURS).assign(month=HOURS.month, day=HOURS.day).reset_index(drop=True)
    assert read(frame.set_axis(frame.index / 2).to_csv(index_label="t")).step == 0.5
    shuffled = frame.sample(frac=1, random_state=0)
    np.testing.assert_array_equal(read(shuffled.to_csv(index=False)).frame["flow"], shuffled["flow"])
