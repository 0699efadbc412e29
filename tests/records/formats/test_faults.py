import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

import netid
from netid.records import describe
from netid.records.limits import LIMITS


@pytest.mark.parametrize("rows", [30, 700])
@pytest.mark.parametrize("cut", [3, 8, 14, 24, 33])
def test_truncated_last_line(read, series, same, rows, cut):
    record = read(series(rows).to_csv(float_format="%.2f")[:-cut])
    same(record, series(rows)[:-1])
    assert f"line {rows + 1}, the last, which is cut short" in record.notes[0]


@pytest.mark.parametrize("at", [1, 20, 650])
@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line + ",5",
        lambda line: line.rpartition(",")[0],
        lambda line: line.replace("2024-", "2024-4"),
        lambda line: line.replace(",", ',"', 1),
    ],
)
def test_damaged_row(read, series, at, damage):
    lines = series(700).to_csv().splitlines()
    lines[at] = damage(lines[at])
    with pytest.raises(netid.InputError, match=rf"data\.csv, line {at + 1}:"):
        read("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("time,a,b\n", "no rows of numbers"),
        ("a,b\nx,y\nz,w\n", "no numeric column"),
        ("time,a\n2024-01-01,x\n2024-01-02,y\n", "no numeric column"),
        ("time,a,b\n2024-01-01,1,2\n", "too few rows"),
        ("time,a,b\n2024-01-01,1,2\n2024-01-02,inf,3\n", "'a' is infinite at 2024-01-02"),
        ("date,a,b\n1 janv 24 à 3h,1,2\n2 janv 24 à 3h,1,3\n", "line 2.*--time none"),
        (
            "land," + ",".join(map(str, range(1990, 2010))) + "\n" + ("7" + ",1.5" * 20 + "\n") * 9,
            "Transpose",
        ),
        (np.random.default_rng(0).bytes(5000), "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (gzip.compress(b"1,2\n" * 1000)[:-12], "damaged"),
        (b"PK\x03\x04 no more", "damaged"),
        (b"PAR1\x15\x04\x15\xa0", "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_file(read, content, cause):
    with pytest.raises(netid.InputError, match=rf"data\.csv.*{cause}"):
        read(content)


def test_absent_file_and_folder(tmp_path):
    with pytest.raises(netid.InputError, match="does not exist"):
        netid.read(tmp_path / "no.csv")
    with pytest.raises(netid.InputError, match="folder"):
        netid.read(tmp_path)


def test_files_that_cannot_be_joined(write, series):
    frame = series(80)
    first = write(frame[:40].to_csv(), "a.csv")
    with pytest.raises(netid.InputError, match=r"a\.csv .*b\.csv .*share no time"):
        netid.read(first, write(frame[40:].add_prefix("b").to_csv(), "b.csv"))
    with pytest.raises(netid.InputError, match=r"c\.csv has no time column"):
        netid.read(first, write(frame.to_csv(index=False), "c.csv"))
    with pytest.raises(netid.InputError, match="twice"):
        netid.read(first, first)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("time", "when"), ("run", "x"), ("names", "x"), ("step", "soon"), ("step", "-1h"), ("step", 5),
        ("decimal", ";"), ("delimiter", "ab"), ("encoding", "x"), ("timezone", "Mars"), ("header", -1),
        ("exclude", "*"),
    ],
)  # fmt: skip
def test_bad_option_is_named(read, series, option, value):
    with pytest.raises(netid.InputError, match=f"--{option}"):
        read(series().to_csv(), **{option: value})


def test_limits(read, series, monkeypatch):
    frame = series(50)
    with pytest.raises(netid.InputError, match="limit of 50,000,000 rows.*--step"):
        read(frame[::12].to_csv(), step="1ms")
    with pytest.raises(netid.InputError, match="20,000 channels"):
        read(("1," * 30_000 + "1\n") * 3)
    with pytest.raises(netid.InputError, match="characters in a line"):
        read("1," * 2_100_000)
    monkeypatch.setitem(LIMITS, "unpacked bytes", 1000)
    with pytest.raises(netid.InputError, match="1,000 unpacked bytes"):
        read(gzip.compress(frame.to_csv().encode()))
    monkeypatch.setitem(LIMITS, "cells", 190)
    with pytest.raises(netid.InputError, match="190 cells"):
        read(frame.to_csv())
    sparse = pd.DataFrame({"name": [f"s{k // 2}" for k in range(50)], "value": frame["flow"]})
    with pytest.raises(netid.InputError, match="on a step of 1 h.*190 cells"):
        read(sparse.to_csv())


def test_description_shows_the_reading_and_no_control_character(read, series):
    frame = series(names=["flow\x1b[2J", "level"]).assign(remark="fine")
    frame.iloc[:10, 1] = np.nan
    record = read(frame.to_csv())
    text = describe(record)
    for part in ("'time'", "1 h", "2024-01-15 00:00:00 to 2024-01-16 15:00:00", "25.0%", "'remark'", r"\x1b"):
        assert part in text
    assert "\x1b" not in text
    assert describe(record, short=True).startswith("Read 2 channels, 40 rows, 12.5% missing")


def test_damaged_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook")
    with pytest.raises(netid.InputError, match=r"a\.xlsx is a damaged workbook"):
        netid.read(tmp_path / "a.xlsx")
