import csv
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import netid
from netid.records import describe

NAMES = ["flow", "Außen °C", "p (hPa)", "a,b", "x;y", 'pipe 5"', "CO2", "T", "pump 2", "BRK-B"]
FORMS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d %b %Y %H:%M:%S",
]


def read_bytes(content):
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_bytes(content)
        return netid.read(path)


@st.composite
def records(draw):
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    rows = draw(st.sampled_from([12, 60, 520]))
    freq = draw(st.sampled_from(["10s", "15min", "h", "D", "B", "7D"]))
    index = pd.date_range(f"2021-{draw(st.integers(1, 12))}-17", periods=rows, freq=freq, name="time")
    values = (random.normal(size=(rows, len(names))) * 10.0 ** random.integers(0, 6, len(names))).round(2)
    values[:, 1:][random.random((rows, len(names) - 1)) < draw(st.sampled_from([0, 0.1]))] = np.nan
    return pd.DataFrame(values, index, names)


@st.composite
def files(draw):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    frame = draw(records())
    sep, marks, missing = pick(*",;\t| "), pick(",.", ".,", " ,", "'."), pick("NA", "null", "#N/A", ".", "")
    number = pick("{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f}%", "{:.10e}")
    missing = "NA" if sep == " " else missing
    table = frame.map(lambda v: missing if v != v else number.format(v).translate(str.maketrans(",.", marks)))
    table = (
        table.set_axis(frame.index.strftime(pick(*FORMS)))[:: pick(1, -1)].rename_axis("time").reset_index()
    )
    if pick(False, True):
        table = table.melt("time", var_name="sensor")
    table = table[draw(st.permutations(list(table.columns)))]
    text = table.to_csv(sep=sep, index=False, quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    text = pick("", "Export of plant 7\n\n", "# made in 2021\n") + text + pick("", "\n", "\nEnd of report\n")
    return frame, text.replace("\n", pick("\n", "\r\n", "\r")).encode(
        pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
    )


@settings(max_examples=70, derandomize=True, deadline=None)
@given(files())
def test_any_record_in_any_dialect_reads_back(case):
    frame, content = case
    read = read_bytes(content).frame
    assert sorted(read.columns) == sorted(frame.columns)
    assert list(read.index) == list(frame.index)
    np.testing.assert_allclose(read[frame.columns], frame, rtol=1e-12)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    files(),
    st.lists(st.tuples(st.integers(0, 900), st.integers(0, 40), st.text('09,;. "\n#-:/eZ', max_size=6))),
)
def test_a_damaged_file_is_read_or_refused_in_words(case, edits):
    content = case[1][:1500]
    for at, length, text in edits:
        content = content[:at] + text.encode() + content[at + length :]
    with suppress(netid.InputError):
        record = read_bytes(content)
        assert record.runs[-1].stop == len(record.frame)
        assert describe(record)
