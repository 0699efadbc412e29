"""Notes say when, how many and how long."""

import numpy as np
import pandas as pd
import pytest

from netid.preparation.notes import describe_preparation
from netid.preparation.prepare import prepare
from netid.records import as_record

ROWS = np.arange(2000)


def notes(frame):
    record = as_record(frame)
    prepared = prepare(record)
    return describe_preparation(prepared.names, prepared.transforms, record)


@pytest.mark.parametrize(
    ("index", "when", "period"),
    [
        (pd.date_range("2024-01-01", periods=len(ROWS), freq="20min"), "2024-01-10 17:20", "12.4 h"),
        (pd.date_range("2020-01-01", periods=len(ROWS), freq="D"), "2021-12-01", "37.3 days"),
        (pd.date_range("1850-01-01", periods=len(ROWS), freq="MS"), "1908-05-01", "37.3 months"),
        (None, "row 701", "37.3 samples"),
    ],
)
def test_notes_give_dates_counts_and_periods(index, when, period):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(ROWS), 3)), index, ["a", "b", "c"])
    frame["a"] += 9 * (ROWS >= 700)
    frame["b"] += 5 * np.sin(2 * np.pi * ROWS / 37.3)
    frame.iloc[100:130, 2] = -999
    assert notes(frame) == [
        f"Level shifts removed: a ({when}).",
        f"Other cycles removed: b ({period}).",
        "Outage values masked: c (30).",
    ]


def test_notes_stay_short_for_a_wide_record():
    values = np.random.default_rng(0).normal(size=(300, 60))
    values[10:15, :20], values[:, 20:40], values[:, 40:] = -999, 1, 2 * values[:, :20]
    values[10:15, 40:] = np.nan
    found = notes(pd.DataFrame(values))
    assert found[0].startswith("Outage values masked, 100 in all: 0 (5), 1 (5)")
    assert len(found) == 3
    assert max(map(len, found)) < 150
