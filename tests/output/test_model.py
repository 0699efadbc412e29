import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid
from netid.network.weights import with_weights
from netid.nodes.model import Equation


def assert_same(first, second):
    """Every field, all the way down, but the record and what a file keeps in its place."""
    if dataclasses.is_dataclass(first):
        assert type(first) is type(second)
        for field in dataclasses.fields(first):
            if field.name not in ("record", "in_levels", "usual", "weak_links", "medians", "origin"):
                assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, Mapping):
        assert_same(list(first.items()), list(second.items()))
    elif isinstance(first, list | tuple):
        assert type(first) is type(second)
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    elif isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second, strict=True)
    else:
        assert first == second or (first != first and second != second)


@pytest.fixture
def path(tmp_path, awkward):
    netid.write(awkward, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, change):
    with np.load(path) as archive:
        members = dict(archive)
    header = json.loads(members["header"].tobytes())
    change(header, members)
    np.savez(path, **members | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@pytest.mark.parametrize("pooled", [True, False])
@pytest.mark.parametrize(
    "names", [["温度", "1", 1, 2.5], [("a", 0), ("a", 1), pd.Timestamp("2020"), np.int64(4)]]
)
def test_every_field_comes_back(tmp_path, make, names, pooled):
    network = make(names, aside=[3], unknown=[(0, 2)], pooled=pooled)
    network = dataclasses.replace(network, stability=dict.fromkeys(network.graph.edges, 0.75))
    netid.write(network, tmp_path / "model.npz")
    loaded = netid.load(tmp_path / "model.npz")
    assert_same(network, loaded)
    assert loaded.record is None


def test_a_fitted_network_predicts_the_same_and_holds_no_series(tmp_path):
    network = netid.infer(Path(__file__).parents[2] / "datasets" / "building.csv", jobs=1)
    netid.write(network, tmp_path / "model.npz")
    loaded, frame = netid.load(tmp_path / "model.npz"), network.record.frame
    assert_same(network, loaded)
    for name in network.edges["target"][:4]:
        pd.testing.assert_series_equal(loaded[name].predict(frame, 3), network[name].predict(frame, 3))
    with np.load(tmp_path / "model.npz", allow_pickle=False) as archive:
        assert np.isin(frame["outdoor"], archive["float64"]).mean() < 0.02


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, lambda header, _: header.update(version=99, nodes=None))
    with pytest.raises(netid.InputError, match="newer netid.*version 99"):
        netid.load(path)


def test_a_field_that_this_netid_lacks_is_never_ignored(path):
    rewrite(path, lambda header, _: header["transforms"][0].update(warp=2))
    with pytest.raises(netid.InputError, match="newer netid.*Transform.warp"):
        netid.load(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda header, _: header.update(format="other"),
        lambda header, _: header["nodes"].pop(),
        lambda header, _: header["nodes"][1]["sources"].__setitem__(1, "stranger"),
        lambda header, _: header["nodes"][1]["weights"].update(shape=[1]),
        lambda header, _: header["nodes"][1].update(intercept="text"),
        lambda _, members: members.update(float64=members["float64"][:5]),
        lambda _, members: members.update(judged=np.array([{"pickled": True}])),
    ],
)
def test_inconsistent_files_are_refused(path, change):
    rewrite(path, change)
    with pytest.raises(netid.InputError, match="model.npz is damaged"):
        netid.load(path)


def test_damaged_bytes_are_refused_or_harmless(path, awkward):
    whole = path.read_bytes()
    for place in range(0, len(whole), len(whole) // 60):
        path.write_bytes(whole[:place])
        with pytest.raises(netid.InputError, match="damaged"):
            netid.load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        try:
            assert_same(awkward, netid.load(path))
        except netid.InputError as error:
            assert "damaged" in str(error)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(netid.InputError, match="Cannot read .*absent.npz"):
        netid.load(tmp_path / "absent.npz")


def test_a_kept_file_of_version_1_still_loads(make):
    """version1.npz was written from this network, and is never written again."""
    original = make(["a", "温度", 3, "flat"], aside=[3], unknown=[(0, 2)])
    kept = netid.load(Path(__file__).with_name("version1.npz"))
    nodes = with_weights(original.nodes, original.shock_correlation, original.rows)
    original = dataclasses.replace(original, nodes=nodes)  # the stored weights had an earlier meaning
    assert_same(original, kept)
    pd.testing.assert_frame_equal(kept.edges, original.edges)
    assert (kept.unknown, kept.transforms["flat"].set_aside) == ([("a", 3)], "constant")
    for name in ("a", "温度", 3):
        pd.testing.assert_series_equal(
            kept[name].predict(original.record), original[name].predict(original.record)
        )


def with_twin_and_driver(bent):
    shown = Equation(("line",), np.array([[0.3, -0.1]]), (bent.transforms["line"],))
    nodes = {
        "y": dataclasses.replace(bent["y"], alternatives={"level": ("line",)}),
        "level": dataclasses.replace(bent["level"], drivers=shown),
    }
    showings = (("driver 1", "line", 0, 0.5), ("driver 1", "level", 1, 0.2))
    return dataclasses.replace(bent, nodes=bent.nodes | nodes, showings=showings)


def test_a_kept_file_of_version_2_still_loads(bent):
    """version2.npz was written from this network, and is never written again."""
    original, kept = with_twin_and_driver(bent), netid.load(Path(__file__).with_name("version2.npz"))
    assert_same(original["y"].curves, kept["y"].curves)
    pd.testing.assert_frame_equal(kept.edges, original.edges)
    pd.testing.assert_frame_equal(kept.drivers, original.drivers)
    for name in ("y", "level"):
        pd.testing.assert_series_equal(kept[name].predict(bent.record), original[name].predict(bent.record))


def test_a_file_keeps_its_record_s_name_and_dates_and_what_the_user_knew(tmp_path):
    frame = netid.simulate.one_lag(channels=3, samples=300).frame.set_axis(list("abc"), axis=1)
    frame.set_axis(pd.date_range("2024-01-01", periods=300, name="day")).to_csv(tmp_path / "rig.csv")
    network = netid.infer(tmp_path / "rig.csv", inputs="a", require=[("b", "c")], jobs=1)
    netid.write(network, tmp_path / "model.npz")
    netid.write(netid.load(tmp_path / "model.npz"), tmp_path / "copy.npz")
    loaded = netid.load(tmp_path / "copy.npz")
    assert (loaded.origin.files, loaded.origin.span) == (("rig.csv",), "2024-01-01 to 2024-10-26")
    assert np.argwhere(loaded.ruled_out).tolist() == [[1, 0], [2, 0]]
    assert np.argwhere(loaded.required).tolist() == [[1, 2]]
