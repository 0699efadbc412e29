import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import netid
from netid.records import as_record, future_index


def test_clean_data_is_not_copied(series):
    array = series().to_numpy().copy()
    record = as_record(array)
    assert np.shares_memory(record.frame.to_numpy(), array)
    assert (list(record.frame), record.runs, record.step) == ([0, 1, 2], (slice(0, 40),), None)
    assert as_record(record) is record
    frame = series()
    assert np.shares_memory(as_record(frame).frame.to_numpy(), frame.to_numpy())


def test_numeric_columns_and_values_are_all_kept(series, same):
    frame = series().assign(count=range(40), fixed=1, empty=np.nan, id=3, on=True)
    frame.iloc[5:9, 0] = -9999
    same(as_record(frame), frame)
    record = as_record(frame.assign(remark="fine").reset_index())
    same(record, frame)
    assert record.notes[0].startswith("Left out as text: 'remark'")


def test_labels_are_kept(series):
    frame = series(names=[5, ("a", 1), "c"]).reset_index(drop=True).iloc[10:]
    for data in (frame, frame.assign(remark="fine")):
        record = as_record(data)
        assert list(record.frame) == [5, ("a", 1), "c"]
        assert record.frame.index.equals(frame.index)
        assert future_index(record, 2).tolist() == [40, 41]


@pytest.mark.parametrize("zone", [None, "Europe/Oslo"])
@pytest.mark.parametrize("freq", ["15min", "D", "B", "W", "MS", "ME", "QE", "YS"])
def test_an_index_is_kept_and_continued(series, same, freq, zone):
    index = pd.date_range("2024-03-01", periods=45, freq=freq, tz=zone)
    frame = series(index[:40])
    record = as_record(frame)
    same(record, frame)
    assert future_index(record, 5).tolist() == index[40:].tolist()


def test_future_times_label_the_rows_of_a_longer_record(read, series):
    record = read(series().to_csv())
    assert future_index(record.part(0, 30), 10).equals(record.frame.index[30:])


def test_frames_go_on_the_same_grid_as_files(series, same):
    frame = series()
    given = frame.drop(frame.index[7])[::-1]
    before = given.copy()
    frame.iloc[7] = np.nan
    for data in (
        given,
        given.reset_index(),
        given.to_period("h"),
        given.rename(str),
        given.astype("Float64"),
        given.reset_index().convert_dtypes(dtype_backend="pyarrow"),
    ):
        same(as_record(data), frame)
    assert given.equals(before)


def test_long_frames_and_two_level_columns(series, same):
    frame = series()
    same(as_record(frame.stack().rename_axis(["time", "sensor"]).to_frame("value")), frame)
    bars = series(names=range(6)).set_axis(
        pd.MultiIndex.from_product([["Open", "Close", "Low"], ["A", "B"]]), axis=1
    )
    same(as_record(bars), bars["Close"])


def test_lists_and_run_columns_are_runs(series):
    one, two = series(10), series(20, seed=1)
    for data in (
        [one, two[["power", "flow", "level"]]],
        (one.to_numpy(), two.to_numpy()),
        pd.concat([one.assign(run=1), two.assign(run=2)]),
        pd.concat([one.assign(run="a"), two.assign(run="b")], ignore_index=True),
        pd.concat({"a": one, "b": two}, names=["run"]),
        pd.concat([one, two], keys=[1, 2]),
    ):
        record = as_record(data)
        assert record.runs == (slice(0, 10), slice(10, 30))
        np.testing.assert_array_equal(record.frame, np.vstack([one, two]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pd.DataFrame({"a": [1, 2], "b": [1, np.inf]}), "'b' is infinite"),
        (pd.DataFrame({"a": ["x", "y"], "b": [1, -np.inf]}), "'b' is infinite"),
        (pd.DataFrame({"a": ["x", "y"]}), "no numeric column.*'a'"),
        (pd.DataFrame(np.ones((3, 2)), columns=["a", "a"]), "several columns named 'a'"),
        (pd.DataFrame({"a": [1j, 2]}), "complex"),
        (pd.DataFrame(), "empty"),
        (np.ones(5), "1 dimension"),
        (np.ones((2, 3, 4, 5)), "4 dimension"),
        (None, "NoneType"),
        ([], "empty list"),
        ([np.ones((5, 2)), np.ones((5, 3))], "differ in the columns '2'"),
    ],
)
def test_bad_data_is_named(data, cause):
    with pytest.raises(netid.InputError, match=cause):
        as_record(data)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: pl.from_pandas(frame.reset_index()),
        lambda frame: pl.read_csv(frame.to_csv().encode(), try_parse_dates=True),
        lambda frame: pa.Table.from_pandas(frame),
        lambda frame: pa.RecordBatch.from_pydict({"time": frame.index.date, **frame}),
        lambda frame: frame.to_xarray(),
        lambda frame: xr.DataArray(frame, dims=["time", "channel"]),
        lambda frame: xr.DataArray(frame, dims=["time", "channel"]).T,
        lambda frame: frame.T,
    ],
)
def test_other_libraries_keep_their_names_and_time(series, same, convert):
    frame = series(pd.bdate_range("2024-01-15", periods=40))
    same(as_record(convert(frame[::-1])), frame)


def test_types_that_would_lose_their_names_are_refused(series):
    with pytest.raises(netid.InputError, match="polars LazyFrame.*collect"):
        as_record(pl.from_pandas(series()).lazy())
    with pytest.raises(netid.InputError, match="xarray DataArray"):
        as_record(xr.DataArray(np.ones((2, 3, 4))))


def test_a_3d_array_is_runs(series):
    array = series(60).to_numpy()
    record = as_record(array.reshape(3, 20, 3))
    assert record.runs == (slice(0, 20), slice(20, 40), slice(40, 60))
    np.testing.assert_array_equal(record.frame, array)


def test_an_hour_that_goes_round_is_a_channel_unless_runs_restart_it(series):
    frame = series(96).reset_index(drop=True).assign(hour=np.arange(96) % 24)
    assert list(as_record(frame).frame) == list(frame)
    assert as_record(frame.assign(run=np.arange(96) // 24)).frame.index.name == "hour"
