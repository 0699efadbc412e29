from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import netid
from netid.plot.graph import figure_size
from netid.plot.scene import arrange


def chain(count):
    """Each channel follows the one before it after two samples, with alternating signs."""
    values = np.random.default_rng(0).normal(size=(300, count))
    for column in range(1, count):
        values[2:, column] += (-1) ** column * 0.7 * values[:-2, column - 1]
    times = pd.date_range("2024-01-01", periods=len(values), freq="15min", tz="Europe/Rome")
    return pd.DataFrame(values, times, [f"sensor_{column}" for column in range(count)])


def fit(frame):
    return netid.infer(frame, lags=4, raw=True, jobs=1)


@pytest.fixture(scope="module")
def network():
    return fit(chain(5))


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.mark.parametrize(("count", "prefix"), [(5, ""), (20, "Second_Floor_West_Wing_"), (100, "")])
def test_labels_are_legible(count, prefix):
    network = fit(chain(count).add_prefix(prefix))
    figure = Figure(figure_size(network.channels), layout="constrained")
    ax = netid.plot.network(network, figure.add_subplot())
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert len(boxes) == count
    assert min(text.get_size() for text in ax.texts) >= 7
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_arrowheads_stand_at_the_driven_channel(network, ax):
    assert netid.plot.network(network, ax) is ax
    places = arrange(network).nodes.set_index("label")[["x", "y"]]
    tips = [path.vertices[0] for path in ax.collections[1].get_paths()][::-1]
    assert [((places - tip) ** 2).sum(axis=1).idxmin() for tip in tips] == network.edges["target"].tolist()


def test_the_layout_ignores_column_order(network):
    first, second = (
        arrange(each).nodes.set_index("label") for each in (network, fit(chain(5).iloc[:, ::-1]))
    )
    pd.testing.assert_frame_equal(first[["x", "y", "community"]], second[["x", "y", "community"]][::-1])


def test_matrix_rows_are_drivers_and_hue_is_sign(network, ax):
    assert netid.plot.matrix(network, ax) is ax
    names, image = [label.get_text() for label in ax.get_yticklabels()], ax.collections[0].get_array()
    drawn = {
        (names[row], names[column], np.sign(image[row, column, 2] - image[row, column, 0]))
        for row, column in np.argwhere((image < 1).any(2))
    }
    assert drawn == set(network.graph.edges(data="sign"))
    assert arrange(network).nodes.set_index("label")["community"][names].is_monotonic_increasing


def test_filters_stand_against_real_time_with_bands(network, ax):
    node = network["sensor_2"]
    assert netid.plot.filters(node, ax) is ax
    np.testing.assert_allclose(ax.lines[1].get_xydata(), np.c_[[15, 30, 45, 60], node.filters["sensor_1"]])
    upper = node.filters["sensor_1"] + 1.96 * node.filter_std["sensor_1"]
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(upper.max())
    with pytest.raises(netid.InputError, match="does not drive"):
        netid.plot.filters(node, ax, sources=["sensor_4"])


def test_predictions_stand_beside_the_data(network, ax):
    node, frame = network["sensor_2"], chain(5)
    assert netid.plot.predictions(node, frame, ax, steps=2, last=50) is ax
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), frame["sensor_2"][-50:])
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), node.predict(frame, 2)[-50:])


def test_lines_break_between_runs(network, ax):
    netid.plot.predictions(network["sensor_2"], [chain(5)[:40], chain(5)[:60]], ax, last=None)
    assert np.flatnonzero(np.isnan(ax.lines[0].get_ydata())).tolist() == [40]


def test_residuals_show_their_autocorrelation(network, ax):
    node = network["sensor_2"]
    assert netid.plot.residuals(node, ax) is ax
    np.testing.assert_allclose(ax.containers[0].datavalues, node.diagnostics.autocorrelation)
    assert "look white" in ax.get_title()
