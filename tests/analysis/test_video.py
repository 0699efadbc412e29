import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import netid
from netid.cli import program
from netid.simulate import drifting_texture


@pytest.fixture(scope="module")
def frames():
    return drifting_texture(size=10, frames=260, velocity=(-1, 1))[:, :8] * 40 + 128


@pytest.fixture(scope="module")
def result(frames):
    return netid.video(frames[:200])


def test_the_texture_moves_as_asked():
    frames = drifting_texture(size=6, frames=3, velocity=(1, -2), noise=0)
    np.testing.assert_allclose(frames[1:, 1:, :-2], frames[:-1, :-1, 2:], atol=1e-3)


def test_the_upstream_neighbour_is_the_strongest_parent(result):
    assert (result.upstream[1:-1, 1:-1] == (1, -1)).all()
    strongest = result.network.edges.drop_duplicates("target").set_index("target")
    assert strongest.loc["r3c4", "source"] == result.pixels.loc["r3c4", "parent"] == "r4c3"
    np.testing.assert_allclose(result.flow[1:-1, 1:-1].mean(axis=(0, 1)), (-1, 1), atol=0.15)


def test_parents_lie_within_the_radius(frames):
    result = netid.video(frames, radius=1)
    places = result.pixels[["row", "column"]]
    steps = places.loc[result.network.edges["source"]].to_numpy() - places.loc[result.network.edges["target"]]
    assert set(np.abs(steps).sum(axis=1)) == {1}
    assert result.network.evidence.count().sum() == 2 * (7 * 10 + 8 * 9)


def test_a_blurred_texture_and_a_slow_one():
    blurred = netid.video(drifting_texture(size=8, grain=2))
    assert (blurred.upstream[1:-1, 1:-1] == (0, -1)).all(axis=2).mean() >= 0.95
    slow = netid.video(drifting_texture(size=8, velocity=(0.4, 0)))
    np.testing.assert_allclose(slow.flow[1:-1, 1:-1].mean(axis=(0, 1)), (0.4, 0), atol=0.1)


def test_prediction_beats_repeating_and_sees_no_future(frames, result):
    predicted = result.predict(frames)
    assert np.mean((predicted - frames)[200:] ** 2) < 0.5 * np.mean(np.diff(frames[199:], axis=0) ** 2)
    np.testing.assert_allclose(result.next_frame(frames[:230]), predicted[230])
    np.testing.assert_allclose(result.next_frame(), predicted[200])


def test_colour_blocks_and_still_pixels(frames):
    grey = frames.clip(0, 255).astype(np.uint8)[:, :4, :4]
    grey[:, 0, 0] = 200
    large = np.pad(grey.repeat(2, axis=1).repeat(2, axis=2), ((0, 0), (0, 1), (0, 0)))
    result = netid.video(np.stack([large, large, large, 0 * large], axis=3), block=2)
    np.testing.assert_allclose(result.flow, netid.video(grey).flow)
    assert result.next_frame()[0, 0] == pytest.approx(200) and pd.isna(result.pixels.loc["r0c0", "parent"])


def test_the_arrows_are_the_flow(result):
    ax = netid.plot.flow(result, Figure().add_subplot())
    arrows = ax.collections[0]
    np.testing.assert_allclose(np.column_stack([arrows.V, arrows.U]), result.flow.reshape(-1, 2))
    assert ax.yaxis_inverted()


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        (np.zeros((50, 8)), {}, "shape"),
        (np.zeros((50, 4, 4), complex), {}, "complex"),
        (np.zeros((2, 200, 200)), {}, "block=3"),
        (np.zeros((50, 4, 4)), {"radius": 0.5}, "radius"),
        (np.zeros((50, 4, 4)), {"block": 5}, "from 2 to"),
        (np.zeros((50, 4, 4)), {}, "vary"),
        (np.zeros((5, 4, 4)), {}, "Too few"),
        ("absent.npy", {}, "Cannot read absent.npy"),
    ],
)
def test_bad_input_is_refused(frames, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.video(frames, **options)


def test_other_frames_must_match(frames, result):
    with pytest.raises(netid.InputError, match="fitted ones"):
        result.predict(frames[:, :5])
    with pytest.raises(netid.InputError, match="too few"):
        result.next_frame(frames[:1])


def test_command(frames, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("clip.npy", frames[:200])
    done = CliRunner().invoke(program, "video clip.npy -o flow.csv -o next.npy -o flow.svg -o net.graphml")
    assert done.exit_code == 0 and "right" in done.stdout and " up" in done.stdout
    np.testing.assert_allclose(np.load("next.npy"), result.next_frame())
    np.testing.assert_allclose(pd.read_csv("flow.csv")["right"], result.flow[..., 1].ravel())
    nodes = nx.read_graphml("net.graphml").nodes
    assert nodes["r0c0"]["x"] < nodes["r0c1"]["x"] and nodes["r0c0"]["y"] > nodes["r1c0"]["y"]

    np.save("objects.npy", np.array([{}]))
    for command in ("video clip.npy -o clip.npy", "video objects.npy", "video flow.csv"):
        refused = CliRunner().invoke(program, command)
        assert refused.exit_code == 2 and "Error: Cannot" in refused.stderr
