import numpy as np
import pandas as pd
import pytest

import netid
from netid.records import as_record, describe


def column(read, cells, sep=";", **options):
    frame = pd.DataFrame({"x": cells, "y": 7}, pd.date_range("2024-01-15", periods=len(cells), name="time"))
    return read(frame.to_csv(sep=sep), **options).frame["x"].tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "-2,25", "3"], [1.5, -2.25, 3]),
        (["1.234,5", "1.234", "12,5"], [1234.5, 1234, 12.5]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\xa0234\xa0567,5", "2"], [1234.5, 1234567.5, 2]),
        (["1'234.5", "+2.5", "−3.5"], [1234.5, 2.5, -3.5]),
        (["$1,234.50", "-$2.00", "($3.00)"], [1234.5, -2, -3]),
        (["1,50 €", "-2,00 €", "3,10 €"], [1.5, -2, 3.1]),
        (["1.5%", "-2 %", "0%"], [1.5, -2, 0]),
        (["1.5K", "2.25M", "900"], [1500, 2.25e6, 900]),
        (["21.5 °C", "-3 °C", "0 °C"], [21.5, -3, 0]),
        (["1,5E+03", "2,5e-1", "1,0E+00"], [1500, 0.25, 1]),
        (["ON", "off", "On"], [1, 0, 1]),
        (["TRUE", "FALSE", "1"], [1, 0, 1]),
        (["１２", "13", "14.5"], [12, 13, 14.5]),
    ],
)
@pytest.mark.parametrize("sep", [";", ","])
def test_ways_to_write_a_number(read, cells, values, sep):
    assert column(read, cells, sep) == values


def test_a_doubtful_comma_is_noted_and_can_be_overridden(read):
    text = "t;a;b\n1;1,234;5,678\n2;1,334;5,778\n3;1,134;5,578\n4;1,134;5,578\n"
    assert read(text).frame.iloc[0].tolist() == [1.234, 5.678]
    assert "--decimal" in read(text).notes[0]
    assert read(text, decimal=".").frame.iloc[0].tolist() == [1234, 5678]


@pytest.mark.parametrize("mark", ["NA", "ND", "null", ".", "NAN", "unavailable", "#N/A", "-", "ERR", "off"])
@pytest.mark.parametrize("at", [0, 650])
def test_a_mark_or_stray_word_is_one_missing_value(read, series, same, mark, at):
    frame = series(700)
    dirty = frame.astype(object)
    dirty.iloc[at, 0], frame.iloc[at, 0] = mark, np.nan
    record = read(dirty.to_csv())
    same(record, frame)
    assert (f"line {at + 2}" in "".join(record.notes)) == (mark in ("ERR", "off"))
    same(read(dirty.iloc[:, ::-1].to_csv(index=False)), frame.iloc[:, ::-1].reset_index(drop=True))


@pytest.mark.parametrize("code", [-200, -99.99, -999, -9999, -999.9, 9999, 999.9, -32768, 65535, -127, 1e36])
def test_a_code_stands_apart_from_its_column(read, series, same, code):
    frame = series(200)
    frame.iloc[[5, 50, 51, 120], 0] = np.nan
    text = frame.fillna(code).to_csv()
    same(read(text), frame)
    same(read(text, missing="none"), frame.fillna(code))


RANDOM = np.random.default_rng(1)
REAL = {
    "outage or night at zero": np.where(RANDOM.random(500) < 0.3, 0, RANDOM.normal(230, 1, 500)),
    "rain": np.where(RANDOM.random(500) < 0.9, 0, RANDOM.exponential(3, 500)),
    "clipped at a limit": RANDOM.normal(0, 150, 500).clip(-200, 200),
    "saturated sensor": RANDOM.normal(900, 100, 500).clip(0, 999).round(),
    "signal strength": RANDOM.integers(-99, -60, 500),
    "two set points": RANDOM.choice([-200, 0], 500),
    "three positions": RANDOM.choice([-1, 0, 1], 500),
    "a touch of frost": np.append(RANDOM.integers(0, 30, 495), [-1] * 5),
    "a crash": np.append(RANDOM.normal(0, 1, 499), -40),
    "heater": np.where(RANDOM.random(500) < 0.3, 2000, RANDOM.random(500)),
    "dimmer": np.where(RANDOM.random(500) < 0.3, 99, 0),
    "wide swings": np.append(RANDOM.normal(0, 3000, 499), -999),
    "a battery at its limit": np.where(RANDOM.random(500) < 0.3, -3000, RANDOM.uniform(0, 3000, 500)),
    "a freezer and its defrosting": np.where(RANDOM.random(500) < 0.7, -18, RANDOM.uniform(0, 6, 500)),
    "a price floor": np.append(RANDOM.normal(40, 40, 497), [-150] * 3),
}


@pytest.mark.parametrize("name", REAL)
def test_real_values_are_not_codes(read, name):
    assert column(read, REAL[name]) == REAL[name].tolist()


def test_missing_option_gives_codes_and_words(read):
    values = column(read, ["1.5", "0", "bad", "inf", "2.5"], missing=[0, "bad", "inf"])
    np.testing.assert_array_equal(values, [1.5, np.nan, np.nan, np.nan, 2.5])


def test_bookkeeping_is_left_out_and_named(read, series, same):
    frame = series(names=["NO", "Id", "Cd"])
    extras = {
        "RECORD": range(7, 47),
        "station_id": 12,
        "NO_flag": [0, 1] * 20,
        "remark": "fine",
        "spare": np.nan,
    }
    text = frame.assign(**extras).to_csv()
    same(read(text), frame)
    assert all(repr(name) in describe(read(text)) for name in extras)
    assert list(read(text, columns=["NO", "NO_flag"]).frame) == ["NO", "NO_flag"]


def test_columns_and_exclude_take_names_and_patterns(read, series):
    text = series(names=["temp [a]", "temp b", "rh", "x,y"]).to_csv()
    assert list(read(text, columns="TEMP*").frame) == ["temp [a]", "temp b"]
    assert list(read(text, columns=["temp [a]", "x,y"]).frame) == ["temp [a]", "x,y"]
    assert list(read(text, exclude="temp*,rh").frame) == ["x,y"]
    with pytest.raises(netid.InputError, match="Did you mean 'temp b'"):
        read(text, exclude="temp_b")


@pytest.mark.parametrize("form", ["{field} {name}", "{name}.{field}", "{name}_{field}"])
def test_price_bars_become_one_channel_each(read, series, form):
    fields = {
        "AAA": ["Open", "High", "Close", "Adj Close", "Volume"],
        "B-B": ["Open", "High", "Low", "Close"],
    }
    frame = series(names=[form.format(field=f, name=n) for n in fields for f in fields[n]] + ["rate"])
    record = read(frame.to_csv())
    reduced = as_record(record)
    assert record.frame.shape[1] == as_record(record, all_fields=True).frame.shape[1] == 10
    assert list(reduced.frame) == ["AAA", "B-B", "rate"]
    np.testing.assert_array_equal(reduced.frame, frame.iloc[:, [3, 8, 9]])
    assert "adjusted close" in reduced.notes[-1]
    assert as_record(reduced) is reduced
    assert as_record(read(frame.to_csv(), columns="*")).frame.shape[1] == 10


def test_one_instrument_and_valves_are_not_reduced(series):
    for names in (["Open", "High", "Low", "Close"], ["v1 open", "v1 close", "v2 open", "v2 close"]):
        assert list(as_record(series(names=names)).frame) == names
