"""A channel's charts: what they mark, and how they zoom, read out and enlarge."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import netid
from netid.output.report.removed import masked_rows
from netid.preparation.prepare import prepare
from netid.records import as_record


def test_every_removed_part_and_masked_value_is_marked_within_the_measured_span(page, report, plant):
    page.open(report(plant), address="#channel=room")
    transform, read = plant.transforms["room"], plant.record.frame["room"].to_numpy()
    chart, true = page.chart("measured"), np.where(np.abs(read) < 100, read, np.nan)
    np.testing.assert_allclose(chart["lines"]["measured"], true, atol=1e-3)
    predicted = np.where(np.isnan(true), np.nan, plant["room"].predict(plant.record))
    np.testing.assert_allclose(chart["lines"]["predicted"], predicted, atol=1e-2)
    marked = np.searchsorted(chart["at"], chart["marks"]["x"])
    assert sorted(marked) == [*range(100, 110), 250, 700]
    assert set(chart["marks"]["y"]) == set(chart["y"])  # at the two ends of the axis
    assert "level shift" in page.text("#chart-measured .legend")

    parts, removed = page.chart("parts")["lines"], chart["lines"]["removed"]
    assert set(parts) == set(transform.removed) == {"daily cycle", "level shifts"}
    for line in (removed, *parts.values()):
        assert np.isfinite(line[:1000]).all() and np.isnan(line[1000:]).all()
    assert np.nanstd(removed - sum(parts.values())) < 1e-2
    np.testing.assert_allclose(page.chart("prepared")["lines"]["prepared"], true - removed, atol=1e-2)

    assert plant.transforms["price"].differenced
    parts = page.search("price").chart("parts")["lines"]
    assert np.ptp(parts["daily cycle"]) == pytest.approx(20, rel=0.1)
    lines = page.chart("prepared")["lines"]
    errors = plant["price"].residuals(plant.record)
    np.testing.assert_allclose(lines["prepared"] - lines["predicted"], errors, atol=1e-2)


def test_a_zoom_moves_the_y_axis_and_the_other_charts(page, report, plant, device):
    whole = page.open(report(plant), device, "#channel=price").chart("measured")
    box = page.box("#chart-measured .glass")
    x, y = box["x"] + 120, box["y"] + 60
    part = page.stroke([(x, y), (x + 20, y), (x + 30, y)]).chart("measured")
    assert np.ptp(part["x"]) < 0.2 * np.ptp(whole["x"]) and page.chart("prepared")["x"] == part["x"]
    seen = part["lines"]["measured"][np.clip(part["at"], *part["x"]) == part["at"]]
    assert part["y"][0] < seen.min() and seen.max() < part["y"][1]
    assert np.ptp(part["y"]) < 1.3 * np.ptp(seen) < np.ptp(whole["y"])

    y = page.box("#chart-measured .glass")["y"] + 60
    time, _, values = page.stroke([(x, y)], press=page.phone).text("#chart-measured output").rpartition(": ")
    read = dict(each.split() for each in values.split(", "))
    assert float(read["measured"]) == pytest.approx(plant.record.frame["price"][pd.Timestamp(time)], abs=0.01)

    assert page.press("#chart-measured .link", "Enlarge").chart("enlarged")["x"] == part["x"]
    assert page.box("#enlarged .glass")["height"] > 2 * box["height"]
    assert list(page.press("#enlarged .legend .link", "predicted").chart("enlarged")["lines"]) == ["measured"]
    if not page.phone:
        image = imread(io.BytesIO(page.save("#save-chart")))
        assert image.shape[1] > 1000 and (image[100:400, 100:, 0] < 0.5).sum() > 1000
    assert page.press("#enlarged .link", "Zoom out").chart("measured")["x"] == whole["x"]
    assert page.press("#enlarged button", "Close").ask("byId('enlarged').open") is False


def test_a_chart_that_is_left_while_it_starts_is_drawn_later(page, report, plant):
    page.open(report(plant), "phone").ask("void (Chart.all.get('pairtime').plot.show(), choose(nodes[0]))")
    assert list(page.press("#details .item").chart("pair")["lines"]) == ["pump", "tank"]


def test_a_channel_has_its_fit_and_the_users_attributes(page, awkward, tmp_path):
    table = pd.DataFrame({"name": ["<script>"], "<i>room</i>": ["<b>7</b>"]})
    netid.write(awkward, tmp_path / "a.html", nodes=table)
    page.open(tmp_path / "a.html", address="#channel=<script>")
    for words in ("daily cycle removed", "predicts 25 %", "60 %", "white (p", "<i>room</i>", "<b>7</b>"):
        assert words in page.text("#details")
    assert "Dropped the column <b>note</b>." in page.text("#origin")
    assert "<script> (too little overlap" in page.press("#followers .item", "INFLOW").text("#details")
    assert "Set aside: constant" in page.search("nu").text("#details")


def test_a_page_from_a_model_file_names_its_record_and_dates(page, make, tmp_path):
    network = make([0, 1, 2], pooled=False, sources=(tmp_path / "rig <7>.csv",))
    netid.write(network, tmp_path / "model.npz")
    netid.write(netid.load(tmp_path / "model.npz"), tmp_path / "a.html")
    page.open(tmp_path / "a.html", address="#channel=1")
    assert page.text("h1") == "What drives what in rig <7>.csv"
    assert "2024-03-01 to 2024-03-02 05:45:00" in page.text("header")
    assert "a model file holds none" in page.text("#details") and page.texts("#chart-measured") == []
    page.press("#edges tbody tr")
    assert "Probability" not in page.text("#answer, #edges") and "credible" not in page.text("#details")


def test_masked_values_of_every_kind_are_found_again():
    rng = np.random.default_rng(0)
    level, walk = rng.standard_normal(1000), np.cumsum(rng.standard_normal(1000))
    level[100:160], level[300:360], level[500] = level[99], np.linspace(level[299], level[360], 62)[1:-1], 40
    walk[600:] += 80
    meter = np.cumsum(rng.uniform(1, 2, 1000))
    meter[700:] -= meter[699]
    record = as_record(pd.DataFrame({"level": level, "walk": walk, "meter": meter}))
    prepared, found = prepare(record), {}
    for name, transform in zip(prepared.names, prepared.transforms, strict=True):
        masks = masked_rows(record.frame[name].to_numpy(), transform, record, prepared.clock, None)
        found |= {reason: np.flatnonzero(mask).tolist() for reason, mask in masks.items()}
    assert found == {
        "stuck or held values": list(range(100, 160)),
        "interpolated values": list(range(300, 360)),
        "glitches": [500],
        "jumps": [600],
        "counter resets": [700],
    }


def test_equal_networks_give_equal_files(awkward, report):
    assert report(awkward).read_bytes() == report(replace(awkward)).read_bytes()
