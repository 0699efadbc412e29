"""The report in headless Chromium. Every page must load and work with no request and no console error."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import netid
from netid.plot.colors import EITHER

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    context = browser.new_context(viewport={"width": 1400, "height": 900}, offline=True)
    page, path, faults = context.new_page(), tmp_path / "report.html", []
    page.on(
        "request", lambda request: request.url.startswith((path.as_uri(), "data:")) or faults.append(request)
    )
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def open_page(network, **options):
        netid.write(network, path, **options)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    context.close()
    assert not faults


def drawn(page, plot, source):
    """The columns that Bokeh is drawing."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(f"() => plots.{plot}.document.get_model_by_name('{source}').data")


def point_at(page, x, y):
    """Move the mouse to a place in the layout, by Bokeh's own scales."""
    left, top = page.evaluate(
        """([x, y]) => {
            const view = Bokeh.index.get_one(plots.graph), box = view.el.getBoundingClientRect();
            return [box.x + view.frame.x_scale.compute(x), box.y + view.frame.y_scale.compute(y)];
        }""",
        [x, y],
    )
    page.mouse.move(left, top)
    return left, top


def click_for(page, x, y, title):
    page.wait_for_timeout(350)  # or Bokeh takes two clicks for a double click
    page.mouse.click(*point_at(page, x, y))
    page.locator("#details-title", has_text=title).wait_for()
    assert page.inner_text("#details-title") == title


def test_a_click_on_an_edge_shows_that_edge(show, awkward):
    page = show(awkward)
    curves = pd.DataFrame(drawn(page, "graph", "edges"))[::-1].reset_index()
    for index in (6, 0, 1):  # the first two are each other's reverse
        curve, edge = curves.loc[index], awkward.edges.loc[index]
        middle = [(curve[f"{axis}0"] + 2 * curve[f"c{axis}"] + curve[f"{axis}1"]) / 4 for axis in "xy"]
        click_for(page, *middle, f"{edge.source} → {edge.target}")
        node, chart = awkward[edge.target], drawn(page, "filter", "filter")
        assert chart["x"] == [15, 30, 45, 60, 75, 90]
        np.testing.assert_allclose(chart["y"], node.filters[edge.source], atol=1e-4)
        np.testing.assert_allclose(
            np.subtract(chart["high"], chart["y"]), 1.96 * node.filter_std[edge.source]
        )
        assert f"{edge.evidence:.3g} (log-odds" in page.inner_text("#details")
        assert page.is_visible("#filter")


def test_a_click_on_a_node_shows_its_series_and_fit(show, awkward):
    page = show(awkward, nodes=pd.DataFrame({"name": ["<script>"], "<i>room</i>": ["<b>7</b>"]}))
    nodes = drawn(page, "graph", "nodes")
    click_for(page, nodes["x"][0], nodes["y"][0], "<script>")
    for words in ("daily cycle removed", "predicts 25 %", "60 %", "white (p", "<i>room</i>", "<b>7</b>"):
        assert words in page.inner_text("#details")
    values, transform = awkward.record.frame["<script>"].to_numpy(), awkward.transforms["<script>"]
    chart, removed = drawn(page, "measured", "series"), transform.baseline(np.arange(len(values)))
    np.testing.assert_allclose(chart["y"], values, atol=1e-3)
    np.testing.assert_allclose(chart["baseline"], removed, atol=1e-3)
    np.testing.assert_allclose(drawn(page, "prepared", "series")["y"], values - removed, atol=1e-3)

    click_for(page, nodes["x"][4], nodes["y"][4], "INFLOW")
    assert "<script> (too little overlap" in page.inner_text("#details")
    click_for(page, nodes["x"][7], nodes["y"][7], "null")
    assert "Set aside: constant" in page.inner_text("#details")


def test_the_sentence_of_an_edge_follows_its_response(show, make):
    network = make(["flow", "price", "x"], {(0, 1): 0.5})  # price is differenced
    coef = np.array([[1.8, -0.81, 0, 0, 0, 0], [0, 0.4, -0.5, 0.3, 0, 0]])
    page = show(replace(network, nodes={**network.nodes, "price": replace(network["price"], coef=coef)}))
    assert page.inner_text("#details-lead") == (
        "After flow rises, the change in price rises. "
        "The response starts after 2 samples, 30 min and peaks after 11 samples, 2.75 h."
    )


def test_names_stay_text(show, awkward):
    page = show(awkward)
    assert set(drawn(page, "graph", "labels")["text"]) == set(awkward.channels)
    assert page.locator("#edges tbody td:first-child").all_inner_texts() == awkward.edges["source"].tolist()
    assert "Dropped the column <b>note</b>." in page.inner_text("body")
    nodes = drawn(page, "graph", "nodes")
    for index in (3, 6):
        point_at(page, nodes["x"][index], nodes["y"][index])
        page.locator(".bk-tooltip-content", has_text=awkward.channels[index]).wait_for()
    assert page.locator("img").count() == 0


def test_slider_search_sorting_and_zoom(show, awkward):
    page = show(awkward)
    gains = page.locator("#edges tbody td:last-child")
    page.click("#sort-gain")
    assert [float(text) for text in gains.all_inner_texts()] == sorted(awkward.edges["gain"].round(3))[::-1]

    page.fill("#threshold", "0.9")
    likely = (awkward.edges["probability"] >= 0.9).sum()
    assert 0 < likely == gains.count() == len(drawn(page, "graph", "edges")["x0"]) < len(awkward.edges)

    page.fill("#search", "sum(")
    assert (page.inner_text("#details-title"), gains.count()) == ("=SUM(A1)", 2)
    page.click("#edges tbody tr:has-text('$a_b$')")
    assert page.inner_text("#details-title") == "=SUM(A1) → $a_b$"

    page.click("#zoom-fit")
    before = page.evaluate("() => zoom()")
    page.click("#zoom-in")
    assert page.evaluate("() => zoom()") == pytest.approx(1.5 * before)


def test_no_edges_and_no_series(show, make):
    page = show(replace(make([0, 1, 2], {}), record=None))
    assert "No edges were found" in page.inner_text("#empty")
    assert "a model file holds none" in page.inner_text("#details")
    assert not page.is_visible("#measured")


def test_a_method_without_probabilities(show, make):
    page = show(make(list("abc"), pooled=False))
    assert "Weight at least" in page.inner_text(".controls")
    assert "Probability" not in page.inner_text("body")
    assert "credible" not in page.inner_text("#details")


def test_a_thousand_channels_fit_and_keep_their_peaks(show, make, tmp_path):
    network = make([f"sensor {number}" for number in range(1000)], rows=4000)
    network.record.frame.iloc[1234, 500] = 99.0
    page = show(network)
    assert (tmp_path / "report.html").stat().st_size < 20e6
    assert len(drawn(page, "graph", "edges")["x0"]) == 1000
    page.fill("#search", "sensor 500")
    values = drawn(page, "measured", "series")["y"]
    assert len(values) < 4000
    assert max(values) == pytest.approx(99)
    assert "sensor 500" in drawn(page, "graph", "labels")["text"]


def test_twins_drivers_and_possible_links_are_said_and_drawn(show, hedged):
    page = show(hedged)
    assert "one of a, <b>twin</b>" in page.inner_text("#edges") and "cannot say which" in page.inner_text(
        "#details"
    )
    assert "a, <b>twin</b> show it first; late follows after 2 samples" in page.inner_text("#unmeasured")
    assert "<b>twin</b>\tlate\tit rests on one event" in page.inner_text("#possible")
    nodes = drawn(page, "graph", "nodes")
    assert nodes["marker"] == ["circle"] * 5 + ["diamond"] and len(drawn(page, "graph", "edges")["x0"]) == 4
    click_for(page, nodes["x"][-1], nodes["y"][-1], "driver 1 (unmeasured)*")
    assert "late (after 2 samples" in page.inner_text("#details-facts")


def test_a_nonlinear_edge_shows_its_curve_and_claims_no_sign(show, bent):
    page = show(bent)
    rows = {
        name: page.locator("#edges tbody tr", has=page.locator("td:first-child", has_text=name))
        for name in bent
    }
    form = "rises with the size of the change in size"
    assert rows["size"].locator("td").all_inner_texts()[2:4] == ["either", form]
    assert rows["level"].locator("td").all_inner_texts()[2] == "rises"
    assert drawn(page, "graph", "edges")["color"].count(EITHER) == 3
    rows["$$a^$$"].click()
    assert "y rises with $$a^$$ when _<img src=x> is high, 2 samples" in page.inner_text("#details-lead")
    assert "Filter, the linear part only" in page.inner_text("#details")
    curve, slope = drawn(page, "curve", "curve"), bent["y"].filters["$$a^$$"][2]
    for level, extra in (("low", -0.25), ("usual", 0), ("high", 0.25)):
        np.testing.assert_allclose(curve[level], (slope + extra) * np.array(curve["x"]), atol=1e-3)
    assert page.is_visible("#curve")
    assert page.locator("img").count() == 0
    rows["size"].click()
    assert "The curve is of the change in log size." in page.inner_text("#details-lead")
    rows["line"].click()
    assert not page.is_visible("#curve")
    page.evaluate("() => choose({ edge: { ...edges.find((edge) => edge.curve), kind: 'tie', delay: 0 } })")
    assert "This link is nonlinear" in page.inner_text("#details-facts")
