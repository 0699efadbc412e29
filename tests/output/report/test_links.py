"""What the page says and draws of each kind of link."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from netid.output.report.knowledge import statements
from netid.plot.colors import EITHER


@pytest.fixture(scope="module")
def ringing(make):
    """The target overshoots, and the taps of its link cancel but for rounding. price is differenced."""
    network = make(["flow", "price", "x"], {(0, 1): 0.5})
    coef = np.array([[1.8, -0.81, 0, 0, 0, 0], [0, 0.1, 0.2, -0.3, 0, 0]])
    return replace(network, nodes={**network.nodes, "price": replace(network["price"], coef=coef)})


@pytest.fixture(scope="module")
def tied(hedged):
    return replace(hedged, tied=(("y", "late", False, -1, 0.3, 9.0),))


def test_an_edge_has_its_response_its_filter_and_both_series(page, report, ringing):
    page.open(report(ringing))
    assert page.text("#details-lead") == (
        "After flow rises, the change in price rises. "
        "The response starts after 2 samples, 30 min and peaks after 3 samples, 45 min."
    )
    own, taps = ringing["price"].coef
    chart = page.chart("filter")
    assert chart["at"] == [15, 30, 45, 60, 75, 90]
    np.testing.assert_allclose(chart["lines"]["filter"], taps, atol=1e-4)
    np.testing.assert_allclose(chart["band"]["high"] - taps, 1.96 * 0.02, atol=1e-4)
    response = page.chart("response")["lines"]["response"]
    np.testing.assert_allclose(response, lfilter(taps, [1, *-own], np.eye(len(response))[0]), atol=1e-4)
    assert len(response) > 20
    changes = np.diff(np.log(ringing.record.frame["price"]))
    pair = page.chart("pair")["lines"]
    np.testing.assert_allclose(pair["price"][1:], (changes - changes.mean()) / changes.std(), atol=1e-3)
    assert list(pair) == ["flow", "price"]
    assert page.texts("#edges td:last-child") == ["0"]


def test_the_users_pairs_are_marked_as_theirs(page, report, plant, device):
    page.open(report(plant), device)
    assert page.title == "pump → tank" and "2 edges (1 required by you)" in page.text("header")
    picture = page.picture()
    assert {each["source"]: bool(each["dash"]) for each in picture["arrows"]} == {"pump": False, "idle": True}
    assert [name for name, disc in picture["discs"].items() if disc["shape"] == "square"] == ["pump"]
    for words in ("no driver of pump", "required idle → price", "1 pair before any test: room → tank"):
        assert words in page.text("#told")
    page.press("#edges tbody tr", "required by you")
    assert "You required this edge, so it is no finding" in page.text("#details-lead")
    assert "rises" not in page.text("#details-lead")
    assert page.ask("[0.0001, 0.05].map(shareText)") == ["under 0.1 %", "5.0 %"]
    assert "You allowed it no driver" in page.press("#drivers .item", "pump").text("#details-lead")
    assert "Drivers that you ruled out\nroom" in page.press("#followers .item", "tank").text("#details")
    assert page.text("#details .item").startswith("pump\nraises it after 2 samples, 2 h; weight 1.")


def test_a_short_list_of_allowed_pairs_is_given_as_it_is(make):
    ruled_out = ~np.eye(4, dtype=bool)
    ruled_out[[0, 1, 2], [1, 2, 3]] = False
    lines = statements(replace(make(list("abcd")), ruled_out=ruled_out))
    assert lines[-1].startswith("You allowed only a → b, b → c, c → d.")


def test_alternatives_drivers_ties_and_possible_links_are_said_and_drawn(page, report, tied, device):
    def arrows(kind):
        return [(each["source"], each["target"]) for each in page.picture()["arrows"] if each["type"] == kind]

    page.open(report(tied), device).press("#edges tbody tr", "one of a, <b>twin</b>")
    assert "cannot say which" in page.text("#details") and arrows("edge") == [
        ("a", "y"),
        ("<b>twin</b>", "y"),
    ]
    assert "May be the driver instead, in\na → y" in page.press("#details dd .link", "twin").text("#details")
    assert page.press("#details .item", "it rests on one event").title == "<b>twin</b> → late"
    assert "may drive late, but it rests on one event" in page.text("#details-lead")

    assert "a, <b>twin</b> show it first; late follows after 2 samples" in page.text("#unmeasured")
    page.press("#show-all")
    assert (len(arrows("showing")), arrows("tie"), arrows("possible")) == (3, [], [])
    page.press("label", "Ties").press("label", "Possible")
    assert (arrows("tie"), arrows("possible")) == ([("late", "y")], [("<b>twin</b>", "late")])
    assert "late and y move in opposite ways" in page.press("#ties tbody tr").text("#details-lead")
    diamond = page.picture()["discs"]["driver 1 (unmeasured)*"]
    assert diamond["shape"] == "diamond"
    assert "late (after 2 samples" in page.press_at(*page.on_graph(diamond)).text("#details dl")


def test_a_graph_without_edges_is_laid_out_by_its_ties(page, report, make):
    pairs = [("a", "i"), ("b", "h"), ("c", "g")]
    network = replace(make(list("abcdefghi"), {}), tied=tuple((*pair, False, 1, 0.3, 9.0) for pair in pairs))
    picture = page.open(report(network)).picture()
    assert "No edges were found" in page.text("#empty")
    assert [each["head"] for each in picture["arrows"]] == [0, 0, 0]
    places = {name: complex(disc["x"], disc["y"]) for name, disc in picture["discs"].items()}
    gaps = [abs(a - b) for a in places.values() for b in places.values()]
    assert all(abs(places[a] - places[b]) < np.median(gaps) for a, b in pairs)


def test_a_nonlinear_edge_shows_its_curve_and_claims_no_sign(page, report, bent):
    page.open(report(bent))
    rows = {cells[0]: cells for cells in (row.split("\t") for row in page.texts("#edges tbody tr"))}
    assert (rows["size"][2], rows["size"][-1]) == ("either", "rises with the size of the change in size")
    assert rows["level"][2] == "rises"
    assert [each["color"] for each in page.picture()["arrows"]].count(EITHER) == 3
    page.press("#edges tbody button", "$$a^$$")
    assert "y rises with $$a^$$ when _<img src=x> is high, 2 samples" in page.text("#details-lead")
    assert "of the linear part only" in page.text("#chart-filter")
    curve, slope = page.chart("curve"), bent["y"].filters["$$a^$$"][2]
    for level, extra in (("low", -0.25), ("usual", 0), ("high", 0.25)):
        line = curve["lines"][f"_<img src=x> {level}"]
        np.testing.assert_allclose(line, (slope + extra) * np.array(curve["at"]), atol=2e-3)
    page.press("#edges tbody button", "size")
    assert "The curve is of the change in log size." in page.text("#details-lead")
    page.ask("showEdge({ ...state.chosen, kind: 'tie', delay: 0 })")
    assert "This link is nonlinear" in page.text("#details dl")
    assert page.press("#edges tbody button", "line").texts("#chart-curve, img") == []
