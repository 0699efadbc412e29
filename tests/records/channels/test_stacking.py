import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netid


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    cuts=st.sets(st.integers(1, 9), min_size=1, max_size=4),
    overlap=st.integers(0, 8),
    order=st.sampled_from([1, -1]),
    long=st.booleans(),
)
def test_a_record_cut_into_exports_reads_back(tmp_path_factory, cuts, overlap, order, long):
    index = pd.date_range("2024-01-15", periods=100, freq="h", name="time")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)).round(3), index, ["a", "b"])
    folder, edges = tmp_path_factory.mktemp("exports"), [0, *(10 * cut for cut in sorted(cuts)), 100]
    for name, start, stop in zip("zyxwv", edges, edges[1:], strict=False):
        part = frame[start : stop + overlap][::order]
        (part.melt(ignore_index=False) if long else part).to_csv(folder / f"{name}.csv")
    record = netid.read(folder)
    assert list(record.frame.index) == list(index) and list(record.frame) == ["a", "b"]
    np.testing.assert_allclose(record.frame, frame)


def test_a_folder_of_two_records_with_a_file_a_month(tmp_path, write, series, same):
    hall, lab = series(80), series(80, seed=1)
    for name, frame in (("hall", hall), ("lab", lab)):
        write(frame[:40].to_csv(), f"{name}_2024-01.csv")
        write(frame[40:].to_csv(), f"{name}_2024-02.csv")
    for other in ("README.txt", ".hidden.csv", "plan.png"):
        write("no table", other)
    record = netid.read(tmp_path)
    same(record, hall.add_suffix(" hall").join(lab.add_suffix(" lab")))
    assert len(record.sources) == 4


def test_a_sensor_that_is_added_later(write, series, same):
    frame = series(80)
    frame.iloc[:40, 2] = np.nan
    same(
        netid.read(write(frame[:40].dropna(axis=1).to_csv(), "a.csv"), write(frame[40:].to_csv(), "b.csv")),
        frame,
    )


@pytest.mark.parametrize("shift", ["0h", "20min", "70h"])
def test_other_values_at_the_same_times_stay_apart(write, series, shift):
    one, two = series(80), series(80, seed=1).shift(freq=shift)
    assert netid.read(write(one.to_csv(), "a.csv"), write(two.to_csv(), "b.csv")).frame.shape[1] == 6


def test_a_clock_change_inside_an_export(write, series):
    frame = series(pd.date_range("2023-10-20", periods=600, freq="h", tz="Europe/Berlin"))
    local = frame.tz_localize(None)
    record = netid.read(write(local[:300].to_csv(), "a.csv"), write(local[300:].to_csv(), "b.csv"))
    np.testing.assert_array_equal(record.frame, frame)
