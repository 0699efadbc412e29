import io
import json
import os
import threading
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

import netid
from netid.records import read_cells


def save_xls(frame, path):
    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Data"), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    for row, cells in enumerate([["time", *frame], *frame.itertuples()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, *[dated] * (column == 0))
    book.save(path)


@pytest.mark.parametrize(
    "save",
    [
        save_xls,
        lambda frame, path: frame.to_excel(path, engine="odf"),
        lambda frame, path: frame.to_excel(path, engine="openpyxl"),
    ],
    ids=["xls", "ods", "xlsx"],
)
def test_workbooks_are_told_by_their_content(tmp_path, series, same, save):
    with (tmp_path / "export.csv").open("wb") as stream:
        save(series(), stream)
    same(netid.read(tmp_path / "export.csv"), series())
    assert read_cells(tmp_path / "export.csv")[0][0] == ["time", "flow", "level", "power"]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path, series, same):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as writer:
        series(seed=1).to_excel(writer, sheet_name="Old")
        series().to_excel(writer, sheet_name="New")
        writer.book.active = 1
        writer.book["Old"].sheet_state = "hidden"
    same(netid.read(tmp_path / "a.xlsx"), series())
    same(netid.read(tmp_path / "a.xlsx", sheet="Old"), series(seed=1))


@pytest.mark.parametrize("form", ["[h]:mm:ss", "h:mm:ss"])
def test_workbook_times_of_a_day_or_more(tmp_path, series, form):
    frame, book = series(150), openpyxl.Workbook()
    book.active.append(["Elapsed", *frame])
    for hour, row in enumerate(frame.to_numpy().tolist()):
        book.active.append([timedelta(hours=hour) / timedelta(days=1), *row])
        book.active.cell(hour + 2, 1).number_format = form
    book.save(tmp_path / "a.xlsx")
    record = netid.read(tmp_path / "a.xlsx")
    assert list(record.frame.index) == list(range(0, 150 * 3600, 3600))
    np.testing.assert_array_equal(record.frame, frame)


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(netid.InputError, match="huge"):
        netid.read(tmp_path / "a.xlsx")


def _records(frame):
    return frame.reset_index().astype({"time": str}).to_dict("records")


@pytest.mark.parametrize(
    "dump",
    [
        *(
            lambda frame, orient=orient: frame.to_json(orient=orient, date_format="iso")
            for orient in ("columns", "index", "split", "table")
        ),
        lambda frame: json.dumps(_records(frame), indent=2),
        lambda frame: "\ufeff" + "\n".join(map(json.dumps, _records(frame))),
        lambda frame: frame.reset_index().to_json(date_format="iso"),
        lambda frame: json.dumps(pd.DataFrame(_records(frame)).to_dict("list")),
        lambda frame: json.dumps(
            {"site": {"at": [1, 2]}, "hourly": pd.DataFrame(_records(frame)).to_dict("list")}
        ),
        lambda frame: json.dumps([{"tags": [{"a": 1}, {"a": 2}], "rows": _records(frame[::-1])}]),
        lambda frame: json.dumps([{"page": 1}, _records(frame)]),
        lambda frame: json.dumps(
            {"about": {"a": "b"}, "series": frame.rename(str).astype(str).to_dict("index")}
        ),
    ],
)
def test_json(read, series, same, dump):
    same(read(dump(series())), series())


def test_json_with_numbered_channels_or_bare_rows(read, series):
    frame = series(names=["1", "2", "3"])
    seconds = frame.index.as_unit("s").asi8
    rows = [[int(second), *row] for second, row in zip(seconds, frame.to_numpy().tolist(), strict=True)]
    for text in (frame.set_axis(seconds).to_json(), json.dumps(rows)):
        record = read(text)
        np.testing.assert_array_equal(record.frame, frame)
        assert record.step == pd.Timedelta("1h")


@pytest.mark.parametrize("text", ['{"a": [1, 2', '{"a": 1}', '[{"a": 1}] x', "[[" * 5000])
def test_json_without_a_table_is_refused(read, text):
    with pytest.raises(netid.InputError, match=r"data\.csv"):
        read(text)


def test_parquet_with_columns_of_bytes_and_lists(tmp_path, series, same):
    frame = series()
    extras = {"raw": [bytes([255, k]) for k in range(40)], "bins": [[k, 1] for k in range(40)]}
    frame.assign(**extras).to_parquet(tmp_path / "a.parquet")
    same(netid.read(tmp_path / "a.parquet"), frame)


def test_a_partitioned_parquet_folder(tmp_path, series, same):
    frame = series(400)
    frame.assign(day=frame.index.day).to_parquet(tmp_path / "days", partition_cols=["day"])
    (tmp_path / "days" / "_SUCCESS").touch()
    same(netid.read(tmp_path / "days"), frame)
    long = frame.reset_index().melt("time", var_name="sensor")
    long.to_parquet(tmp_path / "sensors", partition_cols=["sensor"])
    same(netid.read(tmp_path / "sensors"), frame)


def test_a_numeric_partition_key_is_no_channel(tmp_path, series, same):
    frame = series(400)
    frame.assign(bucket=np.arange(400) % 7).to_parquet(tmp_path / "a", partition_cols=["bucket"])
    same(record := netid.read(tmp_path / "a"), frame)
    assert any("partition keys: 'bucket'" in line for line in record.notes)
    assert "bucket" in netid.read(tmp_path / "a", columns=["bucket"]).frame


def test_a_column_that_only_later_partitions_have(tmp_path, series, same):
    frame = series()
    frame.iloc[:20, 2] = np.nan
    frame[:20].dropna(axis=1).to_parquet(tmp_path / "part-0.parquet")
    frame[20:].to_parquet(tmp_path / "part-1.parquet")
    same(netid.read(tmp_path), frame)


def test_standard_input(monkeypatch, series, same):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(series().to_csv().encode())))
    same(netid.read("-"), series())
    with pytest.raises(netid.InputError, match="standard input is empty"):
        netid.read("-")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe(tmp_path, series, same):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[series().to_csv()], daemon=True).start()
    same(netid.read(pipe), series())
