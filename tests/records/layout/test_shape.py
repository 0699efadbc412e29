import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import netid

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[30, 700])
def frame(request, series):
    """A short file is parsed row by row and a long one by Arrow; both must agree."""
    return series(request.param)


def body(frame, sep=","):
    return frame.to_csv(header=False, sep=sep)


NAMES = "time,flow,level,power\n"


@pytest.mark.parametrize(
    "above",
    [
        "Plant report\n\n" + NAMES,
        "Plant report,,,\n" + NAMES,
        "Plant report,,,\n,,,\nSite,North,,\nExported,2024-03-01,,\nLatitude,52.1,,\n" + NAMES,
        "Site,12\nLatitude,52.1\nLongitude,4.3\nHeight,10\nInterval,60\nChannels,3\n" + NAMES,
        "latitude,longitude,elevation,zone\n52.5,13.4,38.0,GMT\n\n" + NAMES,
        '# a 5" pipe, logged hourly\n' * 600 + NAMES,
        "# logger 7\n# " + NAMES,
        "sep=,\n" + NAMES,
        NAMES + ",m3/s,m,kW\n",
        NAMES + "UTC,l/min,%,°C\n\n",
        NAMES + "20d,14n,14n,14n\n",
        NAMES + "Transform:,5,2,1\n",
        NAMES + "---,---,---,---\n",
        ",Water,,Grid\n" + NAMES,
        '"TOA5","site","CR1000","1234","OS 27","prog","5","Hourly"\n' + NAMES + "TS,,,W\n,Avg,Smp,Avg\n",
    ],
    ids=lambda text: text[:25],
)
def test_rows_above_the_data(read, same, frame, above):
    record = read(above + body(frame))
    same(record, frame)
    assert "above the data" in record.notes[0]


@pytest.mark.parametrize(
    "below",
    ["Total,1,2,3\n", "\nCopyright 2024, the plant\n", "(30 rows)\n", "Min,1,2,3\nMax,4,5,6\n", ",1,2,3\n"],
)
def test_footers_are_left_out_and_noted(read, same, frame, below):
    record = read(frame.to_csv() + below)
    same(record, frame)
    assert any(
        f"line{'s' * (below[0] == 'M')} {len(frame) + 2 + (below[0] == chr(10))}" in n for n in record.notes
    )


@pytest.mark.parametrize("between", ["\n", "Daily means\n", "\n\nDaily means\n"])
def test_first_of_stacked_tables(read, same, frame, series, between):
    record = read(frame.to_csv() + between + series(900, seed=1).to_csv())
    same(record, frame)
    assert "first table" in record.notes[0]
    line = len(frame) + 2 + between.count("\n")
    same(read(frame.to_csv() + between + series(900, seed=1).to_csv(), header=line), series(900, seed=1))


@pytest.mark.parametrize("at", [2, 20])
@pytest.mark.parametrize("line", ["\n", ",,,\n", "  \n", "# restart\n", "Logger restarted\n", NAMES])
def test_interruptions_lose_no_row(read, same, frame, line, at):
    same(read(frame[:at].to_csv() + line + body(frame[at:])), frame)


@pytest.mark.parametrize("sep", [",", ";", "\t", "|", " "])
def test_no_header(read, frame, same, sep):
    record = read(frame.to_csv(header=False, sep=sep, date_format="%Y-%m-%dT%H:%M"))
    same(record, frame.set_axis(["column 2", "column 3", "column 4"], axis=1))
    np.testing.assert_array_equal(read(frame.to_csv(header=False, index=False, sep=sep)).frame, frame)


@pytest.mark.parametrize("names", [["Open", "ON", "NO"], ["V", "A", "W"], ["NA", "No", "x"]])
@pytest.mark.parametrize("timed", [True, False])
def test_names_that_look_like_values_or_units(read, series, same, names, timed):
    frame = series(names=names)
    same(read(frame.to_csv(index=timed)), frame if timed else frame.reset_index(drop=True))


def test_numbers_as_names(read, same, frame):
    named = frame.set_axis(["2330", "2317", "0050"], axis=1)
    same(read(named.to_csv()), named)
    bare = pd.DataFrame(frame.to_numpy())
    same(read(bare.to_csv()), bare.rename(columns=str))
    same(read(bare.to_csv(index=False)), bare.rename(columns=str))
    same(read(named.to_csv(index=False), header=1), named.reset_index(drop=True))


def test_aligned_columns_with_a_space_in_each_stamp(read, same, frame):
    rows = "".join(f"  {t}  {a:8.2f} {b:8.2f} {c:8.2f}\n" for t, a, b, c in frame.itertuples())
    same(read("time   flow  level  power\n" + rows), frame)


def test_r_writes_no_name_above_its_row_labels(read, same, frame):
    rows = frame.reset_index(drop=True)
    same(read('"flow" "level" "power"\n' + body(rows, " ")), rows)


def test_two_level_header_with_merged_cells(read, series, same):
    frame = series(names=["hall temp", "hall rh", "lab temp", "lab rh"])
    same(read(",hall,,lab,\ntime,temp,rh,temp,rh\n" + body(frame)), frame)


def test_repeated_names_are_numbered(read, frame):
    assert list(read("time,T,T,p\n" + body(frame)).frame) == ["T", "T (2)", "p"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, same, frame, encoding):
    frame.columns = ["Außen °C", "µg/m³", "coût €"]
    same(netid.read(write(frame.to_csv(), encoding=encoding)), frame)


def test_encoding_option(write, same, frame):
    frame.columns = ["気温", "湿度", "風速"]
    same(netid.read(write(frame.to_csv(), encoding="shift_jis"), encoding="shift_jis"), frame)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
def test_compressed(tmp_path, same, frame, suffix):
    frame.to_csv(tmp_path / f"a.csv{suffix}")
    same(netid.read(tmp_path / f"a.csv{suffix}"), frame)


def test_archive_of_several_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "")
        archive.writestr("b.csv", "")
    with pytest.raises(netid.InputError, match="holds 2 files"):
        netid.read(tmp_path / "a.zip")


def test_parquet(tmp_path, same, frame):
    frame.to_parquet(tmp_path / "a.parquet")
    same(netid.read(tmp_path / "a.parquet"), frame)
    frame.reset_index().melt("time").to_parquet(tmp_path / "long.parquet")
    same(netid.read(tmp_path / "long.parquet"), frame)


def test_workbook_skips_a_cover_sheet_and_a_margin(tmp_path, series, same):
    frame = series()
    book = openpyxl.Workbook()
    book.active.append(["Read me", 2024])
    for title, factor in (("Data", 1), ("Doubled", 2)):
        sheet = book.create_sheet(title)
        for row in (["Plant report"], [], ["time", *frame], *(frame * factor).itertuples()):
            sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    record = netid.read(tmp_path / "a.xlsx")
    same(record, frame)
    assert "'Data'" in record.notes[0]
    same(netid.read(tmp_path / "a.xlsx", sheet="Doubled"), 2 * frame)
    with pytest.raises(netid.InputError, match="Did you mean 'Data'"):
        netid.read(tmp_path / "a.xlsx", sheet="Dat")


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 1, 0), (1, 0, 2)])
def test_long_form_in_any_column_order(read, same, frame, order):
    long = frame.reset_index().melt("time", var_name="what").iloc[:, list(order)]
    same(read(long.to_csv(index=False)), frame)
    same(read(long.sort_values("time", kind="stable").to_csv()), frame)


def test_long_form_with_numbers_as_names_and_fixed_details(read, series, same):
    frame = series(names=["101", "102", "103"])
    long = frame.reset_index().melt("time", var_name="station_id")
    long = long.assign(latitude=long.station_id.astype(int) / 7, unit="m")
    same(read(long.to_csv(index=False)), frame)


def test_long_form_with_two_name_columns(read, series, same):
    frame = series(names=["hall temp", "hall rh", "lab temp", "lab rh"])
    long = frame.reset_index().melt("time")
    long[["room", "quantity"]] = long.pop("variable").str.split(expand=True)
    same(read(long.to_csv(index=False)), frame)


def test_long_form_where_each_sensor_keeps_its_own_moments(read, series):
    frame = series(60, ["a", "b", "door"])
    frame["door"] = np.where(frame["door"] > 20, "on", "off")
    long = frame.reset_index().melt("time", var_name="entity_id")
    long["time"] += pd.to_timedelta(long.entity_id.map({"a": 1, "b": 2, "door": 3}), unit="s")
    record = read(long.to_csv(index=False))
    np.testing.assert_array_equal(record.frame, frame.assign(door=frame["door"] == "on").astype(float))
    assert record.step == pd.Timedelta("1h")


def test_a_status_column_does_not_make_a_table_long(read, same, frame):
    status = np.where(frame["flow"] > 20, "high", "low")
    same(read(frame.assign(status=status).to_csv()), frame)


def test_numbered_sensors_that_report_in_turn(read, series):
    frame = series(90, ["temp", "rh"]).assign(sensor_id=[1, 2, 3] * 30)
    frame.index += pd.to_timedelta(frame["sensor_id"].to_numpy() * -59 + 59, unit="min")
    record = read(frame.to_csv())
    np.testing.assert_array_equal(record.frame["rh 2"], frame["rh"][1::3])
    assert record.frame.shape == (30, 6)


def test_aligned_names_with_spaces_in_them(read, series, same):
    frame = series(names=["Temp (C)", "Wind speed", "RH"])
    rows = body(frame, " ").replace('"', "")
    same(read("Date   Time   Temp (C)   Wind speed   RH\n" + rows), frame)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "above",
    [
        "month,year\n" + "".join(f"{month},{2000 + month}\n" for month in range(1, 13)) + "Readings\n\n",
        "LOCATION,Nowhere,-,52.3,4.7,1,2,3,4\nCONDITIONS,0\nDATA PERIODS,1,Monday\n",
        "%Amplifier log\n%Rate = 250 Hz, gain = 24\n",
        "Hilltop\n37.7,105.9\n",
    ],
)
def test_lines_above_the_data(read, series, above, dated, header):
    frame = series(100, names=list("abcdef"))
    record = read(above + frame.to_csv(header=header, index=dated))
    np.testing.assert_array_equal(record.frame, frame)
    assert list(record.frame)[-1] == ("f" if header else f"column {6 + dated}")


def test_decimal_commas_between_commas_are_still_refused(read):
    with pytest.raises(netid.InputError, match="header has 3 fields"):
        read("a,b,c\n" + "1,5,2,5,3,5\n" * 20)
