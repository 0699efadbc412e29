import json
from pathlib import Path

import pandas as pd
import pytest

import netid
from netid.records import as_record

SHARED = Path(__file__).parents[3] / "shared"
FILES = SHARED / "files"
pytestmark = pytest.mark.skipif(not FILES.exists(), reason="the real files are not beside the checkout")
READINGS = {
    str(path.parent.relative_to(FILES) / name): known
    for path in FILES.glob("**/readings.json")
    for name, known in json.loads(path.read_text()).items()
}


@pytest.mark.parametrize("name", READINGS)
def test_real_file_gives_its_known_reading(name):
    known = READINGS[name]
    frame = netid.read(FILES / name).frame.dropna(how="all")
    assert frame.shape == (known["rows"], known["channels"])
    counts = {"missing": frame.isna().sum().sum(), "constant": (frame.nunique() == 1).sum()}
    assert all(known.get(what, count) == count for what, count in counts.items())
    probe = next(frame[c] for c in frame if known["probe"]["channel"] in c).dropna()
    assert (probe.iloc[0], probe.mean()) == pytest.approx((known["probe"]["first"], known["probe"]["mean"]))
    if known["start"]:
        index = (
            frame.index.tz_convert("America/New_York").tz_localize(None) if "usgs" in name else frame.index
        )
        assert (index[0], index[-1]) == (pd.Timestamp(known["start"]), pd.Timestamp(known["end"]))


def test_three_markets_join_into_their_adjusted_closes():
    frame = as_record([FILES / f"yahoo_{name}.csv" for name in ("gspc", "gdaxi", "n225")]).frame
    assert list(frame.columns) == ["yahoo_gspc", "yahoo_gdaxi", "yahoo_n225"]
    assert len(frame.dropna()) == 4065


@pytest.mark.parametrize("path", sorted(SHARED.glob("benchmarks/*/*/data.csv")), ids=lambda p: p.parent.name)
def test_benchmark_record_keeps_every_value(path):
    plain = pd.read_csv(path)
    record = netid.read(path)
    assert len(record.runs) == (plain["run"].nunique() if "run" in plain else 1)
    values = plain.drop(columns=["time", "date", "month", "year", "run"], errors="ignore")
    expected = values.astype(float).replace(-999, float("nan"))
    kept = (frame.dropna(how="all").reset_index(drop=True) for frame in (record.frame, expected))
    pd.testing.assert_frame_equal(*kept)
