"""The graph: what is drawn, what a pointer hits, and what the search and the filters do."""

import io

import numpy as np
import pytest
from matplotlib.image import imread
from selenium.webdriver import Keys

from netid.plot.colors import NEGATIVE, POSITIVE, rgb


def covers(label, head):
    return abs(label["x"] - head["x"]) < label["w"] and abs(label["y"] - head["y"]) < label["h"]


def test_a_press_on_a_name_a_disc_or_an_edge_shows_that_one(page, report, awkward, device):
    page.open(report(awkward), device)
    assert set(page.picture()["labels"]) == set(awkward.channels)
    for part, name in (("labels", "</script><img src=x>"), ("discs", "温度")):
        page.press_at(*page.on_graph(page.picture()[part][name]))
        assert page.title == name and page.shows("#details-title")
    # The first two are each other's reverse, which only a mouse tells apart.
    for edge in awkward.edges.loc[[3] if page.phone else [0, 6]].itertuples():
        arrows = {(each["source"], each["target"]): each for each in page.picture()["arrows"]}
        page.press_at(*page.on_graph(arrows[edge.source, edge.target]["middle"]))
        assert page.title == f"{edge.source} → {edge.target}" and page.shows("#details-title")
    assert page.texts("img") == []


def test_a_small_disc_is_as_large_a_target_as_a_fingertip(page, report, awkward):
    picture = page.open(report(awkward), "phone").picture()
    disc, label = (
        complex(picture[part]["null"]["x"], picture[part]["null"]["y"]) for part in ("discs", "labels")
    )
    beside = disc + 20 * (disc - label) / abs(disc - label)
    assert picture["discs"]["null"]["radius"] < 10
    assert page.stroke([page.on_graph({"x": beside.real, "y": beside.imag})]).title == "null"


def test_the_mouse_names_moves_and_zooms(page, report, awkward):
    disc = page.open(report(awkward)).picture()["discs"]["$a_b$"]
    x, y = page.on_graph(disc)
    assert page.stroke([(x, y)], press=False).text("#tip") == "$a_b$"
    moved = page.stroke([(x, y), (x + 30, y + 20)]).picture()["discs"]["$a_b$"]
    assert (moved["x"] - disc["x"], moved["y"] - disc["y"]) == pytest.approx((30, 20))
    assert page.title != "$a_b$"
    before = page.ask("view.scale")
    assert page.press("#zoom-in").ask("view.scale") == pytest.approx(1.5 * before)


@pytest.mark.both_browsers
def test_one_finger_leaves_the_graph_and_two_zoom_it(page, report, awkward):
    before = page.open(report(awkward), "phone").ask("view")
    assert min(disc["radius"] for disc in page.picture()["discs"].values()) >= 7
    x, y = page.on_graph({"x": 180, "y": 200})
    assert page.stroke([(x, y), (x + 40, y), (x + 90, y)]).ask("view") == before
    assert page.ask("getComputedStyle(byId('graph')).touchAction") == "pan-y"
    page.stroke([(x - 20, y), (x - 40, y), (x - 60, y)], [(x + 20, y), (x + 40, y), (x + 60, y)])
    assert page.ask("view.scale") > 1.4 * before["scale"] and page.ask("state.chosen") is None


def test_the_opening_view_names_linked_channels_first_and_hides_no_head(page, report, crowd, device):
    opening = page.open(report(crowd), device).picture()
    assert len(opening["discs"]) == 48 and {"north 0", "south 0", "east 0"} <= set(opening["labels"])
    whole = page.press("#show-all").picture()
    assert len(whole["discs"]) == 60
    for picture in (opening, whole):
        assert not any(
            covers(label, each["head"]) for label in picture["labels"].values() for each in picture["arrows"]
        )
    unnamed = [
        name for name, disc in whole["discs"].items() if disc["linked"] and name not in whole["labels"]
    ]
    assert not (unnamed and any(name.startswith("spare") for name in whole["labels"]))
    assert unnamed or not page.phone


def test_a_search_lists_its_matches_and_a_main_driver_takes_over(page, report, crowd, device):
    listing = "#suggestions button" if device == "phone" else "#details .item .link"
    page.open(report(crowd), device).search("zq")
    assert page.title == "No channel matches “zq”" and page.texts("#edges tbody tr") == []
    assert page.search("AST 1").title == "7 channels match “ast 1”" and page.shows(listing)
    assert page.texts(listing)[:2] == ["east 1", "east 10"]
    assert page.search("east 3").title == "east 3" and len(page.texts("#edges tbody tr")) == 1

    assert page.press("#drivers .item", "north 0").title == "north 0" and page.shows("#details-title")
    assert page.texts("#edges tbody td:first-child") == ["north 0"] * 15
    picture, group = page.picture(), {f"north {number}" for number in range(16)}
    assert {name for name, disc in picture["discs"].items() if disc["alpha"] == 1} == group
    assert group <= set(picture["labels"])


def test_the_sliders_thin_and_show_all_undoes_them(page, report, awkward, device):
    page.open(report(awkward), device)
    for name in ("probability", "weight"):
        page.press(f"[name={name}]")
        least = page.ask("filters[a]", name)
        kept = (awkward.edges[name] >= least - 1e-6).sum()
        assert 0 < kept == len(page.texts("#edges tbody tr")) == len(page.picture()["arrows"]) < 7
        if name == "weight":
            assert len(page.press("label", "Unlinked").picture()["discs"]) <= kept + 1
        picture = page.press("#show-all").picture()
        assert (len(picture["arrows"]), len(picture["discs"]), len(page.texts("#edges tbody tr"))) == (
            7,
            8,
            7,
        )


@pytest.mark.both_browsers
def test_a_choice_survives_a_reload_and_back_undoes_it(page, report, awkward):
    edge = 'R&D "x" → =SUM(A1)'
    page.open(report(awkward), address="#channel=no+such").search("inflow")
    page.press("#show-all").press("#edges tbody tr", 'R&D "x"=SUM').press("nav a")
    page.browser.refresh()
    assert page.settle().title == edge
    for _ in range(3):  # the jump to a section, the edge, and "Show all"
        page.browser.back()
    assert page.settle().title == "INFLOW"
    page.browser.back()
    assert page.settle().ask("state.chosen") is None


@pytest.mark.both_browsers
def test_the_keyboard_goes_through_the_table_and_onward(page, report, awkward):
    page.open(report(awkward)).ask("document.querySelector('#edges tbody button').focus()")
    second = awkward.edges.loc[1]
    assert page.keys(Keys.TAB, Keys.ENTER).title == f"{second.source} → {second.target}"
    assert page.keys(Keys.TAB).ask("document.activeElement.closest('tr').sectionRowIndex") == 2
    assert page.keys(Keys.TAB * 5).ask("byId('edges').contains(document.activeElement)") is False


@pytest.mark.both_browsers
def test_the_table_and_the_picture_are_saved_as_they_are_shown(page, report, awkward):
    page.open(report(awkward)).press("#edges th button", "Driver")
    shown, rows = page.texts("#edges tbody td:first-child"), page.saved_rows("#edges")
    assert sorted(shown) == sorted(awkward.edges["source"]) and shown != awkward.edges["source"].tolist()
    assert [row["source"] for row in rows] == [name.replace("=SUM", "'=SUM") for name in shown]
    assert sorted(float(row["gain"]) for row in rows) == pytest.approx(sorted(awkward.edges["gain"]), 1e-5)

    arrows, image = page.picture()["arrows"], imread(io.BytesIO(page.save("#save-graph")))
    assert {each["color"] for each in arrows} == {POSITIVE, NEGATIVE}
    for arrow in arrows:
        dot = image[round(2 * arrow["head"]["y"]), round(2 * arrow["head"]["x"]), :3]
        np.testing.assert_allclose(255 * dot, list(rgb(arrow["color"]).values()), atol=20)


def test_many_channels_are_thinned_to_fit_and_keep_their_peaks(page, report, make, monkeypatch):
    monkeypatch.setattr("netid.output.report.network.PAGE_BYTES", 4_000_000)
    network = make([f"sensor {number}" for number in range(300)], rows=2500)
    network.record.frame.iloc[1234, 200] = 99.0
    page.open(report(network), address="#channel=sensor+200")
    assert 3e6 < report(network).stat().st_size < 4.2e6
    values = page.chart("measured")["lines"]["measured"]
    assert len(values) < 2500 and values.max() == pytest.approx(99)
    assert "sensor 200" in page.picture()["labels"]
    picture = page.press("#show-all").picture()
    assert len(picture["arrows"]) == 300 and 0 < len(picture["labels"]) <= 30
